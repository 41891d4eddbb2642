#pragma once

#include "dsm/rank/line/line.hpp"

#include <list>
#include <map>

namespace plenum::dsm {

/// Reads runs at their homes without leaving copies: one message for each home, and all of them under way together.
class ExactReads {
 public:
  ExactReads(Line& line, ObjectId object, std::size_t element_bytes)
      : line_(line), object_(object), element_bytes_(element_bytes) {}

  /// `out` is filled by the time finish() returns.
  void add(int home, Run run, std::byte* out) {
    const std::uint64_t most = divide_up(batch_bytes, element_bytes_);
    while (run.count > 0) {
      const std::uint64_t count = std::min(run.count, most);
      Batch& batch = batches_[home];
      batch.runs.push_back({run.offset, count});
      batch.places.push_back(out);
      if ((bytes_ += count * element_bytes_ + sizeof(Run)) >= batch_bytes) finish();
      run = {run.offset + count, run.count - count};
      out += count * element_bytes_;
    }
  }

  void finish() {
    std::list<Line::Request> requests;
    for (const auto& [home, batch] : batches_) {
      requests.emplace_back(
          line_, message::Read{object_, home, batch.runs},
          [this, &batch = batch](const Envelope& reply) { spread(batch, unseal<message::ReadReply>(reply).bytes); });
    }
    for (Line::Request& request : requests) request.await();
    batches_.clear();
    bytes_ = 0;
  }

 private:
  static constexpr std::uint64_t batch_bytes = message::Read::batch_bytes;

  struct Batch {
    std::vector<Run> runs;
    std::vector<std::byte*> places;
  };

  void spread(const Batch& batch, Bytes bytes) const {
    for (std::size_t i = 0; i < batch.runs.size(); ++i) {
      const std::size_t size = batch.runs[i].count * element_bytes_;
      std::memcpy(batch.places[i], take(bytes, size).data(), size);
    }
  }

  Line& line_;
  ObjectId object_;
  std::size_t element_bytes_;
  std::map<int, Batch> batches_;
  std::uint64_t bytes_ = 0;
};

}  // namespace plenum::dsm
