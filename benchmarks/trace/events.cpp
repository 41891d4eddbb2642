// What an event costs the rank, the manager, the disk and the reader, with OTF2 as the peer.

#include <fmt/format.h>
#include <otf2/otf2.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <optional>

#include "common/command_line.hpp"
#include "plenum/trace.hpp"
#include "trace/manage/post.hpp"
#include "trace/read/trace.hpp"
#include "trace/record/recorder.hpp"
#include "trace/record/ring_memory.hpp"

namespace {

namespace fs = std::filesystem;
using namespace plenum::trace;

template <class Work>
double nanoseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

void print_time(std::string_view name, std::string_view who, double ns) {
  fmt::print("{{\"case\":\"{}\",\"layout\":\"tracing\",\"who\":\"{}\",\"ns\":{:.2f}}}\n", name, who, ns);
}

/// Byte offsets of random elements in an array of 2^24 doubles.
class RandomOffsets {
 public:
  std::uint64_t next() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return (state_ >> 40) * 8;
  }

 private:
  std::uint64_t state_ = 1;
};

/// One rank with a real manager.
class TracedRank {
 public:
  explicit TracedRank(const fs::path& directory) {
    const Settings settings{.directory = directory};
    RunInfo run;
    name_run(run);
    const std::vector<RankInfo> ranks{{.rank = 0}, {.rank = server_rank(0)}};
    post_.emplace(memory_, ranks, settings, Supervision{run, {}, ranks}, 0,
                  [](const std::string& warning) { fmt::print(stderr, "{}\n", warning); });
    rank_.attach(memory_, 0, 0, settings);
    server_.attach(memory_, 1, server_rank(0), settings);
    from_ = rank_.define({.type = ObjectType::array, .id = 1, .path = "from"});
    to_ = rank_.define({.type = ObjectType::array, .id = 2, .path = "to"});
    served_ = server_.define({.type = ObjectType::array, .id = 1});
  }

  void random_gets(std::uint64_t count) {
    for (; count > 0; --count) rank_.access(Kind::get, from_, Reach::local, offsets_.next(), 8, 8);
  }

  /// A server records no call stacks.
  void random_gets_without_lines(std::uint64_t count) {
    for (; count > 0; --count) server_.access(Kind::get, served_, Reach::local, offsets_.next(), 8, 8);
  }

  /// A five-point stencil, an element at a time: the order in which the fewest accesses fold.
  void stencil(std::uint64_t count) {
    constexpr std::uint64_t row = 2048 * 8;
    for (std::uint64_t i = 0; i < count / 5; ++i) {
      const std::uint64_t at = row + i * 8 % (2046 * row);
      for (const std::uint64_t offset : {at - row, at + row, at - 8, at + 8})
        rank_.access(Kind::get, from_, Reach::local, offset, 8, 8);
      rank_.access(Kind::put, to_, Reach::local, at, 8, 8);
    }
  }

  void finish() {
    rank_.close();
    server_.close();
    post_->finish();
  }

 private:
  RingMemory memory_{2, Calibration::measure()};
  std::optional<Post> post_;
  Recorder rank_, server_;
  Handle from_, to_, served_;
  RandomOffsets offsets_;
};

/// The same gets as OTF2's RmaGet, stamped by the same clock, into a buffer that is not flushed meanwhile.
class Otf2Rank {
 public:
  explicit Otf2Rank(const fs::path& directory)
      : archive_(OTF2_Archive_Open(directory.c_str(), "trace", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
                                   OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)) {
    static constexpr OTF2_FlushCallbacks flush{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    OTF2_Archive_SetFlushCallbacks(archive_, &flush, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
    OTF2_Archive_OpenEvtFiles(archive_);
    writer_ = OTF2_Archive_GetEvtWriter(archive_, 0);
    if (writer_ == nullptr) throw plenum::Error("OTF2 cannot write to " + directory.string());
  }
  Otf2Rank(const Otf2Rank&) = delete;
  Otf2Rank& operator=(const Otf2Rank&) = delete;
  ~Otf2Rank() { OTF2_Archive_Close(archive_); }

  void random_gets(std::uint64_t count) {
    for (; count > 0; --count) OTF2_EvtWriter_RmaGet(writer_, nullptr, clock_.ticks(), 0, 0, 8, offsets_.next());
  }

 private:
  OTF2_Archive* archive_;
  OTF2_EvtWriter* writer_;
  Calibration clock_ = Calibration::measure();
  RandomOffsets offsets_;
};

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

void measure_bursts(const fs::path& directory) {
  constexpr std::uint64_t burst = 20'000;
  TracedRank plenum(directory / "burst");
  Otf2Rank peer(directory / "otf2");
  std::vector<double> ours, bare, theirs;
  for (int round = 0; round < 21; ++round) {
    ours.push_back(nanoseconds_of([&] { plenum.random_gets(burst); }) / burst);
    plenum::read_trace_summary({directory / "burst"});  // the manager empties the ring before it answers
    bare.push_back(nanoseconds_of([&] { plenum.random_gets_without_lines(burst); }) / burst);
    plenum::read_trace_summary({directory / "burst"});
    theirs.push_back(nanoseconds_of([&] { peer.random_gets(burst); }) / burst);
  }
  print_time("event in a burst", "Plenum", median_of(ours));
  print_time("event in a burst", "Plenum without source lines", median_of(bare));
  print_time("event in a burst", "OTF2", median_of(theirs));
}

void measure_stream(const fs::path& directory, const std::string& pattern, std::uint64_t events) {
  const auto each = static_cast<double>(events);
  TracedRank rank(directory);
  print_time("sustained event, " + pattern, "Plenum", nanoseconds_of([&] {
                                                        pattern == "random" ? rank.random_gets(events)
                                                                            : rank.stencil(events);
                                                        rank.finish();
                                                      }) / each);

  plenum::TraceSummary summary;
  print_time("summary, per event, " + pattern, "Plenum",
             nanoseconds_of([&] { summary = plenum::read_trace_summary({directory}); }) / each);
  std::uint64_t scanned = 0;
  print_time("scanned event, " + pattern, "Plenum", nanoseconds_of([&] {
                                                      Trace::open({directory}).scan({}, [&](const EventTable& table) {
                                                        for (const std::uint32_t count : table.count) scanned += count;
                                                        return true;
                                                      });
                                                    }) / each);
  if (!summary.complete || summary.dropped > 0 || scanned != summary.events || scanned < events / 5 * 5) {
    throw plenum::Error(fmt::format("{} events were recorded, but {} were read", events, scanned));
  }

  std::uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(directory))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(stderr, "{}: {:.2f} bytes an event on disk; at most {} MiB of memory so far\n", pattern,
             static_cast<double>(bytes) / each, usage.ru_maxrss / 1024);
  fs::remove_all(directory);
}

}  // namespace

int main(int argc, char** argv) {
  plenum::app::CommandLine line("bench-trace", "Measures what a trace event costs.");
  std::string directory;
  std::uint64_t events = 10'000'000;
  line.text("DIR", directory, "A directory for the traces, on the disk to be measured").required();
  line.count("--events", events, "Events in each sustained stream", 5);
  return line.run(argc, argv, [&] {
    measure_bursts(directory);
    for (const char* pattern : {"stencil", "random"}) measure_stream(fs::path(directory) / pattern, pattern, events);
    return plenum::app::success;
  });
}
