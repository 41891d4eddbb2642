#include "dsm/store/scribe.hpp"

namespace plenum::dsm::store {
namespace {

constexpr std::uint64_t most_held_bytes = std::uint64_t{32} << 20;

}  // namespace

template <class F>
void Scribe::book(RecordId record, F change) {
  Account& account = accounts_[record];
  need_ -= account.need();
  change(account);
  need_ += account.need();
}

FrameWriter& Scribe::writer() {
  if (!writer_) writer_.emplace(disk_.create(name_.text()), head_);
  return *writer_;
}

void Scribe::add(const Frame& frame, bool lasts) {
  const Extent extent = writer().add(frame);
  if (lasts) book(frame.record, [&](Account& account) { account.lasting += extent.size; });
}

void Scribe::add_writes(RecordId record, const Positions& positions, Bytes ops) {
  const Descriptor& array = positions.array();
  if (accounts_[record].arrays.insert(array.id).second) {
    add({.kind = Frame::object, .record = record, .id = array.id, .body = compacted(stored_form(array))}, true);
    book(record, [&](Account& account) { account.room += positions.home_bytes(static_cast<int>(name_.part)); });
  }
  const detail::Type& type = array.spec.type;
  Held* held = nullptr;
  positions.for_each_run(ops, [&](const WriteOp& run, const std::byte* values) {
    if (held == nullptr) held = &held_.try_emplace({record, array.id}, Held{type.size, Overlay(type)}).first->second;
    held_bytes_ -= held->overlay.bytes();
    held->overlay.add(run, values);
    held_bytes_ += held->overlay.bytes();
    if (held_bytes_ < most_held_bytes) return;
    spill();
    held = nullptr;
  });
}

void Scribe::spill() {
  for (const auto& entry : held_) {
    const auto key = entry.first;
    encode_writes(entry.second.overlay, entry.second.element_bytes, [&](std::uint64_t zone, Bytes body) {
      const Extent extent = writer().add({Frame::writes, key.first, key.second, zone, body});
      book(key.first, [&](Account& account) { account.writes += extent.size; });
    });
  }
  held_.clear();
  held_bytes_ = 0;
}

void Scribe::seal(std::uint64_t cut, std::uint64_t replaced) {
  spill();
  writer().mark(cut, replaced);
  writer().file()->sync();
  if (!std::exchange(is_named_, true)) disk_.sync_names();
}

bool Scribe::is_outgrown() const { return base_bytes_ + (writer_ ? writer_->size() : 0) > need_ + need_ / 2 + slack_; }

void Scribe::roll(std::uint64_t next_cut) {
  writer_.reset();
  is_named_ = false;
  name_.serial = next_cut;
}

void Scribe::note_base(const RecordSizes& sizes) {
  base_bytes_ = 0;
  for (const auto& entry : sizes) {
    base_bytes_ += entry.second;
    book(entry.first, [&](Account& account) { account.in_base = entry.second; });
  }
}

void Scribe::forget(detail::FunctionRef<bool(RecordId)> goes) {
  std::erase_if(accounts_, [&](const auto& entry) {
    if (!goes(entry.first)) return false;
    need_ -= entry.second.need();
    return true;
  });
}

}  // namespace plenum::dsm::store
