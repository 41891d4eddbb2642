#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "trace/model/batch.hpp"
#include "trace/model/settings.hpp"
#include "trace/model/tally.hpp"
#include "trace/record/ring_memory.hpp"

namespace plenum::trace {

/// The consumer of a set of rings: turns their records into batches.
class Collector {
 public:
  enum class Rings { all, servers };
  static constexpr std::size_t batch_rows = std::size_t{1} << 14;

  /// `ranks` says who writes into each of the set's own rings.
  Collector(RingMemory memory, const std::vector<RankInfo>& ranks, const Settings& settings);

  /// Replaces `batch` with what is new. True if it stopped early, at batch_rows records.
  bool collect(Batch& batch, Rings which = Rings::all);
  /// How many calls of collect() are sure to take all that the rings hold now.
  std::size_t batches_to_empty() const;

  /// Notes what each rank is doing now, for the next batch. It counts as waiting if any of its threads is.
  void sample();

 private:
  struct Rank {
    RankInfo info;
    bool sampled = false;
    bool ending = false;  // it has closed, so its rings gain nothing more
    bool read = false;    // to the end, in all of them
    std::uint32_t threads = 1;
  };
  /// The ranks' first rings come first, and then one for each lease.
  struct Source {
    Ring* ring = nullptr;  // null while the lease is free
    std::unique_ptr<RingMapping> mapping;
    std::size_t owner = 0;  // in ranks_
    std::int32_t rank = 0;
    std::uint32_t thread = 0;
    bool finished = false;         // it has been emptied since the rank closed
    std::uint64_t next = 0;        // the first record not yet read
    std::uint32_t open_count = 0;  // what has been taken of the one before it; 0 if that was no event
    std::int64_t looked_at_ns = 0;
    std::uint64_t head_seen = 0;  // then
    std::int64_t latest_ns = 0;
    std::vector<std::uint32_t> objects{no_object};  // by handle
    std::vector<std::uint32_t> sites{no_object};
    Bytes definition;
    std::optional<std::int32_t> speaks_for;  // the late worker whose event comes next
  };
  struct Sample {
    std::size_t source;
    std::int64_t time_ns;
    State state;
  };

  void find_threads();
  std::size_t visit(std::size_t index, std::size_t limit, Batch& batch);
  void report_ranks(Batch& batch);
  std::size_t drain(Source& source, std::size_t limit, Batch& batch);
  void take_event(Source& source, const Record& record, std::uint32_t first, std::int64_t time_ns, Batch& batch);
  void take_definition(Source& source, const Record& record, Batch& batch);
  void take_samples(Batch& batch);
  void emit(Source& source, Event& event, Batch& batch);

  RingMemory memory_;
  RingSet& rings_;
  std::vector<Rank> ranks_;
  std::vector<Source> sources_;
  std::size_t turn_ = 0;
  bool logs_;
  Tally tally_;
  std::size_t rows_ = 0;
  ObjectNumbers numbers_;
  std::vector<Sample> samples_;
  std::map<std::int32_t, Source> late_workers_;
  std::array<std::uint32_t, state_count> state_objects_{};
};

}  // namespace plenum::trace
