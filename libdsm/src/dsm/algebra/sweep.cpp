#include "dsm/algebra/sweep.hpp"

namespace plenum::dsm::algebra {
namespace {

bool are_in_place(const Sweep::Needs& needs) {
  return std::ranges::all_of(
      needs, [](const Sweep::Need& need) { return need.operand == nullptr || need.operand->is_in_place(need.part); });
}

}  // namespace

Sweep::Step::Step(Sweep& sweep, const Bounds& box, const Needs& needs) : piece(box) {
  for (std::size_t i = 0; i < needs.size(); ++i) {
    if (needs[i].operand == nullptr) continue;
    inputs[i].emplace(*needs[i].operand, needs[i].part, sweep.rooms_, sweep.fetch_);
    bytes += volume(needs[i].part) * needs[i].operand->type().size;
  }
}

void Sweep::perform(Step& step) const {
  Sources sources{};
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (step.inputs[i]) sources[i] = step.inputs[i]->values();
  }
  work_(step.piece, sources);
}

void Sweep::perform_oldest() {
  perform(waiting_.front());
  bytes_ -= waiting_.front().bytes;
  waiting_.pop_front();
}

void Sweep::add(const Bounds& piece, const Needs& needs) {
  // More would leave the processor's cache before it is used.
  constexpr std::size_t most_bytes = 2 * piece_bytes, most_steps = 256;
  if (fetch_ == Fetch::cached || are_in_place(needs)) {
    Step step(*this, piece, needs);
    return perform(step);
  }
  bytes_ += waiting_.emplace_back(*this, piece, needs).bytes;
  while (bytes_ > most_bytes || waiting_.size() > most_steps) perform_oldest();
}

void Sweep::add_aligned(const Operand& output, const Bounds& part, const Needs& needs) {
  const std::size_t most = piece_bytes / output.type().size;
  if (volume(part) <= most || (output.is_in_place(part) && are_in_place(needs))) return add(part, needs);
  cut_into_pieces(part, most, [&](const Bounds& piece) {
    Needs of_piece = needs;
    for (Need& need : of_piece) need.part = translated(piece, part.begin, need.part.begin);
    add(piece, of_piece);
  });
}

void Sweep::finish() {
  while (!waiting_.empty()) perform_oldest();
}

}  // namespace plenum::dsm::algebra
