#include "trace/read/trace.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "trace/read/cursor.hpp"
#include "trace/read/inventory.hpp"
#include "trace/read/locate.hpp"

namespace plenum::trace {
namespace {

/// Removes from tables the rows that a scan does not ask for.
class RowFilter {
 public:
  RowFilter(const Scan& scan, std::size_t objects) : scan_(scan), objects_(objects, scan.objects.empty() ? 1 : 0) {
    for (const std::uint32_t object : scan.objects) objects_.at(object) = 1;
    const Scan everything;
    if (scan.kinds != all_kinds) tested_ |= column::kind;
    if (!scan.objects.empty()) tested_ |= column::object;
    if (!scan.ranks.ranges.empty()) tested_ |= column::rank;
    if (scan.from_ns != everything.from_ns || scan.to_ns != everything.to_ns) tested_ |= column::time_ns;
  }

  ColumnSet columns() const { return scan_.columns | tested_; }

  /// Whether any of these totals' events could pass.
  bool concerns(const Total& total) const {
    return contains(scan_.kinds, total.kind) && objects_[total.object] != 0 && scan_.ranks.contains(total.rank);
  }

  void apply(EventTable& table) {
    if (tested_ == 0) return;
    kept_.resize(table.rows);
    for (std::size_t i = 0; i < table.rows; ++i) kept_[i] = static_cast<std::uint32_t>(i);
    keep(column::kind, table.kind, [this](Kind kind) { return contains(scan_.kinds, kind); });
    keep(column::object, table.object, [this](std::uint32_t object) { return objects_[object] != 0; });
    keep(column::rank, table.rank, [this](std::int32_t rank) { return scan_.ranks.contains(rank); });
    keep(column::time_ns, table.time_ns,
         [this](std::int64_t time) { return scan_.from_ns <= time && time <= scan_.to_ns; });
    if (kept_.size() == table.rows) return;
    for_each_column([&](unsigned, const char*, auto values, auto) {
      if ((table.*values).empty()) return;
      auto* data = (table.*values).data();
      auto* to = data;
      for (const std::uint32_t row : kept_) *to++ = data[row];
    });
    table.resize(kept_.size(), columns());
  }

 private:
  template <class T, class Test>
  void keep(ColumnSet which, const std::vector<T>& values, const Test& test) {
    if ((tested_ & which) == 0) return;
    std::size_t count = 0;
    for (const std::uint32_t row : kept_) {
      kept_[count] = row;
      count += test(values[row]) ? 1 : 0;
    }
    kept_.resize(count);
  }

  const Scan& scan_;
  std::vector<std::uint8_t> objects_;
  ColumnSet tested_ = 0;
  std::vector<std::uint32_t> kept_;
};

/// A cursor for each manager whose totals show that it has something for the scan.
std::vector<Cursor> cursors_for(const Inventory& inventory, const Scan& scan, const RowFilter& filter,
                                std::uint64_t& rows) {
  const Summary& summary = inventory.summary;
  std::vector<bool> concerned(inventory.managers.size());
  for (const Total& total : summary.totals) {
    if (!filter.concerns(total)) continue;
    const RankInfo* rank = summary.find_rank(total.rank);
    const auto found = rank == nullptr
                           ? summary.managers.end()
                           : std::lower_bound(summary.managers.begin(), summary.managers.end(), rank->manager);
    if (found == summary.managers.end()) {
      concerned.assign(concerned.size(), true);
      break;
    }
    concerned[static_cast<std::size_t>(found - summary.managers.begin())] = true;
  }
  std::vector<Cursor> cursors;
  for (std::size_t m = 0; m < concerned.size(); ++m) {
    if (!concerned[m]) continue;
    cursors.emplace_back(inventory.managers[m], scan);
    for (const SegmentFile& file : inventory.managers[m]) rows += file.rows;
  }
  return cursors;
}

}  // namespace

struct Trace::Files : Inventory {};

Trace::Trace(std::unique_ptr<Files> files) : files_(std::move(files)) {}
Trace::Trace(Trace&&) noexcept = default;
Trace& Trace::operator=(Trace&&) noexcept = default;
Trace::~Trace() = default;

Trace Trace::open(const std::vector<std::filesystem::path>& paths) {
  auto files = std::make_unique<Files>(Files{take_inventory(locate_managers(paths))});
  conclude(files->summary);
  return Trace(std::move(files));
}

const Summary& Trace::summary() const { return files_->summary; }

void Trace::scan(const Scan& scan, const std::function<bool(const EventTable&)>& visit) {
  constexpr std::size_t most_open_files = 32;
  RowFilter filter(scan, files_->summary.objects.size());
  std::uint64_t rows = 0;
  std::vector<Cursor> cursors = cursors_for(*files_, scan, filter, rows);

  using Turn = std::pair<std::int64_t, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (std::size_t i = 0; i < cursors.size(); ++i) turns.emplace(0, i);
  ScanSpace space;
  while (!turns.empty()) {
    const std::size_t i = turns.top().second;
    turns.pop();
    const bool has_rows = cursors[i].next(filter.columns(), space);
    if (scan.progress) scan.progress(space.rows_passed, rows);
    if (!has_rows) continue;
    if (i >= most_open_files) cursors[i].rest();
    turns.emplace(cursors[i].time_ns(), i);
    filter.apply(space.batch.rows);
    if (space.batch.rows.rows > 0 && !visit(space.batch.rows)) break;
  }

  std::vector<std::string>& problems = files_->summary.problems;
  for (std::string& problem : space.problems) {
    if (std::find(problems.begin(), problems.end(), problem) == problems.end()) problems.push_back(std::move(problem));
  }
}

}  // namespace plenum::trace
