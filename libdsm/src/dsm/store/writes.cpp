#include "dsm/store/writes.hpp"

namespace plenum::dsm::store {
namespace {

constexpr std::size_t longest_body = std::size_t{1} << 20;

/// In elements.
std::uint64_t zone_length(std::size_t element_bytes) {
  return divide_up(std::uint64_t{16} << 20, std::uint64_t{element_bytes});
}

/// Joins neighbouring runs, and cuts frames.
class Packer {
 public:
  Packer(std::size_t element_bytes, detail::FunctionRef<void(std::uint64_t, Bytes)> emit)
      : element_bytes_(element_bytes), zone_length_(zone_length(element_bytes)), emit_(emit) {}

  void add(const WriteOp& run, const std::byte* values) {
    for (std::uint64_t at = run.offset, end = at + run.count; at < end;) {
      const std::uint64_t zone = at / zone_length_, count = std::min(end, (zone + 1) * zone_length_) - at;
      if (zone != zone_ || body_.size() + values_.size() >= longest_body) end_frame();
      if (run.action != action_ || at != end_) end_run();
      values_.append({values + (at - run.offset) * element_bytes_, count * element_bytes_});
      zone_ = zone;
      action_ = run.action;
      end_ = at += count;
    }
  }

  void end_frame() {
    end_run();
    if (!body_.empty()) emit_(zone_, body_);
    body_.clear();
  }

 private:
  void end_run() {
    if (values_.empty()) return;
    const std::uint64_t count = values_.size() / element_bytes_;
    Encoder<Form::compact, Buffer>{body_}(action_, end_ - count - zone_ * zone_length_, count);
    body_.append(values_);
    values_.clear();
  }

  const std::size_t element_bytes_;
  const std::uint64_t zone_length_;
  detail::FunctionRef<void(std::uint64_t, Bytes)> emit_;
  Buffer body_, values_;
  std::uint64_t zone_ = 0, end_ = 0;
  Action action_ = Action::put;
};

}  // namespace

void encode_writes(const Overlay& overlay, std::size_t element_bytes,
                   detail::FunctionRef<void(std::uint64_t, Bytes)> emit) {
  Packer packer(element_bytes, emit);
  overlay.for_each_op([&](const WriteOp& run, const std::byte* values) { packer.add(run, values); });
  packer.end_frame();
}

void decode_writes(const Frame& frame, const detail::Type& type,
                   detail::FunctionRef<void(const WriteOp&, const std::byte*)> visit) {
  const std::uint64_t length = zone_length(type.size);
  for (Decoder<Form::compact> in(frame.body); !in.rest().empty();) {
    std::uint8_t code = 0;
    std::uint64_t place = 0;
    std::uint32_t count = 0;
    in(code, place, count);
    const auto action = static_cast<Action>(code);
    require(
        action <= Action::put && objection(type, action) == nullptr && count > 0 && lies_within(place, count, length),
        "a write makes no sense");
    visit({frame.number * length + place, count, action}, in.take(count * type.size).data());
  }
}

}  // namespace plenum::dsm::store
