#include "dsm/rank/region/writer.hpp"

namespace plenum::dsm {
namespace {

void pack_values(const detail::Type& type, const WriteOp& op, const std::byte* values, std::uint64_t stride,
                 std::byte* out) {
  if (op.rows == 1 || op.action == Action::fill) return copy_element(out, values, op.value_bytes(type.size));
  perform(type, Action::put, out, values, {op.rows, op.count, op.count, stride});
}

}  // namespace

bool Writer::goes_in_place(int home) {
  if (!region_.is_at_home(home)) access_.reaches(home);
  if (!region_.is_at_home(home) || !in_place_) return false;
  if (lock_) lock_.unlock();
  return true;
}

/// Under the latch. Returns the room for the op's values.
std::byte* Writer::enqueue(int home, const WriteOp& op, Hull hull) {
  Region::Spread& spread = *region_.spread_;
  region_.session().releases().enlist(region_.unpublished_);
  region_.note_unsettled(hull);
  spread.queued_bytes += op.head_bytes() + op.value_bytes(region_.type().size);
  return append_op(spread.queued[home], op, region_.type().size);
}

/// Sends the queues once they are long, and waits if the homes fall behind.
void Writer::pass_on() {
  Session& session = region_.session();
  if (region_.spread_->queued_bytes >= 4 * WriteOp::most_bytes) {
    region_.post_queued();
    lock_.unlock();
    session.line().flush();
  }
  if (!session.releases().must_pace()) return;
  if (lock_) lock_.unlock();
  session.releases().pace();
}

void Writer::divert(Diversion& diversion, int home, const WriteOp& op, const std::byte* values,
                    std::uint64_t values_stride) {
  const detail::Type& type = region_.type();
  region_.written_in_.store(diversion.epoch(), std::memory_order_relaxed);
  region_.forget_hints();
  if (op.rows > 1 && values_stride != op.count) {
    packed_.clear();
    pack_values(type, op, values, values_stride, packed_.grow(op.value_bytes(type.size)));
    values = packed_.data();
  }
  diversion.write(region_.descriptor().id, type, home, op, values);
}

void Writer::write_later(int home, std::uint64_t offset, const Plane& plane, const std::byte* source, Action action) {
  const detail::Type& type = region_.type();
  cut_into_ops(offset, plane, action, source, type.size, [&](const WriteOp& op, const std::byte* values) {
    if (!lock_) lock_.lock();
    if (Diversion* diversion = region_.session().detour().diversion())
      return divert(*diversion, home, op, values, plane.from_stride);
    // The diversion has ended since this call began.
    if (region_.is_whole())
      return region_.elements().apply(action, op.offset, values, {op.rows, op.count, op.stride, plane.from_stride});
    const Hull hull{op.offset, op.offset + (op.rows - 1) * op.stride + op.count};
    pack_values(type, op, values, plane.from_stride, enqueue(home, op, hull));
    pass_on();
  });
}

void Writer::write(Run run, const std::byte* values, Action action) {
  const int home = region_.home_at(run.offset);
  if (!goes_in_place(home)) return write_later(home, run.offset, {1, run.count}, values, action);
  region_.elements().apply(action, run.offset, values, {1, run.count});
  region_.mark_dirty(run);
}

void Writer::write(const Bounds& box, const Source& source, Action action) {
  const std::size_t step = action == Action::fill ? 0 : region_.type().size;
  region_.for_each_part(box, [&](const Bounds& part, const Slab& slab, int home) {
    const Source values = step == 0 ? Source{source.data, slab.strides} : source.moved(box.begin, part.begin, step);
    const bool in_place = goes_in_place(home);
    for_each_plane(slab.extents, slab.strides, values.strides,
                   [&](std::uint64_t to, std::uint64_t from, const Plane& plane) {
                     if (in_place)
                       return region_.elements().apply(action, slab.offset + to, values.data + from * step, plane);
                     write_later(home, slab.offset + to, plane, values.data + from * step, action);
                   });
    if (in_place) region_.mark_dirty(part, slab);
  });
}

void Writer::write_scaled(const Bounds& box, const Source& values, Action action, const std::byte* factor) {
  const detail::Type& type = region_.type();
  alignas(64) std::array<std::byte, std::size_t{16} << 10> scaled;
  cut_into_pieces(box, scaled.size() / type.size, [&](const Bounds& piece) {
    const Coordinates extents = extents_of(piece), strides = strides_of(extents);
    copy_box(type, extents, {scaled.data(), strides}, values.moved(box.begin, piece.begin, type.size));
    scale(type, scaled.data(), volume(piece), factor);
    write(piece, {scaled.data(), strides}, action);
  });
}

/// Makes one op for each home, and keeps the order within it.
void Writer::scatter_away(std::span<const Target> targets, Action action) {
  const std::size_t size = region_.type().size;
  std::array<std::uint32_t, longest_scatter> places;  // a home, above a position
  const std::span order = std::span(places).first(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i)
    order[i] = region_.geometry().home_at(targets[i].offset) * longest_scatter + i;
  if (!std::ranges::is_sorted(order)) std::ranges::sort(order);
  for (auto first = order.begin(); first != order.end();) {
    const auto home = static_cast<int>(*first / longest_scatter);
    const auto last = std::lower_bound(first, order.end(), (home + 1) * longest_scatter);
    Hull hull;
    for (auto place = first; place != last; ++place) hull.add(targets[*place % longest_scatter].offset, 1);
    access_.reaches(home);
    if (!lock_) lock_.lock();
    std::byte* room = enqueue(home, {0, static_cast<std::uint32_t>(last - first), action, 1}, hull);
    for (; first != last; ++first, room += sizeof(Target::offset) + size) {
      const Target& target = targets[*first % longest_scatter];
      std::memcpy(room, &target.offset, sizeof target.offset);
      copy_element(room + sizeof target.offset, target.value, size);
    }
    pass_on();
  }
}

/// Sorts the elements by whether they are at home before it acts on any, since a branch on that cannot be predicted.
void Writer::scatter(const std::uint64_t* offsets, const std::byte* values, std::size_t count, Action action) {
  const std::size_t size = region_.type().size;
  if (!in_place_ || size > WriteOp::most_bytes / longest_scatter) {
    for (std::size_t i = 0; i < count; ++i) write(Run{offsets[i], 1}, values + i * size, action);
    return;
  }
  std::array<Target, longest_scatter> here, away;
  std::size_t staying = 0;
  if (region_.is_whole()) {
    for (; staying < count; ++staying) here[staying] = {offsets[staying], values + staying * size};
  } else {
    const Geometry& geometry = region_.geometry();
    const int own = region_.is_member() ? region_.session().self().domain : -1;
    const auto sort_by = [&](auto stays) {
      std::size_t stayed = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const Target target{offsets[i], values + i * size};
        here[stayed] = target;
        away[i - stayed] = target;
        stayed += stays(target.offset) ? 1 : 0;
      }
      return stayed;
    };
    if (const std::optional<Run> run = geometry.run_of(own)) {
      staying = sort_by([run = *run](std::uint64_t offset) { return offset - run.offset < run.count; });
    } else {
      staying = sort_by([&](std::uint64_t offset) { return geometry.home_at(offset) == own; });
    }
  }
  if (staying < count) scatter_away(std::span(away).first(count - staying), action);
  if (lock_) lock_.unlock();
  if (staying == 0) return;
  Scatter::apply(region_.elements(), action, std::span(here).first(staying));
  if (!region_.may_have_readers()) return;
  const std::scoped_lock lock(region_.session().latch());
  region_.session().releases().enlist(region_.unpublished_);
  for (std::size_t i = 0; i < staying; ++i)
    region_.spread_->dirty.add({region_.geometry().piece_at(here[i].offset).block, 1});
}

}  // namespace plenum::dsm
