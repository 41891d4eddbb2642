#include "dsm/rank/array_client.hpp"

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

constexpr std::size_t strip_length = 128;

trace::Kind kind_of(Action action) {
  if (action == Action::put) return trace::Kind::put;
  return action == Action::fill ? trace::Kind::fill : trace::Kind::accumulate;
}

}  // namespace

void ArrayClient::mark_dirty(BlockSpan span) {
  unpublished_.join();
  blockwise().dirty.add(span);
}

void ArrayClient::post_queued() {
  if (!blockwise_ || blockwise_->queued_bytes == 0) return;
  for (const auto& [home, ops] : blockwise_->queued) session_.post(message::Write{descriptor_.id, home, ops});
  blockwise_->queued.clear();
  session_.count_writes(std::exchange(blockwise_->queued_bytes, 0));
}

/// Makes this rank's own writes readable through the copies.
void ArrayClient::settle() {
  post_queued();
  session_.sync();
  session_.check_doom();  // if so, the answer may have been to an earlier call
  unsettled_ = {};
}

void ArrayClient::publish(bool meeting) {
  writable = {};
  post_queued();
  message::Dirty dirty{descriptor_.id, meeting, {}};
  blockwise().dirty.drain([&](std::uint64_t block) {
    if (words_[block].load(std::memory_order_acquire) != 0) add_block(dirty.blocks, block);
  });
  if (!dirty.blocks.empty()) session_.post(dirty);
}

/// Turns a write within one block into ops: diverted, or else queued for the home.
void ArrayClient::write_later(int home, Run run, const std::byte* source, Action action) {
  readable = {};
  cut_into_ops(run, action, source, type.size, [&](const WriteOp& op, const std::byte* values) {
    if (Diversion* diversion = session_.diversion()) {
      written_in_ = diversion->epoch;
      return diversion->write(descriptor_.id, type, home, op, values);
    }
    unpublished_.join();
    unsettled_.add(op.offset, op.count);
    Blockwise& state = blockwise();
    append_op(state.queued[home], op, values, type.size);
    if ((state.queued_bytes += sizeof op + op.value_bytes(type.size)) >= 4 * WriteOp::most_bytes) {
      post_queued();
      session_.flush();
    }
    session_.pace();
  });
}

void ArrayClient::write_run(Run run, const std::byte* values, Action action, TracedAccess& access) {
  const bool in_place = session_.diversion() == nullptr;
  if (is_whole_ && in_place) return perform(type, action, element(run.offset), values, run.count);
  geometry().for_each_piece(run.offset, run.count, [&](std::uint64_t block, std::uint64_t offset, std::uint64_t count) {
    const int home = geometry().home_of(block);
    const std::byte* from = action == Action::fill ? values : values + (offset - run.offset) * type.size;
    if (!is_at_home(home)) access.reaches(home);
    if (is_at_home(home) && in_place) {
      perform(type, action, element(offset), from, count);
      mark_dirty({block, 1});
    } else {
      write_later(home, {offset, count}, from, action);
    }
  });
}

void ArrayClient::write_box(const Bounds& box, const std::byte* values, Action action, TracedAccess& access) {
  before_access(box);
  for_each_run(shape, box, [&](std::uint64_t offset, std::uint64_t count) {
    write_run({offset, count}, values, action, access);
    if (action != Action::fill) values += count * type.size;
  });
  after_write(box);
}

void ArrayClient::put(const Bounds& box, const void* values, std::size_t count, Action action) {
  const Hull hull = checked_hull(box);
  if (action != Action::fill) check_span(box, count);
  check_write(action);
  TracedAccess access = traced();
  write_box(box, static_cast<const std::byte*>(values), action, access);
  record(access, kind_of(action), hull, volume(box));
}

void ArrayClient::put(const Coordinates& index, const void* value, Action action) {
  const std::uint64_t offset = checked_offset(index.data());
  check_write(action);
  TracedAccess access = traced();
  before_access(box_at(index));
  write_run({offset, 1}, static_cast<const std::byte*>(value), action, access);
  after_write(box_at(index));
  record(access, kind_of(action), {offset, offset + 1}, 1);
  if (action != Action::put || session_.diversion() != nullptr || session_.recorder.may_want(trace::Kind::put, handle_))
    return;
  // The block is marked as dirty until the next release, which closes the window.
  const Geometry::Piece piece = piece_at(offset);
  if (!is_whole_ && !is_at_home(geometry().home_of(piece.block))) return;
  has_write_window_.join();
  writable = {piece.begin, piece.end - piece.begin};
}

