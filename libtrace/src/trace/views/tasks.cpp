#include <algorithm>
#include <map>
#include <set>

#include "trace/views/views.hpp"

namespace plenum::trace {
namespace {

// Counts what each worker of each pool ran, and what became of it.
class WorkerTotals {
 public:
  static constexpr KindSet kinds =
      kinds_of(Kind::chunk, Kind::chunk_committed, Kind::chunk_superseded, Kind::chunk_failed, Kind::chunk_lost,
               Kind::worker_lost, Kind::worker_joined);

  struct Worker {
    std::uint64_t chunks = 0;
    std::uint64_t duplicates = 0;
    std::uint64_t committed = 0;
    std::uint64_t superseded = 0;
    std::uint64_t failed = 0;
    std::uint64_t lost = 0;
    std::int64_t busy_ns = 0;
  };

  explicit WorkerTotals(const Selection& selection) : selection_(selection) {}

  void add(const EventTable& table) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      // The broker records all but chunks, and names the worker as the peer.
      const std::int32_t rank = table.kind[i] == Kind::chunk ? table.rank[i] : table.peer[i];
      if (!selection_.has_rank(rank)) continue;
      if (table.kind[i] == Kind::worker_lost || table.kind[i] == Kind::worker_joined) {
        changes.push_back(table.row(i));
        continue;
      }
      Worker& worker = workers[{table.object[i], rank}];
      const std::uint64_t tasks = table.span[i] * table.count[i];
      switch (table.kind[i]) {
        case Kind::chunk:
          worker.busy_ns += table.duration_ns[i];
          if (continues_chunk(table.peer[i])) break;
          worker.chunks += table.count[i];
          worker.duplicates += is_duplicate(table.peer[i]) ? table.count[i] : 0;
          break;
        case Kind::chunk_committed: worker.committed += tasks; break;
        case Kind::chunk_superseded: worker.superseded += tasks; break;
        case Kind::chunk_failed: worker.failed += tasks; break;
        default: worker.lost += tasks;
      }
    }
  }

  std::map<std::pair<std::uint32_t, std::int32_t>, Worker> workers;  // by pool and rank
  std::vector<Event> changes;

 private:
  const Selection& selection_;
};

}  // namespace

std::vector<std::string> print_tasks(Trace& trace, const ViewRequest& request) {
  const Summary& summary = trace.summary();
  const Selection selection(summary, request.filters);
  WorkerTotals totals(selection);
  Scan scan = selection.scan(WorkerTotals::kinds, column::time_ns | column::duration_ns | column::rank | column::kind |
                                                      column::object | column::span | column::count | column::peer);
  scan.ranks = {};
  // Losses and joins belong to no pool.
  if (!scan.objects.empty()) scan.objects.push_back(no_object);
  collect(trace, scan, totals);
  const bool logged = has_events(summary);
  for (const Total& total : summary.totals) {
    if (logged || total.kind != Kind::chunk || !selection.has_object(total.object) || !selection.has_rank(total.rank))
      continue;
    totals.workers[{total.object, total.rank}].busy_ns += total.duration_ns;
  }

  const auto writer = TableWriter::create(
      request.format,
      {{"workers",
        {{"pool", Unit::text},
         {"rank", Unit::number},
         {"chunks", Unit::count},
         {"duplicates", Unit::count},
         {"busy_seconds", Unit::duration},
         {"tasks_committed", Unit::count},
         {"tasks_superseded", Unit::count},
         {"tasks_failed", Unit::count},
         {"tasks_lost", Unit::count}}},
       {"changes", {{"time_seconds", Unit::instant}, {"rank", Unit::number}, {"change", Unit::text}}}},
      request.sink);
  writer->next_table();
  const auto known = [&](std::uint64_t count) { return logged ? TableCell{count} : TableCell{}; };
  for (const auto& [key, worker] : totals.workers) {
    writer->row({summary.objects[key.first].path, std::int64_t{key.second}, known(worker.chunks),
                 known(worker.duplicates), to_seconds(worker.busy_ns), known(worker.committed),
                 known(worker.superseded), known(worker.failed), known(worker.lost)});
  }
  writer->next_table();
  std::stable_sort(totals.changes.begin(), totals.changes.end(),
                   [](const Event& a, const Event& b) { return a.time_ns < b.time_ns; });
  std::set<std::pair<Kind, std::int32_t>> told;  // a late worker joins each run anew
  for (const Event& change : totals.changes) {
    if (!told.emplace(change.kind, change.peer).second) continue;
    writer->row(
        {to_seconds(change.time_ns), std::int64_t{change.peer}, change.kind == Kind::worker_lost ? "lost" : "joined"});
  }
  if (!totals.workers.empty() || summary.run.mode == Mode::sample) return finish_view(*writer, summary, {});
  return finish_view(*writer, summary, {"No pool ran a task in this part of the trace."});
}

}  // namespace plenum::trace
