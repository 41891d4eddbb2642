#include "dsm/rank/objects/array_client.hpp"

#include "dsm/rank/region/writer.hpp"

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

trace::Kind kind_of(Action action) {
  if (action == Action::put) return trace::Kind::put;
  return action == Action::fill ? trace::Kind::fill : trace::Kind::accumulate;
}

}  // namespace

ArrayClient::ArrayClient(const Attachment& attachment)
    : ObjectClient(attachment),
      region_(session_, descriptor_, is_member() ? std::optional(attachment.offset) : std::nullopt, fast) {
  type = descriptor_.spec.type;
  dimensions = descriptor_.spec.dimensions;
  near.extents = shape = descriptor_.spec.shape;
  if (session_.is_exact() && session_.recorder().may_want(trace::Kind::touch, handle_)) {
    watched_ = std::make_shared<WatchedViews>(region_, handle_);
    sieve_ = std::make_shared<Sieve>(session_, handle_, volume({.end = shape}), type.size);
  }
  if (region_.shares() == nullptr) return;
  const Bounds own = ArrayClient::local_box();
  near = {own.begin, extents_of(own), is_member() ? region_.shares()->starts()[group_rank_] : 0};
}

ArrayClient::~ArrayClient() {
  if (!sieve_) return;
  const auto lock = session_.releases().hold_watch();
  sieve_->publish();
}

Range ArrayClient::local_range() const {
  if (!is_member()) return {0, 0};
  if (region_.shares() == nullptr) return {local_box().begin[0], local_box().end[0]};
  const EvenSplit rows(shape[0], descriptor_.group_size());
  return {rows.begin(group_rank_), rows.begin(group_rank_ + 1)};
}

Bounds ArrayClient::local_box() const { return is_member() ? ArrayClient::box_of(group_rank_) : Bounds{.end = {}}; }

Bounds ArrayClient::box_of(int rank) const {
  if (rank < 0 || rank >= descriptor_.group_size())
    misuse(fmt::format("its group has no rank {}, but only 0 to {}", rank, descriptor_.group_size() - 1));
  if (descriptor_.spec.home == Home::tiled) return share_of(descriptor_.spec, rank);
  const EvenSplit rows(shape[0], descriptor_.group_size());
  return {{rows.begin(rank)}, {rows.begin(rank + 1), shape[1], shape[2], shape[3]}};
}

void ArrayClient::refuse_index(const std::size_t* index) const {
  Coordinates point{};
  std::copy_n(index, dimensions, point.begin());
  misuse(
      fmt::format("index {} is out of bounds for shape {}", describe(point, dimensions), describe(shape, dimensions)));
}

Hull ArrayClient::checked_hull(const Bounds& box) const {
  check_open();
  for (std::size_t d = 0; d < dimensions; ++d) {
    if (box.begin[d] > box.end[d] || box.end[d] > shape[d]) [[unlikely]] {
      const bool reversed = static_cast<std::int64_t>(box.begin[d]) > static_cast<std::int64_t>(box.end[d]);
      misuse(fmt::format("the box from {} up to {} {}", describe(box.begin, dimensions), describe(box.end, dimensions),
                         reversed ? "ends before it begins; a Range is {begin, end}, not {begin, count}"
                                  : "is out of bounds for shape " + describe(shape, dimensions)));
    }
  }
  return hull_of(shape, box);
}

Hull ArrayClient::checked_hull(const std::size_t* indices, std::size_t index_count, std::size_t value_count) const {
  check_open();
  if (index_count != value_count) {
    misuse(
        fmt::format("there are {} indices, but the span has {} elements; make them equal", index_count, value_count));
  }
  Hull hull;
  if (dimensions == 1) {  // a loop that the compiler can vectorise
    std::uint64_t last = 0;
    for (std::size_t i = 0; i < index_count; ++i) {
      hull.begin = std::min(hull.begin, indices[i]);
      last = std::max(last, indices[i]);
    }
    if (index_count > 0) hull.end = checked_position(&last) + 1;
  } else {
    for (std::size_t i = 0; i < index_count; ++i) hull.add(checked_position(indices + i * dimensions), 1);
  }
  return hull;
}

void ArrayClient::check_span(const Bounds& box, std::size_t count) const {
  if (count == volume(box)) return;
  misuse(fmt::format("the box has {} elements, but the span has {}; make them equal", volume(box), count));
}

