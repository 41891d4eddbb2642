#pragma once

#include "dsm/rank/session.hpp"

#include <map>

namespace plenum::dsm {

/// Reads runs at their homes without leaving copies: one message for each home, and all of them under way together.
class ExactReads {
 public:
  ExactReads(Session& session, ObjectId object, std::size_t element_bytes)
      : session_(session), object_(object), element_bytes_(element_bytes) {}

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
    for (const auto& [home, batch] : batches_) session_.post(message::Read{object_, home, batch.runs});
    for (std::size_t replies = batches_.size(); replies > 0; --replies) {
      const auto reply = session_.await<message::ReadReply>();
      const Batch& batch = batches_.at(reply.home);
      const std::byte* in = reply.bytes.data();
      for (std::size_t i = 0; i < batch.runs.size(); ++i) {
        std::memcpy(batch.places[i], in, batch.runs[i].count * element_bytes_);
        in += batch.runs[i].count * element_bytes_;
      }
    }
    batches_.clear();
    bytes_ = 0;
  }

 private:
  static constexpr std::uint64_t batch_bytes = std::uint64_t{2} << 20;

  struct Batch {
    std::vector<Run> runs;
    std::vector<std::byte*> places;
  };

  Session& session_;
  ObjectId object_;
  std::size_t element_bytes_;
  std::map<int, Batch> batches_;
  std::uint64_t bytes_ = 0;
};

}  // namespace plenum::dsm
