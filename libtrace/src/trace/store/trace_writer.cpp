#include "trace/store/trace_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "trace/store/sealed_file.hpp"
#include "trace/store/store.hpp"

namespace plenum::trace {

struct TraceWriter::Parts {
  struct Manager {
    std::unique_ptr<Store> store;
    Batch batch;
    Tally tally;

    void flush() {
      batch.totals = tally.take();
      store->add(0, batch);
      batch.clear();
    }
  };

  std::filesystem::path folder;
  std::vector<RankInfo> ranks;
  std::map<std::int32_t, std::size_t> manager_of;
  std::vector<Manager> managers;
  std::uint32_t objects = 0;
  bool logs = true;
};

TraceWriter::TraceWriter(const std::filesystem::path& directory, std::vector<RankInfo> ranks, RunInfo run)
    : parts_(std::make_unique<Parts>()) {
  name_run(run);
  std::vector<std::vector<RankInfo>> supervised(1);
  for (RankInfo& rank : ranks) {
    const auto manager = static_cast<std::size_t>(rank.manager);
    rank.closed = false;
    supervised.resize(std::max(supervised.size(), manager + 1));
    supervised[manager].push_back(rank);
    parts_->manager_of[rank.rank] = manager;
  }
  run.managers = static_cast<std::int32_t>(supervised.size());
  parts_->folder = directory / run.name;
  parts_->ranks = std::move(ranks);
  parts_->logs = run.mode != Mode::summary;
  parts_->managers.resize(supervised.size());
  for (std::int32_t m = 0; m < run.managers; ++m) {
    parts_->managers[m].store = std::make_unique<Store>(parts_->folder, run, m, supervised[m],
                                                        LogPolicy{.seal_in_background = hdf5_is_thread_safe()});
  }
}

TraceWriter::~TraceWriter() {
  for (Parts::Manager& manager : parts_->managers) manager.flush();
}

std::uint32_t TraceWriter::define(const ObjectInfo& object) {
  for (Parts::Manager& manager : parts_->managers) manager.batch.objects.push_back(object);
  return ++parts_->objects;
}

void TraceWriter::add(const Event& event) {
  const auto found = parts_->manager_of.find(event.rank);
  if (found == parts_->manager_of.end() || std::max(event.object, event.site) > parts_->objects) {
    throw UsageError(
        fmt::format("an event names rank {} and object {}, which were not both declared", event.rank, event.object));
  }
  Parts::Manager& manager = parts_->managers.at(found->second);
  if (event.thread > 0) {
    std::uint32_t& threads = std::ranges::find(parts_->ranks, event.rank, &RankInfo::rank)->threads;
    threads = std::max(threads, event.thread + 1);
  }
  manager.tally.add(event);
  manager.batch.end_ns = std::max(manager.batch.end_ns, event.time_ns);
  if (parts_->logs) manager.batch.rows.push_back(event);
  if (manager.batch.rows.rows == page_rows / 4) manager.flush();
}

void TraceWriter::finish() {
  for (RankInfo& rank : parts_->ranks) {
    rank.closed = true;
    parts_->managers.at(rank.manager).batch.ranks.push_back(rank);
  }
  for (Parts::Manager& manager : parts_->managers) {
    manager.flush();
    manager.store->finish();
  }
  parts_->managers.clear();
}

const std::filesystem::path& TraceWriter::run_folder() const { return parts_->folder; }

}  // namespace plenum::trace
