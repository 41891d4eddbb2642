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
  shape = descriptor_.spec.shape;
}

Range ArrayClient::local_range() const {
  if (!is_member()) return {0, 0};
  const EvenSplit shares(shape[0], descriptor_.group_size());
  return {shares.begin(group_rank_), shares.begin(group_rank_ + 1)};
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
    if (index_count > 0) hull.end = checked_offset(&last) + 1;
  } else {
    for (std::size_t i = 0; i < index_count; ++i) hull.add(checked_offset(indices + i * dimensions), 1);
  }
  return hull;
}

void ArrayClient::check_span(const Bounds& box, std::size_t count) const {
  if (count == volume(box)) return;
  misuse(fmt::format("the box has {} elements, but the span has {}; make them equal", volume(box), count));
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

void ArrayClient::get(const Coordinates& index, void* out) {
  const std::uint64_t offset = checked_offset(index.data());
  TracedAccess access = region_.traced();
  if (!views_.empty()) views_.before_access(box_at(index));
  reader_.read_element(index, offset, static_cast<std::byte*>(out), !access.may_want(trace::Kind::get, handle_),
                       access);
  record(access, trace::Kind::get, {offset, offset + 1}, 1);
}

void ArrayClient::get(const Bounds& box, void* out, std::size_t count) {
  const Hull hull = checked_hull(box);
  check_span(box, count);
  TracedAccess access = region_.traced();
  views_.before_access(box);
  reader_.read_box(box, static_cast<std::byte*>(out), access);
  record(access, trace::Kind::get, hull, count);
}

void ArrayClient::gather(const std::size_t* indices, std::size_t index_count, void* out, std::size_t count) {
  const Hull hull = checked_hull(indices, index_count, count);
  TracedAccess access = region_.traced();
  views_.before_access({.end = shape});
  reader_.gather(indices, count, hull, static_cast<std::byte*>(out), access);
  record(access, trace::Kind::gather, hull, count);
}

void ArrayClient::prefetch(const Bounds& box) {
  checked_hull(box);
  reader_.prefetch(box);
}

void ArrayClient::put(const Coordinates& index, const void* value, Action action) {
  const std::uint64_t offset = checked_offset(index.data());
  check_write(action);
  TracedAccess access = region_.traced();
  if (action == Action::put && !access.may_want(trace::Kind::put, handle_) && region_.open_window(offset, value))
    return;
  if (!views_.empty()) views_.before_access(box_at(index));
  Writer(region_, access).write({offset, 1}, static_cast<const std::byte*>(value), action);
  if (!views_.empty()) views_.after_write(box_at(index));
  record(access, kind_of(action), {offset, offset + 1}, 1);
}

void ArrayClient::put(const Bounds& box, const void* source, std::size_t count, Action action) {
  const Hull hull = checked_hull(box);
  if (action != Action::fill) check_span(box, count);
  check_write(action);
  TracedAccess access = region_.traced();
  views_.before_access(box);
  {
    Writer writer(region_, access);
    const auto* values = static_cast<const std::byte*>(source);
    for_each_run(shape, box, [&](std::uint64_t offset, std::uint64_t length) {
      writer.write({offset, length}, values, action);
      if (action != Action::fill) values += length * type.size;
    });
  }
  views_.after_write(box);
  record(access, kind_of(action), hull, volume(box));
}

void ArrayClient::scatter(const std::size_t* indices, std::size_t index_count, const void* values, std::size_t count,
                          Action action) {
  const Hull hull = checked_hull(indices, index_count, count);
  check_write(action);
  TracedAccess access = region_.traced();
  views_.before_access({.end = shape});
  std::array<std::uint64_t, Writer::longest_scatter> offsets;
  for (std::size_t done = 0; done < count; done += offsets.size()) {
    const std::size_t length = std::min(offsets.size(), count - done);
    for (std::size_t i = 0; i < length && dimensions > 1; ++i)
      offsets[i] = offset_of(descriptor_.spec, indices + (done + i) * dimensions);
    Writer(region_, access)
        .scatter(dimensions > 1 ? offsets.data() : indices + done,
                 static_cast<const std::byte*>(values) + done * type.size, length, action);
  }
  views_.after_write({.end = shape});
  record(access, trace::Kind::scatter, hull, count);
}

/// An atomic comes after the diverted writes to its element. If those replace it, the atomic is held back with them.
std::uint64_t ArrayClient::diverted_atomic(std::uint64_t offset, std::uint64_t operand,
                                           std::optional<std::uint64_t> expected, TracedAccess& access) {
  using Effect = Diversion::Effect;
  const Effect effect = region_.effect_on(offset);
  if (effect == Effect::other || (effect == Effect::add && expected)) {
    misuse(
        "an accumulate into this element is being held back until it commits, so an atomic cannot come after it; use "
        "atomics alone, or accumulates alone");
  }
  alignas(8) std::array<std::byte, 8> value{};
  if (effect != Effect::replace) {
    store_word(value.data(), region_.atomic(offset, operand, expected, access), value.size());
    region_.overlay({offset, 1}, value.data());
    return word_of(value.data(), type.size);
  }
  check_write(Action::put);
  const std::scoped_lock one_at_a_time(held_atomics_);
  region_.overlay({offset, 1}, value.data());
  const std::uint64_t old =
      carry_out({0, offset, operand, expected.value_or(0), 0, expected.has_value()}, type, value.data());
  // An add stays one, so that it does not undo an accumulate that another thread makes meanwhile.
  if (!expected) store_word(value.data(), operand, value.size());
  if (!expected || old == *expected)
    Writer(region_, access).write({offset, 1}, value.data(), expected ? Action::put : Action::sum);
  return old;
}

std::uint64_t ArrayClient::atomic(const Coordinates& index, std::uint64_t operand,
                                  std::optional<std::uint64_t> expected) {
  const std::uint64_t offset = checked_offset(index.data());
  TracedAccess access = region_.traced();
  if (!views_.empty()) views_.before_access(box_at(index), true);
  const std::uint64_t old = region_.is_shadowed() ? diverted_atomic(offset, operand, expected, access)
                                                  : region_.atomic(offset, operand, expected, access);
  if (!views_.empty()) views_.after_write(box_at(index), true);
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

std::unique_ptr<detail::OpenView> ArrayClient::view(const Bounds& box, detail::ViewMode mode) {
  const Hull hull = checked_hull(box);
  const bool writes = mode != detail::ViewMode::read;
  if (writes) check_write(Action::put);
  TracedAccess access = region_.traced();
  std::unique_ptr<detail::OpenView> view = views_.open(box, writes, shared_from_this(), access);
  const std::array kinds{trace::Kind::read, trace::Kind::write, trace::Kind::update};
  record(access, kinds[static_cast<std::size_t>(mode)], hull, volume(box));
  return view;
}

}  // namespace plenum::dsm