/// Sorts the elements by whether they are at home before it acts on any, since a branch on that cannot be predicted.
void ArrayClient::scatter_strip(const std::size_t* indices, const std::byte* values, std::size_t count, Action action,
                                TracedAccess& access) {
  struct Target {
    std::uint64_t offset, block;
    const std::byte* value;
    int home;
  };
  std::array<Target, strip_length> targets;  // those at home from the front, and the others from the back
  std::size_t here = 0;
  const Geometry& cut = geometry();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t offset = offset_of(indices + i * dimensions), block = cut.piece_at(offset).block;
    const int home = cut.home_of(block);
    const std::size_t stays = is_at_home(home) ? 1 : 0, from_back = count - 1 - (i - here);
    targets[from_back - stays * (from_back - here)] = {offset, block, values + i * type.size, home};
    here += stays;
  }

  ElementBatch batch(type);
  for (const Target& target : std::span(targets).first(here)) {
    batch.add(action, element(target.offset), target.value);
    mark_dirty({target.block, 1});
  }
  for (std::size_t i = count; i-- > here;) {
    const Target& target = targets[i];
    access.reaches(target.home);
    write_later(target.home, {target.offset, 1}, target.value, action);
  }
  batch.flush();
}

void ArrayClient::scatter(const std::size_t* indices, std::size_t index_count, const void* source, std::size_t count,
                          Action action) {
  const Hull hull = checked_hull(indices, index_count, count);
  check_write(action);
  TracedAccess access = traced();
  const auto* values = static_cast<const std::byte*>(source);
  before_access({.end = shape});
  if (session_.diversion() != nullptr) {
    for (std::size_t i = 0; i < count; ++i)
      write_run({offset_of(indices + i * dimensions), 1}, values + i * type.size, action, access);
  } else if (is_whole_) {
    ElementBatch batch(type);
    for (std::size_t i = 0; i < count; ++i)
      batch.add(action, element(offset_of(indices + i * dimensions)), values + i * type.size);
    batch.flush();
  } else {
    for (std::size_t i = 0; i < count; i += strip_length)
      scatter_strip(indices + i * dimensions, values + i * type.size, std::min(strip_length, count - i), action,
                    access);
  }
  after_write({.end = shape});
  record(access, trace::Kind::scatter, hull, count);
}

std::uint64_t ArrayClient::shared_atomic(const message::Atomic& request, std::uint64_t block, TracedAccess& access) {
  if (!is_at_home(request.home)) {
    access.reaches(request.home);
    access.waits();
    return remote_atomic(request, block);
  }
  const std::uint64_t old = carry_out(request, type, element(request.offset));
  if (is_whole_) return old;
  mark_dirty({block, 1});
  if (Diversion* diversion = session_.diversion()) diversion->bypassed = true;
  return old;
}

/// An atomic comes after the diverted writes to its element. If those replace it, the atomic is held back with them.
std::uint64_t ArrayClient::diverted_atomic(const message::Atomic& request, std::uint64_t block, TracedAccess& access) {
  using Effect = Diversion::Effect;
  Diversion& diversion = *session_.diversion();
  const Effect effect = diversion.effect_on(descriptor_.id, request.offset);
  if (effect == Effect::other || (effect == Effect::add && request.compare)) {
    misuse(fmt::format(
        "{} has accumulated into this element, which takes effect when it commits, so an atomic cannot come after "
        "that; use atomics alone, or accumulates alone",
        diversion.name));
  }
  alignas(8) std::array<std::byte, 8> value{};
  if (effect != Effect::replace) store_word(value.data(), shared_atomic(request, block, access), value.size());
  diversion.overlay(descriptor_.id, {request.offset, 1}, value.data());
  if (effect != Effect::replace) return word_of(value.data(), type.size);
  check_write(Action::put);
  const std::uint64_t old = carry_out(request, type, value.data());
  write_later(request.home, {request.offset, 1}, value.data(), Action::put);
  return old;
}

std::uint64_t ArrayClient::atomic(const Coordinates& index, std::uint64_t operand,
                                  std::optional<std::uint64_t> expected) {
  const std::uint64_t offset = checked_offset(index.data());
  TracedAccess access = traced();
  const std::uint64_t block = is_whole_ ? 0 : geometry().piece_at(offset).block;
  const int home = is_whole_ ? session_.self().domain : geometry().home_of(block);
  const message::Atomic request{descriptor_.id, offset, operand, expected.value_or(0), home, expected.has_value()};
  before_access(box_at(index));
  const std::uint64_t old =
      is_shadowed() ? diverted_atomic(request, block, access) : shared_atomic(request, block, access);
  after_write(box_at(index));
  record(access, trace::Kind::atomic, {offset, offset + 1}, 1);
  return old;
}

void ArrayClient::fetch_add(const Coordinates& index, const void* value, void* old) {
  store_word(old, atomic(index, word_of(value, type.size), std::nullopt), type.size);
}

bool ArrayClient::compare_exchange(const Coordinates& index, void* expected, const void* desired) {
  const std::uint64_t wanted = word_of(expected, type.size);
  const std::uint64_t old = atomic(index, word_of(desired, type.size), wanted);
  store_word(expected, old, type.size);
  return old == wanted;
}

}  // namespace plenum::dsm
