#include "sched/protocol/wire.hpp"

#include "dsm/base/pages.hpp"
#include "dsm/base/wire.hpp"

#include <fmt/format.h>

#include <array>

namespace plenum::sched {
namespace {

/// No message has this position.
constexpr std::byte piece_mark{0xff};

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

void write_piece(dsm::Buffer& out, std::uint64_t total, dsm::Bytes piece) {
  dsm::pack(out, piece_mark);
  dsm::pack(out, total);
  out.append(piece);
}

bool is_piece(dsm::Bytes message) { return !message.empty() && message.front() == piece_mark; }

void send_in_pieces(dsm::Buffer& message, dsm::Bytes tail, std::size_t piece_bytes,
                    detail::FunctionRef<void(dsm::Bytes)> send) {
  const std::size_t total = message.size() + tail.size();
  if (total <= piece_bytes) {
    message.append(tail);
    return send(message);
  }
  dsm::Buffer frame;
  for (const dsm::Bytes part : {dsm::Bytes(message), tail}) {
    dsm::consume(part, piece_bytes, [&](dsm::Bytes piece) {
      frame.clear();
      write_piece(frame, total, piece);
      send(frame);
    });
  }
}

std::optional<dsm::Buffer> Assembly::add(dsm::Bytes piece) {
  std::uint64_t total = 0;
  piece = piece.subspan(1);
  dsm::unpack(piece, total);
  message_.append(piece);
  if (message_.size() < total) return std::nullopt;
  return std::exchange(message_, {});
}

std::string describe_call(const Spec& spec) {
  constexpr std::array names{"for_each", "map", "reduce", "explore"};
  return fmt::format("{} with {} {}", names.at(static_cast<std::size_t>(spec.kind)), spec.tasks,
                     spec.kind == RunKind::explore ? "roots" : "tasks");
}

}  // namespace plenum::sched
