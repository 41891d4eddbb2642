#include "trace/store/disk_log.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "trace/output/text.hpp"
#include "trace/store/sealed_file.hpp"

namespace plenum::trace {
namespace {

// Upper bounds on what a sealed file takes beyond its rows.
constexpr std::uint64_t bytes_per_file = std::uint64_t{80} << 10;
constexpr std::uint64_t bytes_per_object = 192;
constexpr std::uint64_t bytes_per_total = 40;

/// Only sealed files are synced, and only they can be read by other programs.
constexpr std::int64_t segment_age_ns = 300'000'000'000;
constexpr std::size_t segment_objects = std::size_t{1} << 17;

void drop_rows_from(std::size_t first, Batch& batch) {
  for (std::size_t i = first; i < batch.rows.rows; ++i) batch.dropped += batch.rows.count[i];
  batch.rows.resize(first);
}

}  // namespace

DiskLog::DiskLog(const std::filesystem::path& run_folder, const RunInfo& run, std::int32_t manager,
                 const std::vector<RankInfo>& ranks, LogPolicy policy)
    : folder_(manager_folder(run_folder, manager)), policy_(std::move(policy)), segment_(run, manager, 0) {
  create_run_folder(run_folder);
  if (mkdir(folder_.c_str(), ACCESSPERMS) != 0) throw_system_error("create", folder_);
  Batch first;
  first.ranks = ranks;
  segment_.add(first);
  const std::filesystem::path reserve = folder_ / "reserve";
  reserve_ = File::create(reserve);
  unlink(reserve.c_str());
  journal_ = JournalWriter(journal_path(folder_, 0), segment_.outline(), first);
  grow_reserve();
}

/// How large the journal may grow, given that its sealed form exists beside it for a moment.
std::uint64_t DiskLog::journal_room() const {
  const std::uint64_t taken = closed_bytes_ + 2 * sealing_journal_bytes_ + reserve_bytes_ + 2 * bytes_per_file;
  return policy_.budget_bytes > taken ? (policy_.budget_bytes - taken) / 2 : 0;
}

bool DiskLog::rotate_if_due(std::size_t coming_rows) {
  if (rows() == 0) return false;
  const bool is_old = segment_.outline().summary.end_ns - segment_began_ns_ >= segment_age_ns;
  if (logging_ && !is_old && rows() < policy_.segment_rows && objects().size() < segment_objects) {
    const auto wanted =
        journal_->size() + static_cast<std::uint64_t>(2 * journal_bytes_per_row_ * static_cast<double>(coming_rows));
    if (wanted > journal_room()) await_seal();
    if (wanted <= journal_room() || journal_->size() < bytes_per_file) return false;
  }
  rotate(Numbering::afresh);
  return true;
}

void DiskLog::rotate_early() {
  if (journal_) rotate(Numbering::afresh);
}

void DiskLog::append(Batch& batch) {
  const bool journalled = logging_ && (batch.rows.rows > 0 || rows() > 0) && journal_with_rows(batch);
  if (!journalled) {
    drop_rows_from(0, batch);
    // A journal with rows cannot be rewritten from memory, so it must never fall behind its segment.
    if (rows() > 0) rotate(Numbering::kept);
  }
  for (const ObjectInfo& object : batch.objects) {
    name_bytes_ += object.path.size() + object.group.size() + sizeof(std::int32_t) * object.members.size();
  }
  segment_.add(batch);
  if (!journalled) journal_totals(batch);
  grow_reserve();
}

bool DiskLog::journal_with_rows(Batch& batch) {
  frame_batch(batch, frame_);
  if (batch.rows.rows >= 256)
    journal_bytes_per_row_ = static_cast<double>(frame_.size()) / static_cast<double>(batch.rows.rows);
  const auto fits = [this] { return journal_->size() + frame_.size() <= journal_room(); };
  if (!fits()) await_seal();
  while (!fits()) {
    stop_logging(fmt::format("its budget of {} is spent (raise trace_budget to keep more)",
                             format_bytes(static_cast<double>(policy_.budget_bytes))));
    if (batch.rows.rows == 0) return false;
    drop_rows_from(batch.rows.rows * 3 / 4, batch);
    frame_batch(batch, frame_);
  }
  try {
    journal_->append(frame_);
  } catch (const ResourceError& error) {
    stop_logging(error.what());
    return false;
  }
  if (policy_.seal_in_background) packer_.add(batch.rows);
  return true;
}

/// For a segment without rows, which holds the batch already: what the disk refuses now is saved by a later rewrite.
void DiskLog::journal_totals(const Batch& batch) {
  constexpr unsigned batches_between_retries = 50;
  try {
    if (journal_ && journal_->size() < rewrite_at_) {
      frame_batch(batch, frame_);
      journal_->append(frame_);
    } else if (journal_ || batches_until_retry_-- == 0) {
      const Segment& outline = segment_.outline();
      journal_ = JournalWriter(journal_path(folder_, outline.sequence), outline, segment_.snapshot());
      rewrite_at_ = 2 * journal_->size() + bytes_per_file / 2;
      batches_until_retry_ = 0;
    }
  } catch (const ResourceError& error) {
    stop_logging(error.what());
    journal_.reset();
    batches_until_retry_ = batches_between_retries;
  }
}

void DiskLog::grow_reserve() {
  const std::uint64_t needed =
      bytes_per_file + bytes_per_object * objects().size() + name_bytes_ + bytes_per_total * segment_.total_count();
  if (needed <= reserve_bytes_) return;
  reserve_bytes_ = needed + needed / 4;
  try {
    reserve_->allocate(reserve_bytes_);
  } catch (const ResourceError& error) {
    stop_logging(error.what());
  }
}

/// Hands the segment over, and starts the next with the same ranks.
Segment DiskLog::end_segment(Numbering numbering) {
  Segment ended = segment_.take();
  segment_ = SegmentTotals(ended.summary.run, ended.manager, ended.sequence + 1);
  Batch first;
  first.ranks = ended.summary.ranks;
  first.end_ns = segment_began_ns_ = ended.summary.end_ns;
  if (numbering == Numbering::kept) {
    first.objects.assign(ended.summary.objects.begin() + 1, ended.summary.objects.end());
  } else {
    name_bytes_ = 0;
  }
  segment_.add(first);
  journal_.reset();
  return ended;
}

void DiskLog::rotate(Numbering numbering) {
  await_seal();
  const std::uint64_t journal_bytes = journal_->size();
  Segment ended = end_segment(numbering);
  unsealed_.push_back(ended.sequence);
  if (policy_.seal_in_background) {
    sealing_journal_bytes_ = journal_bytes;
    sealing_ = std::async(std::launch::async, seal_segment, folder_, std::move(ended), packer_.take());
  } else {
    closed_bytes_ += journal_bytes;
  }
  journal_totals({});
}

void DiskLog::await_seal() {
  if (!sealing_.valid()) return;
  const std::uint64_t journal_bytes = std::exchange(sealing_journal_bytes_, 0);
  try {
    closed_bytes_ += sealing_.get();
    unsealed_.pop_back();
  } catch (const Error& error) {
    closed_bytes_ += journal_bytes;
    stop_logging(error.what());
  }
}

void DiskLog::finish() {
  if (rows() > 0 && !policy_.seal_in_background) rotate(Numbering::afresh);
  await_seal();
  std::string failure;
  const auto attempt = [&failure](const auto& seal) {
    try {
      seal();
      return true;
    } catch (const Error& error) {
      failure = error.what();
      return false;
    }
  };
  const auto seal_last = [this] {
    Segment last = end_segment(Numbering::afresh);
    last.last = true;
    seal_segment(folder_, last, packer_.take());
  };
  // A journal that there is no room to seal stays, and readers take it as it is.
  for (const std::uint32_t sequence : unsealed_) attempt([&] { seal_journal(journal_path(folder_, sequence)); });
  const bool done = rows() > 0 && attempt(seal_last);
  reserve_.reset();
  if (!done && !attempt(seal_last) && policy_.warn) policy_.warn(fmt::format("the trace is incomplete: {}", failure));
}

void DiskLog::stop_logging(const std::string& reason) {
  if (std::exchange(logging_, false) && policy_.warn) {
    policy_.warn(
        fmt::format("the trace in {} logs no more events, but its totals stay exact: {}", folder_.string(), reason));
  }
}

}  // namespace plenum::trace