void ArrayClient::check_strided(const Bounds& box, const void* buffer, const Coordinates& strides,
                                bool is_destination) const {
  if (buffer == nullptr && volume(box) > 0) misuse("the strided buffer is null; give it room for the box");
  const Coordinates extents = extents_of(box);
  double reach = 0;
  for (std::size_t d = 0; d < dimensions && volume(box) > 0; ++d)
    reach += static_cast<double>(extents[d] - 1) * static_cast<double>(strides[d]) * static_cast<double>(type.size);
  const bool is_wild = reach >= 0x1p56;
  if (!is_wild && !(is_destination && overlaps_itself(extents, strides))) return;
  misuse(fmt::format("with the strides {}, a buffer for a box of {} {}", describe(strides, dimensions),
                     describe(extents, dimensions),
                     is_wild ? "is larger than any memory; a stride cannot be negative"
                             : "would overlap itself; give each element a place of its own"));
}

void ArrayClient::check_write(Action action) const {
  if (action != Action::put) {
    if (const char* problem = objection(type, action)) misuse(problem);
  }
  if (const char* diversion = session_.detour().name(); diversion != nullptr && session_.detour().has_locked_since())
      [[unlikely]] {
    misuse(fmt::format(
        "{}'s array writes take effect when it commits, so a mutex cannot guard them; use accumulate, an atomic or a "
        "Variable",
        diversion));
  }
}

void ArrayClient::record_elements(trace::Use use, const std::size_t* indices, std::size_t count) const {
  const auto lock = session_.releases().hold_watch();
  sieve_->add(use, count,
              [&](std::size_t i) { return dimensions == 1 ? indices[i] : checked_position(indices + i * dimensions); });
}

void ArrayClient::get(const Coordinates& index, void* out) {
  const std::uint64_t position = checked_position(index.data());
  TracedAccess access = region_.traced();
  if (has_views()) before_access(box_at(index));
  reader_.read_element(index, offset_of(index, position), static_cast<std::byte*>(out),
                       !watched_ && !access.may_want(trace::Kind::get, handle_), access);
  record(access, trace::Kind::get, {position, position + 1}, 1);
}

void ArrayClient::read(const Bounds& box, Hull hull, const Destination& out) {
  TracedAccess access = region_.traced();
  before_access(box);
  reader_.read_box(box, out, access);
  record(access, trace::Kind::get, hull, volume(box));
}

void ArrayClient::get(const Bounds& box, void* out, std::size_t count) {
  const Hull hull = checked_hull(box);
  check_span(box, count);
  read(box, hull, {static_cast<std::byte*>(out), strides_of(extents_of(box))});
}

void ArrayClient::get(const Bounds& box, void* out, const Coordinates& strides) {
  const Hull hull = checked_hull(box);
  check_strided(box, out, strides, true);
  read(box, hull, {static_cast<std::byte*>(out), strides});
}

std::unique_ptr<EarlyGet> ArrayClient::start_get(const Bounds& box, const Destination& out) {
  const Hull hull = checked_hull(box);
  TracedAccess access = region_.traced();
  before_access(box);
  auto get = std::make_unique<EarlyGet>(region_, box, out, access);
  record(access, trace::Kind::get, hull, volume(box));
  return get;
}

void ArrayClient::gather(const std::size_t* indices, std::size_t index_count, void* out, std::size_t count) {
  const Hull hull = checked_hull(indices, index_count, count);
  TracedAccess access = region_.traced();
  before_access({.end = shape});
  reader_.gather(indices, count, static_cast<std::byte*>(out), access);
  record(access, trace::Kind::gather, hull, count);
  if (watched_) record_elements(trace::Use::gather, indices, count);
}

void ArrayClient::prefetch(const Bounds& box) {
  checked_hull(box);
  reader_.prefetch(box);
}

void ArrayClient::put(const Coordinates& index, const void* value, Action action) {
  const std::uint64_t position = checked_position(index.data()), offset = offset_of(index, position);
  check_write(action);
  TracedAccess access = region_.traced();
  if (action == Action::put && !watched_ && !access.may_want(trace::Kind::put, handle_) &&
      region_.open_window(offset, value))
    return;
  if (has_views()) before_access(box_at(index));
  Writer(region_, access).write(Run{offset, 1}, static_cast<const std::byte*>(value), action);
  if (views_.may_have_missed_store() || watched_) after_write(box_at(index));
  record(access, kind_of(action), {position, position + 1}, 1);
}

void ArrayClient::write(const Bounds& box, Hull hull, const Source& values, Action action, const void* alpha) {
  check_write(action);
  TracedAccess access = region_.traced();
  before_access(box);
  if (alpha == nullptr) {
    Writer(region_, access).write(box, values, action);
  } else {
    Writer(region_, access).write_scaled(box, values, action, static_cast<const std::byte*>(alpha));
  }
  after_write(box);
  record(access, kind_of(action), hull, volume(box));
}

void ArrayClient::put(const Bounds& box, const void* values, std::size_t count, Action action, const void* alpha) {
  const Hull hull = checked_hull(box);
  if (action != Action::fill) check_span(box, count);
  write(box, hull, {static_cast<const std::byte*>(values), strides_of(extents_of(box))}, action, alpha);
}

