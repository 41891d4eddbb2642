#include "sched/protocol/wire.hpp"

#include "dsm/base/wire.hpp"

namespace plenum::sched {
namespace {

template <class Variant>
void write_variant(dsm::Buffer& out, const Variant& message) {
  dsm::pack(out, static_cast<std::uint8_t>(message.index()));
  std::visit([&out](const auto& body) { dsm::pack(out, body); }, message);
}

template <class Variant, std::size_t Index = 0>
Variant read_alternative(dsm::Bytes& in, std::size_t index) {
  if constexpr (Index + 1 < std::variant_size_v<Variant>) {
    if (index != Index) return read_alternative<Variant, Index + 1>(in, index);
  }
  Variant message(std::in_place_index<Index>);
  dsm::unpack(in, std::get<Index>(message));
  return message;
}

template <class Variant>
Variant read_variant(dsm::Bytes& in) {
  std::uint8_t index = 0;
  dsm::unpack(in, index);
  return read_alternative<Variant>(in, index);
}

}  // namespace

void write(dsm::Buffer& out, const ToBroker& message) { write_variant(out, message); }
void write(dsm::Buffer& out, const ToWorker& message) { write_variant(out, message); }

void write_outcome(dsm::Buffer& out, const Outcome& outcome) {
  dsm::pack(out, static_cast<std::uint8_t>(ToWorker(std::in_place_type<Outcome>).index()));
  dsm::pack(out, outcome);
}

ToBroker read_to_broker(dsm::Bytes& in) { return read_variant<ToBroker>(in); }
ToWorker read_to_worker(dsm::Bytes& in) { return read_variant<ToWorker>(in); }

}  // namespace plenum::sched
