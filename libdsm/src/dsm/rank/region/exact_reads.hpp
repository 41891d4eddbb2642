#pragma once

#include "dsm/rank/line/line.hpp"

#include <boost/container/small_vector.hpp>

#include <map>

namespace plenum::dsm {

/// Reads Slabs, Runs or single elements at their homes, straight into their places and without leaving copies. There is
/// one message for each home, and all are under way together.
template <class Item>
class ExactReads {
 public:
  ExactReads(Line& line, const Descriptor& array) : line_(line), object_(array.id), type_(array.spec.type) {}

  /// `out` is filled by the time finish() returns.
  void add(int home, const Slab& slab, const Destination& out) {
    if (slab.count() * type_.size <= piece_bytes) return add_item(home, slab, out, slab.count());
    cut_into_pieces({.end = slab.extents}, piece_bytes / type_.size, [&](const Bounds& piece) {
      add_item(home, slab.part(piece), out.moved({}, piece.begin, type_.size), volume(piece));
    });
  }
  void add(int home, Run run, std::byte* out) {
    const std::uint64_t most = divide_up(piece_bytes, type_.size);
    for (std::uint64_t at = 0; at < run.count; at += most) {
      const Run piece{run.offset + at, std::min(most, run.count - at)};
      add_item(home, piece, out + at * type_.size, piece.count);
    }
  }
  void add(int home, std::uint64_t offset, std::byte* out) { add_item(home, offset, out, 1); }

  /// Sends for what has been added, and then waits for what was sent for before.
  void start() {
    for (auto& [home, batch] : added_) {
      const Bytes items = std::as_bytes(std::span(batch.items.data(), batch.items.size()));
      batch.request.emplace(line_, Read{object_, home, items},
                            [this, &batch = batch](const Envelope& reply) { spread(batch, reply); });
    }
    await();
    under_way_.swap(added_);
    bytes_ = 0;
  }
  /// Whether all that has been sent for is there. It does not wait.
  bool poll() {
    return std::ranges::all_of(under_way_, [](auto& entry) { return entry.second.request->poll(); });
  }
  void finish() {
    if (!added_.empty()) start();
    await();
  }

 private:
  using Read = message::ExactRead<Item>;
  static constexpr bool has_slabs = std::is_same_v<Item, Slab>;
  using Place = std::conditional_t<has_slabs, Destination, std::byte*>;
  static constexpr std::uint64_t piece_bytes = message::ReadPiece::piece_bytes;

  struct Batch {
    boost::container::small_vector<Item, 1> items;
    boost::container::small_vector<Place, 1> places;
    std::size_t done = 0;
    std::optional<Line::Request> request;
  };

  void add_item(int home, const Item& item, const Place& out, std::uint64_t count) {
    Batch& batch = added_[home];
    batch.items.push_back(item);
    batch.places.push_back(out);
    if ((bytes_ += count * type_.size + sizeof item) >= Read::batch_bytes) start();
  }

  void await() {
    for (auto& entry : under_way_) entry.second.request->await();
    under_way_.clear();
  }

  void spread(Batch& batch, const Envelope& reply) const {
    const bool is_last = reply.header.tag != tag_of<message::ReadPiece>();
    Bytes bytes = is_last ? unseal<message::ReadReply>(reply).bytes : unseal<message::ReadPiece>(reply).bytes;
    for (; !bytes.empty() && batch.done < batch.items.size(); ++batch.done) {
      if constexpr (has_slabs) {
        const Slab& slab = batch.items[batch.done];
        copy_box(type_, slab.extents, batch.places[batch.done],
                 {take(bytes, slab.count() * type_.size).data(), strides_of(slab.extents)});
      } else if constexpr (std::is_same_v<Item, Run>) {
        const std::size_t size = batch.items[batch.done].count * type_.size;
        copy_element(batch.places[batch.done], take(bytes, size).data(), size);
      } else {
        copy_element(batch.places[batch.done], take(bytes, type_.size).data(), type_.size);
      }
    }
    require(!is_last || batch.done == batch.items.size(), "the answer to a read ends early");
  }

  Line& line_;
  const ObjectId object_;
  const detail::Type type_;
  std::map<int, Batch> added_, under_way_;
  std::uint64_t bytes_ = 0;
};

}  // namespace plenum::dsm
