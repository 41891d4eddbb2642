#include "trace/store/journal.hpp"

#include "base/replacement.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>
#include <cstring>

namespace plenum::trace {
namespace {

constexpr std::string_view journal_signature = "plenum-journal";

struct FrameHead {
  std::uint32_t size;
  std::uint32_t checksum;
};

/// Starting from the size tells a real empty payload from a run of zeros.
std::uint32_t frame_checksum(ByteView payload) {
  return libdeflate_crc32(~static_cast<std::uint32_t>(payload.size()), payload.data(), payload.size());
}

template <class Fill>
void append_frame(Bytes& out, const Fill& fill) {
  const std::size_t start = out.size();
  out.resize(start + sizeof(FrameHead));
  fill();
  const ByteView payload = ByteView(out).subspan(start + sizeof(FrameHead));
  const FrameHead head{static_cast<std::uint32_t>(payload.size()), frame_checksum(payload)};
  std::memcpy(out.data() + start, &head, sizeof head);
}

Bytes journal_start(const Segment& segment, const Batch& first) {
  Bytes bytes;
  append_frame(bytes, [&] {
    Encoder{bytes}(std::string(journal_signature), format_version, segment.summary.run, segment.manager,
                   segment.sequence);
  });
  append_frame(bytes, [&] { encode_batch(first, bytes); });
  return bytes;
}

}  // namespace

SegmentTotals::SegmentTotals(const RunInfo& run, std::int32_t manager, std::uint32_t sequence) {
  segment_.manager = manager;
  segment_.sequence = sequence;
  segment_.summary.run = run;
  segment_.summary.managers = {manager};
}

void SegmentTotals::add(const Batch& batch) {
  Summary& summary = segment_.summary;
  summary.objects.insert(summary.objects.end(), batch.objects.begin(), batch.objects.end());
  for (const RankInfo& rank : batch.ranks) ranks_.insert_or_assign(rank.rank, rank);
  for (const Total& total : batch.totals) tally_.add(total);
  summary.rows += batch.rows.rows;
  summary.dropped += batch.dropped;
  summary.end_ns = std::max(summary.end_ns, batch.end_ns);
}

Batch SegmentTotals::snapshot() const {
  const Summary& summary = segment_.summary;
  Batch batch;
  batch.objects.assign(summary.objects.begin() + 1, summary.objects.end());
  for (const auto& entry : ranks_) batch.ranks.push_back(entry.second);
  batch.totals = tally_.totals();
  batch.dropped = summary.dropped;
  batch.end_ns = summary.end_ns;
  return batch;
}

Segment SegmentTotals::take() {
  for (const auto& entry : ranks_) segment_.summary.ranks.push_back(entry.second);
  segment_.summary.totals = tally_.take();
  return std::move(segment_);
}

void frame_batch(const Batch& batch, Bytes& frame) {
  frame.clear();
  append_frame(frame, [&] { encode_batch(batch, frame); });
}

JournalWriter::JournalWriter(const std::filesystem::path& path, const Segment& segment, const Batch& first)
    : JournalWriter(path, journal_start(segment, first)) {}

JournalWriter::JournalWriter(const std::filesystem::path& path, const Bytes& start)
    : file_(publish_file(path, start, Durability::process)), size_(start.size()) {}

void JournalWriter::append(ByteView frame) {
  try {
    file_.write(size_, frame);
  } catch (const ResourceError&) {
    file_.truncate(size_);
    throw;
  }
  size_ += frame.size();
}

JournalReader::JournalReader(const std::filesystem::path& path) : file_(File::open(path)), size_(file_.size()) {
  read_frame();
  Decoder decoder(payload_);
  std::string signature;
  decoder(signature, version_);
  if (signature != journal_signature) throw Corrupt("it is not a Plenum journal");
  if (version_ > format_version) throw NewerFormat(path, version_);
  decoder(header_.summary.run, header_.manager, header_.sequence);
  validate(header_.summary);
}

void JournalReader::read_frame() {
  FrameHead head{};
  const bool has_head = file_.read(position_, std::as_writable_bytes(std::span(&head, 1))) == sizeof head;
  if (!has_head || position_ + sizeof head + head.size > size_) throw Corrupt("it is cut short");
  payload_.resize(head.size);
  if (file_.read(position_ + sizeof head, payload_) != head.size || frame_checksum(payload_) != head.checksum) {
    throw Corrupt("a checksum does not match");
  }
  position_ += sizeof head + head.size;
}

bool JournalReader::next(ColumnSet columns, Batch& batch) {
  if (position_ == size_ || !damage_.empty()) return false;
  const std::uint64_t start = position_;
  try {
    read_frame();
    decode_batch(payload_, objects_, columns, batch, version_);
  } catch (const Error& error) {
    damage_ = fmt::format("{} after byte {}", error.what(), start);
    return false;
  }
  objects_ += batch.objects.size();
  return true;
}

}  // namespace plenum::trace
