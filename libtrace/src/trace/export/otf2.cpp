#include <memory>

#include "trace/export/export.hpp"
#include "trace/export/nesting.hpp"
#include "trace/export/otf2_archive.hpp"
#include "trace/views/views.hpp"

namespace plenum::trace {
namespace {

// A trace has a span's row at its end, and OTF2 wants an Enter at its start. So a first scan notes the spans that
// enclose other rows, and a second one writes.
class Otf2Writer {
 public:
  Otf2Writer(const Summary& summary, const std::filesystem::path& anchor)
      : slots_(summary), archive_(anchor, summary, slots_), tracks_(slots_.size()) {}

  void survey(const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      const std::size_t slot = slots_.of(table.rank[i]);
      if (slot == slots_.size()) continue;
      const Event event = table.row(i);
      Track& track = tracks_[location_of(slot, event)];
      // Of two spans that overlap without nesting, the later loses its beginning.
      const std::int64_t start = track.nesting.earliest_start(start_of(event));
      if (start < track.now) track.enclosing.push_back({start, track.rows, archive_.region(event.kind, event.object)});
      track.now = std::max(track.now, event.time_ns);
      if (start < track.now) track.nesting.add(start, track.now);
      ++track.rows;
    }
  }

  void rewind() {
    for (Track& track : tracks_) {
      std::sort(track.enclosing.begin(), track.enclosing.end(),
                [](const Span& a, const Span& b) { return std::tie(b.start_ns, a.row) < std::tie(a.start_ns, b.row); });
      track.now = 0;
      track.rows = 0;
    }
  }

  void add(const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      if (const std::size_t slot = slots_.of(table.rank[i]); slot < slots_.size()) write(slot, table.row(i));
    }
  }

  std::uint64_t finish() {
    archive_.finish();
    std::uint64_t rows = 0;
    for (const Track& track : tracks_) rows += track.rows;
    return rows;
  }

 private:
  struct Span {
    std::int64_t start_ns;
    std::uint64_t row;
    OTF2_RegionRef region;
  };

  struct Track {
    Nesting nesting;
    std::vector<Span> enclosing;       // not yet entered, the next one last
    std::vector<std::uint64_t> stack;  // the rows of those entered
    std::int64_t now = 0;
    std::uint64_t rows = 0;
  };

  std::size_t location_of(std::size_t slot, const Event& event) {
    const std::size_t location = archive_.location(slot, event.thread);
    if (location == tracks_.size()) tracks_.emplace_back();
    return location;
  }

  // Locks may be released in any order, so a hold is no span here but the time between two lock events.
  static std::int64_t start_of(const Event& event) {
    return std::max<std::int64_t>(event.kind == Kind::lock_hold ? event.time_ns : exported_start(event), 0);
  }

  void write(std::size_t slot, const Event& event) {
    const std::size_t location = location_of(slot, event);
    Track& track = tracks_[location];
    OTF2_EvtWriter* out = archive_.events(location);
    const OTF2_RegionRef region = archive_.region(event.kind, event.object);
    if (!track.stack.empty() && track.stack.back() == track.rows) {
      track.stack.pop_back();
    } else {
      const std::int64_t start = std::max(track.now, start_of(event));
      // An instant at which one span ends and the next starts may still belong to the first.
      const std::int64_t due = std::min(start, event.time_ns - 1);
      for (; !track.enclosing.empty() && track.enclosing.back().start_ns <= due; track.enclosing.pop_back()) {
        track.now = std::max(track.now, track.enclosing.back().start_ns);
        archive_.check(OTF2_EvtWriter_Enter(out, nullptr, track.now, track.enclosing.back().region));
        track.stack.push_back(track.enclosing.back().row);
      }
      track.now = start;
      archive_.check(OTF2_EvtWriter_Enter(out, nullptr, track.now, region));
    }
    const std::int64_t entered = track.now;
    track.now = std::max(track.now, event.time_ns);
    write_transfer(slot, location, event, entered);
    describe(event);
    archive_.check(OTF2_EvtWriter_Leave(out, attributes_.get(), track.now, region));
    ++track.rows;
  }

  void write_transfer(std::size_t slot, std::size_t location, const Event& event, std::int64_t entered) {
    const OTF2_RmaWinRef window = archive_.window(event.object);
    if (window == OTF2_UNDEFINED_RMA_WIN) return;
    OTF2_EvtWriter* out = archive_.events(location);
    const Track& track = tracks_[location];
    const std::size_t server = event.peer < 0 ? slots_.size() : slots_.of(server_rank(event.peer));
    if (event.kind == Kind::lock_wait) {
      archive_.check(OTF2_EvtWriter_RmaAcquireLock(out, nullptr, track.now, window, OTF2_UNDEFINED_UINT32, 0,
                                                   event.offset == 1 ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE));
    } else if (event.kind == Kind::lock_hold) {
      archive_.check(OTF2_EvtWriter_RmaReleaseLock(out, nullptr, track.now, window, OTF2_UNDEFINED_UINT32, 0));
    } else if (is_access(event.kind) && event.reach != Reach::local) {
      const auto transfer = is_read(event.kind) ? OTF2_EvtWriter_RmaGet : OTF2_EvtWriter_RmaPut;
      archive_.check(transfer(out, nullptr, entered, window, server < slots_.size() ? server : slot,
                              event.bytes * event.count, track.rows));
      archive_.check(OTF2_EvtWriter_RmaOpCompleteBlocking(out, nullptr, track.now, window, track.rows));
    }
  }

  void describe(const Event& event) {
    OTF2_AttributeList* list = attributes_.get();
    if (event.count != 1) archive_.check(OTF2_AttributeList_AddUint32(list, Otf2Archive::count, event.count));
    if (event.task != no_task) archive_.check(OTF2_AttributeList_AddInt64(list, Otf2Archive::task, event.task));
    if (is_access(event.kind))
      archive_.check(OTF2_AttributeList_AddStringRef(list, Otf2Archive::reach, Otf2Archive::string_of(event.reach)));
    if (event.offset != 0 || event.bytes != 0) {
      archive_.check(OTF2_AttributeList_AddUint64(list, Otf2Archive::offset, event.offset));
      archive_.check(OTF2_AttributeList_AddUint64(list, Otf2Archive::bytes, event.bytes));
    }
  }

  RankSlots slots_;
  Otf2Archive archive_;
  std::vector<Track> tracks_;  // by location
  std::unique_ptr<OTF2_AttributeList, decltype(&OTF2_AttributeList_Delete)> attributes_{OTF2_AttributeList_New(),
                                                                                        OTF2_AttributeList_Delete};
};

}  // namespace

std::uint64_t export_otf2(Trace& trace, const Scan& scan, const std::filesystem::path& out) {
  Otf2Writer writer(trace.summary(), otf2_anchor(out));
  Scan survey = scan;
  survey.columns =
      column::time_ns | column::duration_ns | column::rank | column::kind | column::object | column::thread;
  trace.scan(survey, [&](const EventTable& table) {
    writer.survey(table);
    return true;
  });
  writer.rewind();
  collect(trace, scan, writer);
  return writer.finish();
}

}  // namespace plenum::trace
