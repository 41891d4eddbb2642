#include "trace/read/cursor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace plenum::trace {

bool Cursor::next(ColumnSet columns, ScanSpace& space) {
  for (; file_ < files_->size(); ++file_) {
    const SegmentFile& file = (*files_)[file_];
    try {
      while (row_ < file.rows) {
        if (read(file, columns, space)) return true;
      }
    } catch (const Error& error) {
      space.problems.push_back(fmt::format("{} was scanned in part: {}", file.path.string(), error.what()));
      space.rows_passed += file.rows - row_;
    }
    row_ = 0;
    journal_.reset();
    sealed_.reset();
  }
  return false;
}

void Cursor::rest() { sealed_.reset(); }

bool Cursor::read(const SegmentFile& file, ColumnSet columns, ScanSpace& space) {
  EventTable& table = space.batch.rows;
  const bool was_journal = file.path.extension() == ".journal";
  if (was_journal && row_ == 0 && !journal_) {
    try {
      journal_.emplace(file.path);
    } catch (const ResourceError&) {
      // It has been sealed since, and the sealed file starts with the same rows and objects.
    }
  }
  if (journal_) {
    if (!journal_->next(columns, space.batch)) throw Corrupt("it has changed since it was opened");
    time_ns_ = space.batch.end_ns;
  } else if (!read_page(file, was_journal ? std::filesystem::path(file.path).replace_extension(".h5") : file.path,
                        columns, space)) {
    return false;
  }
  if (table.rows > file.rows - row_) table.resize(file.rows - row_, columns);
  validate(table, file.objects.size());
  for (std::uint32_t& object : table.object) object = file.objects[object];
  for (std::uint32_t& site : table.site) site = file.objects[site];
  row_ += table.rows;
  space.rows_passed += table.rows;
  return table.rows > 0;
}

bool Cursor::read_page(const SegmentFile& file, const std::filesystem::path& path, ColumnSet columns,
                       ScanSpace& space) {
  const std::size_t page = row_ / page_rows;
  if (page < file.pages.size()) {
    time_ns_ = file.pages[page].last_ns;
    if (time_ns_ < scan_->from_ns || file.pages[page].first_ns > scan_->to_ns) {
      const std::uint64_t skipped = std::min<std::uint64_t>(page_rows, file.rows - row_);
      row_ += skipped;
      space.rows_passed += skipped;
      return false;
    }
  }
  if (!sealed_) sealed_ = std::make_unique<SealedRows>(path);
  if (page >= sealed_->page_count() || row_ % page_rows != 0) throw Corrupt("it has changed since it was opened");
  sealed_->read(page, columns, space.unpacker, space.batch.rows);
  return true;
}

}  // namespace plenum::trace
