#include "trace/model/wire.hpp"

namespace plenum::trace {

std::byte* Encoder::extend(std::size_t size) {
  out_.resize(out_.size() + size);
  return out_.data() + out_.size() - size;
}

void Encoder::varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<std::byte>(value | 0x80));
  out_.push_back(static_cast<std::byte>(value));
}

ByteView Decoder::take(std::size_t size) {
  if (size > in_.size()) throw Corrupt("the data ends early");
  const ByteView taken = in_.first(size);
  in_ = in_.subspan(size);
  return taken;
}

std::uint64_t Decoder::varint() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint64_t>(take(1)[0]);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw Corrupt("a number is too long");
}

}  // namespace plenum::trace
