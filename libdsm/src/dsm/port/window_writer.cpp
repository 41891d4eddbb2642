#include "dsm/port/window_writer.hpp"

namespace plenum::dsm {
namespace {

/// A message of this size leaves without the receiver's help, and is applied while the next is on its way.
constexpr std::uint64_t window_piece_bytes = message::ReadPiece::piece_bytes;

detail::Type real_part_of(const detail::Type& type) {
  if (type.scalar == detail::Scalar::c32) return detail::type_of<float>();
  return type.scalar == detail::Scalar::c64 ? detail::type_of<double>() : type;
}

bool is_one(const Window::Sum& sum) {
  const auto equals = [&](auto one) { return std::memcmp(sum.scale, &one, sum.type.size) == 0; };
  switch (real_part_of(sum.type).scalar) {
    case detail::Scalar::f32: return equals(std::array<float, 4>{1});
    case detail::Scalar::f64: return equals(std::array<double, 2>{1});
    default: return equals(std::array<std::int64_t, 2>{1});
  }
}

/// Calls visit(offset, values, plane) for parts of at most `most` bytes, which is a multiple of any number's size.
template <class F>
void cut_plane(std::uint64_t offset, const std::byte* values, const Plane& plane, std::uint64_t most, F visit) {
  const std::uint64_t length = std::min(plane.length, most), rows = plane.rows == 1 ? 1 : most / length;
  for (std::uint64_t row = 0; row < plane.rows; row += rows) {
    for (std::uint64_t at = 0; at < plane.length; at += length) {
      visit(offset + row * plane.to_stride + at, values + row * plane.from_stride + at,
            Plane{std::min(rows, plane.rows - row), std::min(length, plane.length - at), plane.to_stride,
                  plane.from_stride});
    }
  }
}

}  // namespace

WindowWriter::WindowWriter(const WindowAccess& access, const Window::Sum* sum) : access_(access), sum_(sum) {
  if (sum == nullptr) return;
  real_ = real_part_of(sum->type);
  scales_ = !is_one(*sum);
}

void WindowWriter::prepare(const std::byte* values, const Plane& plane, std::byte* out) const {
  perform(access_.window.region().type(), Action::put, out, values,
          {plane.rows, plane.length, plane.length, plane.from_stride});
  if (scales_)
    scale(sum_->type, out, plane.rows * plane.length / sum_->type.size, static_cast<const std::byte*>(sum_->scale));
}

void WindowWriter::add_in_place(std::uint64_t offset, const std::byte* values, const Plane& plane) const {
  const Elements& bytes = access_.window.region().elements();
  std::atomic<bool>& lock = access_.session().link().board().misfits_lock;
  if (!scales_) return bytes.add_as(real_, offset, values, plane, lock);
  alignas(64) std::array<std::byte, std::size_t{16} << 10> prepared;
  cut_plane(offset, values, plane, prepared.size(), [&](std::uint64_t to, const std::byte* from, const Plane& part) {
    prepare(from, part, prepared.data());
    bytes.add_as(real_, to, prepared.data(), {part.rows, part.length, part.to_stride, part.length}, lock);
  });
}

void WindowWriter::write(std::uint64_t offset, const std::byte* values, const Plane& plane) {
  if (access_.is_local()) {
    if (sum_ != nullptr) return add_in_place(offset, values, plane);
    return access_.window.region().elements().apply(Action::put, offset, values, plane);
  }
  static_assert(window_piece_bytes <= WriteOp::most_rows);
  cut_plane(offset, values, plane, window_piece_bytes, [&](std::uint64_t to, const std::byte* from, const Plane& part) {
    const WriteOp op{.offset = to,
                     .count = static_cast<std::uint32_t>(part.length),
                     .action = sum_ != nullptr ? Action::sum : Action::put,
                     .rows = static_cast<std::uint16_t>(part.rows),
                     .stride = part.to_stride};
    if (ops_.size() + op.value_bytes(1) > window_piece_bytes) flush();
    prepare(from, part, append_op(ops_, op, 1));
  });
}

void WindowWriter::flush() {
  if (ops_.empty()) return;
  Session& session = access_.session();
  const ObjectId id = access_.window.descriptor().id;
  if (sum_ != nullptr) {
    session.line().send_soon(message::AddAs{id, access_.home, static_cast<std::uint8_t>(real_.size),
                                            real_.scalar >= detail::Scalar::f32, ops_});
  } else {
    session.line().send_soon(message::Write{id, access_.home, ops_});
  }
  session.releases().count_writes(ops_.size());
  ops_.clear();
  session.releases().pace();
}

}  // namespace plenum::dsm
