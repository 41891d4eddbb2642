#pragma once

#include "dsm/rank/objects/array_views.hpp"
#include "dsm/rank/objects/early_get.hpp"
#include "dsm/rank/objects/object_client.hpp"
#include "dsm/rank/objects/sieve.hpp"
#include "dsm/rank/objects/watched_views.hpp"

namespace plenum::dsm {

class Team;

/// A rank's side of an array. It checks each call and traces it, and leaves the work to the region and the reader.
class ArrayClient final : public detail::ArrayCore, public ObjectClient {
 public:
  explicit ArrayClient(const Attachment&);
  ~ArrayClient() override;

  Range local_range() const override;
  Bounds local_box() const override;
  Bounds box_of(int rank) const override;
  void get(const Coordinates& index, void* out) override;
  void get(const Bounds&, void* out, std::size_t count) override;
  void get(const Bounds&, void* out, const Coordinates& strides) override;
  void gather(const std::size_t* indices, std::size_t index_count, void* out, std::size_t count) override;
  void prefetch(const Bounds&) override;
  void put(const Coordinates& index, const void* value, Action) override;
  void put(const Bounds&, const void* values, std::size_t count, Action, const void* alpha) override;
  void put(const Bounds&, const void* values, const Coordinates& strides, Action, const void* alpha) override;
  void scatter(const std::size_t* indices, std::size_t index_count, const void* values, std::size_t count,
               Action) override;
  void fetch_add(const Coordinates& index, const void* value, void* old) override;
  bool compare_exchange(const Coordinates& index, void* expected, const void* desired) override;
  std::unique_ptr<detail::OpenView> view(const Bounds&, detail::ViewMode) override;

  void on_close() override { region_.close_fast_paths(); }

  // For collective calls on the array, which have the Turn.
  /// The group that made it, which it keeps alive. Null if this rank is no member, or has left it.
  Team* team() const { return team_.get(); }
  void set_team(std::shared_ptr<Team> team) { team_ = std::move(team); }
  const Region& region() const { return region_; }
  /// Whether a view that is open might make it refuse another.
  bool may_refuse_views() { return views_.has_claims(); }
  std::unique_ptr<EarlyGet> start_get(const Bounds&, const Destination& out);

 private:
  /// In row-major order, as traces have it.
  std::uint64_t checked_position(const std::size_t* index) const {
    check_open();
    std::uint64_t position = 0;
    for (std::size_t d = 0; d < dimensions; ++d) {
      if (index[d] >= shape[d]) [[unlikely]]
        refuse_index(index);
      position = position * shape[d] + index[d];
    }
    return position;
  }
  std::uint64_t offset_of(const Coordinates& index, std::uint64_t position) const {
    return region_.shares() == nullptr ? position : region_.shares()->offset_of(index);
  }
  [[noreturn]] void refuse_index(const std::size_t* index) const;
  Hull checked_hull(const Bounds&) const;
  Hull checked_hull(const std::size_t* indices, std::size_t index_count, std::size_t value_count) const;
  void check_span(const Bounds&, std::size_t count) const;
  void check_strided(const Bounds&, const void* buffer, const Coordinates& strides, bool is_destination) const;
  void check_write(Action) const;
  void record(TracedAccess& access, trace::Kind kind, Hull hull, std::uint64_t count) const {
    if (count == 0) hull = {0, 0};
    access.record(kind, handle_, hull.begin * type.size, count * type.size, (hull.end - hull.begin) * type.size);
  }

  void record_elements(trace::Use, const std::size_t* indices, std::size_t count) const;

  // These keep program order between open views and the other calls.
  bool has_views() const { return !views_.empty() || watched_; }
  void before_access(const Bounds& box, bool atomic = false) const {
    if (watched_) [[unlikely]] {
      const auto lock = session_.releases().hold_watch();
      watched_->before_access(box);
    }
    views_.before_access(box, atomic);
  }
  void after_write(const Bounds& box, bool atomic = false) const {
    if (!watched_) [[likely]]
      return views_.after_write(box, atomic);
    const auto lock = session_.releases().hold_watch();
    views_.after_write(box, atomic);
    watched_->after_write(box);
  }

  void read(const Bounds&, Hull, const Destination&);
  void write(const Bounds&, Hull, const Source&, Action, const void* alpha);
  std::uint64_t atomic(const Coordinates& index, const AtomicOp&);
  std::uint64_t diverted_atomic(std::uint64_t offset, const AtomicOp&, TracedAccess&);

  std::shared_ptr<Team> team_;
  Region region_;
  Reader reader_{region_};
  ArrayViews views_{region_, reader_};
  std::shared_ptr<WatchedViews> watched_;         // in an exact trace
  std::shared_ptr<Sieve> sieve_;                  // likewise
  std::atomic<std::uint64_t> traced_fences_ = 0;  // the session's, at the last atomic
  Latch held_atomics_{session_.link()};
};

}  // namespace plenum::dsm
