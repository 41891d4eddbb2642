#include "farm/visitors.hpp"

#include <algorithm>

namespace plenum::farm {

void Visitors::vet(int guest, Bytes bytes) {
  require(bytes.size() <= std::size_t{1} << 20, "a command's output has come in too large a piece");
  const auto message = unpacked<ToClerk>(bytes);
  Visitor& visitor = visitors_[guest];
  if (message.kind == ToClerk::Kind::claim)
    return require(message.task < tasks_ && !std::exchange(visitor.has_claim, true), "a claim is out of turn");
  require(visitor.runs, "news has come of a command that is not running");
  if (message.kind == ToClerk::Kind::output) return require(++visitor.untaken <= most_untaken, "output is out of turn");
  require(message.kind == ToClerk::Kind::ended, "a message is not one that a late worker may send");
  visitor.runs = false;
  // These go into the log's columns.
  const Ending& ending = message.ending;
  require(ending.host.size() <= 255 && std::ranges::all_of(ending.host, [](unsigned char c) { return c >= ' '; }) &&
              ending.start >= 0 && ending.start < 1e12 && ending.seconds >= 0 && ending.seconds < 1e12,
          "a command cannot have ended so");
  visitor.is_turned_away = ending.lacked_program() && !ranks_lack_programs_;
}

void Visitors::overhear(Bytes bytes) {
  if (unpacked<ToClerk::Kind>(bytes) == ToClerk::Kind::ended)
    ranks_lack_programs_ |= unpacked<ToClerk>(bytes).ending.lacked_program();
}

void Visitors::note(int worker, Bytes bytes) {
  const auto kind = unpacked<ToWorker::Kind>(bytes);
  if (kind == ToWorker::Kind::ready) tasks_ = unpacked<ToWorker>(bytes).number;
  const auto entry = visitors_.find(worker);
  if (entry == visitors_.end()) return;
  Visitor& visitor = entry->second;
  if (kind == ToWorker::Kind::run) visitor.runs = true;
  if (kind == ToWorker::Kind::taken) --visitor.untaken;
  if (kind == ToWorker::Kind::done) visitor.has_claim = false;
}

Visitors::Visitor Visitors::forget(int guest) {
  const auto entry = visitors_.extract(guest);
  return entry ? entry.mapped() : Visitor{};
}

}  // namespace plenum::farm
