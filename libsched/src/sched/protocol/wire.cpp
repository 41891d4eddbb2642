#include "sched/protocol/wire.hpp"

#include "base/pages.hpp"
#include "base/wire_variant.hpp"

#include <fmt/format.h>

#include <array>

namespace plenum::sched {
namespace {

/// No message has this position.
constexpr std::byte piece_mark{0xff};

}  // namespace

void write(base::Buffer& out, const ToBroker& message) { base::pack_variant(out, message); }
void write(base::Buffer& out, const ToWorker& message) { base::pack_variant(out, message); }

void write_outcome(base::Buffer& out, const Outcome& outcome) {
  base::pack(out, static_cast<std::uint8_t>(ToWorker(std::in_place_type<Outcome>).index()));
  base::pack(out, outcome);
}

ToBroker read_to_broker(base::Bytes& in) { return base::unpack_variant<ToBroker>(in); }
ToWorker read_to_worker(base::Bytes& in) { return base::unpack_variant<ToWorker>(in); }

void write_piece(base::Buffer& out, std::uint64_t total, base::Bytes piece) {
  base::pack(out, piece_mark);
  base::pack(out, total);
  out.append(piece);
}

bool is_piece(base::Bytes message) { return !message.empty() && message.front() == piece_mark; }

void send_in_pieces(base::Buffer& message, base::Bytes tail, std::size_t piece_bytes,
                    detail::FunctionRef<void(base::Bytes)> send) {
  const std::size_t total = message.size() + tail.size();
  if (total <= piece_bytes) {
    message.append(tail);
    return send(message);
  }
  base::Buffer frame;
  for (const base::Bytes part : {base::Bytes(message), tail}) {
    base::consume(part, piece_bytes, [&](base::Bytes piece) {
      frame.clear();
      write_piece(frame, total, piece);
      send(frame);
    });
  }
}

std::optional<base::Buffer> Assembly::add(base::Bytes piece) {
  std::uint64_t total = 0;
  piece = piece.subspan(1);
  base::unpack(piece, total);
  if (message_.empty()) total_ = total;
  message_.append(piece);
  base::require(total == total_ && message_.size() <= total && !is_piece(message_),
                "a message's pieces do not fit together");
  if (message_.size() < total) return std::nullopt;
  return std::exchange(message_, {});
}

void check_results(const std::vector<Subtree>& subtrees, const FailureList& failures) {
  for (const Subtree& tree : subtrees)
    base::require(tree.level < 64 && tree.first < tree.end(), "a subtree is too large");
  for (const auto& failed : failures.stretches) {
    base::require(failed.first < failed.end() && failed.reason < failures.reasons.size(),
                  "a failure lacks its tasks or its reason");
  }
}

std::string describe_call(const Spec& spec) {
  constexpr std::array names{"for_each", "map", "reduce", "explore", "stream"};
  return fmt::format("{} with {} {}", names.at(static_cast<std::size_t>(spec.kind)), spec.tasks,
                     spec.kind == RunKind::explore ? "roots" : "tasks");
}

}  // namespace plenum::sched
