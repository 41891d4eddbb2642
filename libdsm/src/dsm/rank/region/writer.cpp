#include "dsm/rank/region/writer.hpp"

namespace plenum::dsm {

/// Turns a write within one block into ops.
void Writer::write_later(int home, Run run, const std::byte* source, Action action) {
  Session& session = region_.session();
  const detail::Type& type = region_.type();
  cut_into_ops(run, action, source, type.size, [&](const WriteOp& op, const std::byte* values) {
    if (!lock_) lock_.lock();
    if (Diversion* diversion = session.detour().diversion()) {
      region_.written_in_.store(diversion->epoch(), std::memory_order_relaxed);
      region_.forget_hints();
      return diversion->write(region_.descriptor().id, type, home, op, values);
    }
    // The diversion has ended since this call began.
    if (region_.is_whole()) return perform(type, action, region_.element(op.offset), values, op.count);

    Region::Spread& spread = *region_.spread_;
    session.releases().enlist(region_.unpublished_);
    region_.note_unsettled({op.offset, op.offset + op.count});
    append_op(spread.queued[home], op, values, type.size);
    if ((spread.queued_bytes += sizeof op + op.value_bytes(type.size)) >= 4 * WriteOp::most_bytes) {
      region_.post_queued();
      lock_.unlock();
      session.line().flush();
    }
    if (!session.releases().must_pace()) return;
    if (lock_) lock_.unlock();
    session.releases().pace();
  });
}

void Writer::write_by_blocks(Run run, const std::byte* values, Action action) {
  if (region_.is_whole()) return write_later(region_.session().self().domain, run, values, action);
  const Geometry& geometry = region_.geometry();
  geometry.for_each_piece(run.offset, run.count, [&](std::uint64_t block, std::uint64_t offset, std::uint64_t count) {
    const int home = geometry.home_of(block);
    const std::byte* from = action == Action::fill ? values : values + (offset - run.offset) * region_.type().size;
    if (!region_.is_at_home(home)) access_.reaches(home);
    if (!region_.is_at_home(home) || !in_place_) return write_later(home, {offset, count}, from, action);

    if (lock_ || block < written_.first || block > written_.end()) mark_written();
    perform(region_.type(), action, region_.element(offset), from, count);
    if (written_.count == 0) written_.first = block;
    written_.count = std::max(written_.count, block + 1 - written_.first);
  });
}

/// Sorts the elements by whether they are at home before it acts on any, since a branch on that cannot be predicted.
void Writer::scatter(const std::uint64_t* offsets, const std::byte* values, std::size_t count, Action action) {
  const std::size_t size = region_.type().size;
  if (!in_place_) {
    for (std::size_t i = 0; i < count; ++i) write_by_blocks({offsets[i], 1}, values + i * size, action);
    return;
  }
  ElementBatch batch(region_.type());
  if (region_.is_whole()) {
    for (std::size_t i = 0; i < count; ++i) batch.add(action, region_.element(offsets[i]), values + i * size);
    return batch.flush();
  }

  struct Target {
    std::uint64_t offset, block;
    const std::byte* value;
    int home;
  };
  std::array<Target, longest_scatter> targets;  // those at home from the front, and the others from the back
  std::size_t here = 0;
  const Geometry& geometry = region_.geometry();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t block = geometry.piece_at(offsets[i]).block;
    const int home = geometry.home_of(block);
    const std::size_t stays = region_.is_at_home(home) ? 1 : 0, from_back = count - 1 - (i - here);
    targets[from_back - stays * (from_back - here)] = {offsets[i], block, values + i * size, home};
    here += stays;
  }

  const std::span at_home = std::span(targets).first(here);
  for (const Target& target : at_home) batch.add(action, region_.element(target.offset), target.value);
  for (std::size_t i = count; i-- > here;) {
    access_.reaches(targets[i].home);
    write_later(targets[i].home, {targets[i].offset, 1}, targets[i].value, action);
  }
  batch.flush();
  if (!lock_) lock_.lock();
  region_.session().releases().enlist(region_.unpublished_);
  for (const Target& target : at_home) region_.spread_->dirty.add({target.block, 1});
  lock_.unlock();
}

}  // namespace plenum::dsm
