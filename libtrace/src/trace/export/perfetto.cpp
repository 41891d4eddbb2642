#include <fmt/format.h>

#include <array>
#include <map>
#include <set>

#include "trace/export/export.hpp"
#include "trace/export/nesting.hpp"
#include "trace/output/json_writer.hpp"
#include "trace/views/views.hpp"

namespace plenum::trace {
namespace {

// Each domain is a process. A thread has a track for its calls, and more for its regions and the locks that it holds.
class PerfettoWriter {
 public:
  PerfettoWriter(const Summary& summary, const Sink& sink)
      : summary_(summary), slots_(summary), json_(sink), tracks_(slots_.size() + 1) {
    json_.begin_object().field("displayTimeUnit", "ns").key("traceEvents").begin_array();
  }

  void add(const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) write(table.row(i));
    rows_ += table.rows;
  }

  std::uint64_t finish() {
    json_.end_array().end_object().finish();
    return rows_;
  }

 private:
  static constexpr std::array<std::string_view, 3> families{"", " regions", " locks held"};

  struct Track {
    std::int64_t id;
    Nesting spans;
  };

  std::int64_t process_of(std::size_t slot) const { return std::int64_t{std::max(slots_.domain(slot), -1)} + 2; }

  void write_name(std::string_view what, std::int64_t process, std::int64_t track, const std::string& name) {
    json_.new_line().begin_object().field("ph", "M").field("name", what).field("pid", process).field("tid", track);
    json_.key("args").begin_object().field("name", name).end_object().end_object();
  }

  // The first of the thread's tracks on which the span nests.
  std::int64_t place(const Event& event, std::size_t slot, std::int64_t start_ns) {
    const std::size_t family = event.kind == Kind::region ? 1 : event.kind == Kind::lock_hold ? 2 : 0;
    std::vector<Track>& tracks = tracks_[slot][event.thread][family];
    const bool instant = start_ns == event.time_ns;
    auto track = std::find_if(tracks.begin(), tracks.end(), [&](const Track& one) {
      return instant || one.spans.earliest_start(start_ns) == start_ns;
    });
    if (track == tracks.end()) {
      const std::int32_t domain = slots_.domain(slot);
      if (named_.insert(domain).second) {
        write_name("process_name", process_of(slot), 0,
                   domain < 0 ? "outside the domains" : fmt::format("domain {}", domain));
      }
      write_name("thread_name", process_of(slot), next_track_,
                 fmt::format("{}{}{}{}", is_server(event.rank) ? "server" : fmt::format("rank {}", event.rank),
                             event.thread > 0 ? fmt::format(" thread {}", event.thread) : "", families[family],
                             tracks.empty() ? "" : fmt::format(" ({})", tracks.size() + 1)));
      track = tracks.insert(track, {next_track_++, {}});
    }
    if (!instant) track->spans.add(start_ns, event.time_ns);
    return track->id;
  }

  void write_microseconds(std::string_view key, std::int64_t ns) {
    json_.key(key).literal(fmt::format("{}.{:03}", ns / 1000, ns % 1000));
  }

  void write(Event event) {
    event.time_ns = std::max<std::int64_t>(event.time_ns, 0);
    const std::int64_t start_ns = exported_start(event);
    const std::size_t slot = slots_.of(event.rank);
    const std::int64_t track = place(event, slot, start_ns);
    json_.new_line().begin_object().field("name", exported_name(event.kind, summary_.objects[event.object]));
    json_.field("cat", name_of(event.kind)).field("pid", process_of(slot)).field("tid", track);
    write_microseconds("ts", start_ns);
    if (start_ns < event.time_ns) {
      json_.field("ph", "X");
      write_microseconds("dur", event.time_ns - start_ns);
    } else {
      json_.field("ph", "i").field("s", "t");
    }
    json_.key("args").begin_object().field("count", event.count);
    if (is_access(event.kind)) json_.field("reach", name_of(event.reach));
    if (event.bytes != 0 || event.span != 0 || event.offset != 0)
      json_.field("offset", event.offset).field("span", event.span).field("bytes", event.bytes);
    if (event.stride != 0) json_.field("stride", event.stride);
    if (event.task != no_task) json_.field("task", event.task);
    if (event.peer != no_peer) json_.field("peer", event.peer);
    json_.end_object().end_object();
  }

  const Summary& summary_;
  RankSlots slots_;
  JsonWriter json_;
  std::vector<std::map<std::uint32_t, std::array<std::vector<Track>, families.size()>>> tracks_;  // by slot and thread
  std::set<std::int32_t> named_;
  // Above every process's number, since Perfetto takes a track with its process's number for the main thread.
  std::int64_t next_track_ = 1'000'000;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::uint64_t export_perfetto(Trace& trace, const Scan& scan, const Sink& sink) {
  PerfettoWriter writer(trace.summary(), sink);
  collect(trace, scan, writer);
  return writer.finish();
}

}  // namespace plenum::trace