void ArrayClient::put(const Bounds& box, const void* values, const Coordinates& strides, Action action,
                      const void* alpha) {
  const Hull hull = checked_hull(box);
  check_strided(box, values, strides, false);
  write(box, hull, {static_cast<const std::byte*>(values), strides}, action, alpha);
}

void ArrayClient::scatter(const std::size_t* indices, std::size_t index_count, const void* values, std::size_t count,
                          Action action) {
  const Hull hull = checked_hull(indices, index_count, count);
  check_write(action);
  TracedAccess access = region_.traced();
  before_access({.end = shape});
  std::array<std::uint64_t, Writer::longest_scatter> offsets;
  for (std::size_t done = 0; done < count; done += offsets.size()) {
    const std::size_t length = std::min(offsets.size(), count - done);
    for (std::size_t i = 0; i < length && dimensions > 1; ++i)
      offsets[i] = region_.offset_of(indices + (done + i) * dimensions);
    Writer(region_, access)
        .scatter(dimensions > 1 ? offsets.data() : indices + done,
                 static_cast<const std::byte*>(values) + done * type.size, length, action);
  }
  after_write({.end = shape});
  record(access, trace::Kind::scatter, hull, count);
  if (watched_)
    record_elements(action == Action::put ? trace::Use::scatter : trace::Use::scatter_accumulate, indices, count);
}

/// An atomic comes after the diverted writes to its element. If those replace it, the atomic is held back with them.
std::uint64_t ArrayClient::diverted_atomic(std::uint64_t offset, const AtomicOp& op, TracedAccess& access) {
  const Effect effect = region_.effect_on(offset);
  if (effect == Effect::other || (effect == Effect::add && op.compares)) {
    misuse(
        "an accumulate into this element is being held back until it commits, so an atomic cannot come after it; use "
        "atomics alone, or accumulates alone");
  }
  alignas(8) std::array<std::byte, 8> value{};
  if (effect != Effect::replace) {
    store_word(value.data(), region_.atomic(offset, op, access), value.size());
    region_.overlay({offset, 1}, value.data());
    return word_of(value.data(), type.size);
  }
  check_write(Action::put);
  const std::scoped_lock one_at_a_time(held_atomics_);
  region_.overlay({offset, 1}, value.data());
  const std::uint64_t old = perform(type, op, value.data());
  // An add stays one, so that it does not undo an accumulate that another thread makes meanwhile.
  if (!op.compares) store_word(value.data(), op.operand, value.size());
  if (!op.compares || old == op.expected)
    Writer(region_, access).write(Run{offset, 1}, value.data(), op.compares ? Action::put : Action::sum);
  return old;
}

std::uint64_t ArrayClient::atomic(const Coordinates& index, const AtomicOp& op) {
  const std::uint64_t position = checked_position(index.data()), offset = offset_of(index, position);
  TracedAccess access = region_.traced();
  if (has_views()) before_access(box_at(index), true);
  if (const std::uint64_t fences = session_.traced_fences; fences != 0 && fences != traced_fences_) {
    session_.trace_release(trace::Tie::atomic, descriptor_.id);
    traced_fences_ = fences;
  }
  const std::uint64_t old =
      region_.is_shadowed() ? diverted_atomic(offset, op, access) : region_.atomic(offset, op, access);
  if (views_.may_have_missed_store() || watched_) after_write(box_at(index), true);
  record(access, trace::Kind::atomic, {position, position + 1}, 1);
  return old;
}

void ArrayClient::fetch_add(const Coordinates& index, const void* value, void* old) {
  store_word(old, atomic(index, {word_of(value, type.size), 0, false}), type.size);
}

bool ArrayClient::compare_exchange(const Coordinates& index, void* expected, const void* desired) {
  const std::uint64_t wanted = word_of(expected, type.size);
  const std::uint64_t old = atomic(index, {word_of(desired, type.size), wanted, true});
  store_word(expected, old, type.size);
  return old == wanted;
}

std::unique_ptr<detail::OpenView> ArrayClient::view(const Bounds& box, detail::ViewMode mode) {
  const Hull hull = checked_hull(box);
  const bool writes = mode != detail::ViewMode::read;
  if (writes) check_write(Action::put);
  TracedAccess access = region_.traced();
  const auto lock = session_.releases().hold_watch();
  if (watched_) watched_->before_access(box);
  std::unique_ptr<BackedView> view = views_.open(box, writes, shared_from_this(), access);
  const std::array kinds{trace::Kind::read, trace::Kind::write, trace::Kind::update};
  record(access, kinds[static_cast<std::size_t>(mode)], hull, volume(box));
  if (watched_ && volume(box) > 0) return watched_->watch(std::move(view), box, writes);
  return view;
}

}  // namespace plenum::dsm
