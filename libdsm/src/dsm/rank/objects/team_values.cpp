// The collective calls that carry values.

#include "dsm/rank/objects/butterfly.hpp"
#include "dsm/rank/objects/team.hpp"

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

constexpr std::uint64_t signature_of(std::string_view name, const detail::Type& type, std::uint64_t argument,
                                     std::uint64_t count = 0) {
  std::uint64_t signature = detail::hash(name);
  for (const std::uint64_t part : {type.size, type.name, static_cast<std::uint64_t>(type.scalar), argument, count}) {
    signature = (signature ^ part) * 0x9e3779b97f4a7c15;
  }
  return signature;
}

const char* name_of(Op op) {
  constexpr std::array names{"sum", "min", "max", "bit_and", "bit_or", "bit_xor", "?"};
  return names[std::min(static_cast<std::size_t>(op), names.size() - 1)];
}

const char* objection_to(const detail::Type& type, Op op) {
  return op >= Op::sum && op <= Op::bit_xor ? objection(type, static_cast<Action>(op)) : "there is no such operation";
}

void fold(const Outcome& outcome, const detail::Type& type, Op op, std::byte* result, std::size_t count) {
  for (const Outcome::Value& part : outcome.values)
    perform(type, part.rank == 0 ? Action::put : static_cast<Action>(op), result, part.bytes.data(), count);
}

}  // namespace

void Team::allreduce(const detail::Type& type, void* value, Op op) {
  const auto text = [&] { return fmt::format("allreduce<{}>({})", describe(type), name_of(op)); };
  auto* result = static_cast<std::byte*>(value);
  const Turn turn(*session_);
  const Outcome& outcome =
      synchronise({signature_of("allreduce", type, static_cast<std::uint64_t>(op)), text, {result, type.size}});
  if (const char* problem = objection_to(type, op)) misuse(fmt::format("{}: {}", text(), problem));
  fold(outcome, type, op, result, 1);
}

void Team::check_root(const Call& call, int root) const {
  if (root < 0 || root >= size()) misuse(fmt::format("{}: the root must be from 0 to {}", call.text(), size() - 1));
}

std::vector<std::byte> Team::broadcast(const detail::Type& type, Bytes value, int root) {
  const auto text = [&] { return fmt::format("broadcast<{}>(root {})", describe(type), root); };
  const Call call{signature_of("broadcast", type, root), text, value};
  const Turn turn(*session_);
  const Outcome& outcome = synchronise(call);
  check_root(call, root);
  if (outcome.values.empty()) return {};
  return {outcome.values.front().bytes.begin(), outcome.values.front().bytes.end()};
}

std::vector<Buffer> Team::allgather(const std::string& text, Bytes value) {
  const Turn turn(*session_);
  std::vector<Buffer> values(size());
  for (const Outcome::Value& part : synchronise({detail::hash(text), [&] { return text; }, value}).values)
    values[part.rank].assign(part.bytes);
  return values;
}

/// Whether values of this size had better go with a meeting, which shows them to all, when `senders` members have some.
bool Team::fits_meeting(std::size_t bytes, int senders) const {
  constexpr std::size_t most_between_domains = 4096;
  return bytes <= sizeof(MeetingSlot::value) || size() == 1 ||
         (stretches_.size() > 1 && senders <= Butterfly::radix && bytes * senders <= most_between_domains);
}

void Team::run_butterfly(const Call& call, const detail::Type& type, Action action, int source,
                         std::span<std::byte> values) {
  check_collective(call);
  if (!trays_) {
    synchronise(call);  // so that members who disagree are told of this call
    trays_ = create_trays();
  }
  const TracedState waiting(session_->recorder(), trace::State::barrier);
  const auto next = [&] { meet(call); };
  Butterfly butterfly({*trays_, rank_, size(), source, meetings_, next}, type, action);
  for (std::size_t done = 0; done < values.size(); done += Trays::chunk_bytes)
    butterfly.run(values.subspan(done, std::min(Trays::chunk_bytes, values.size() - done)));
  session_->recorder().since(waiting.started.time_ns, trace::Kind::barrier, handle_);
}

void Team::allreduce(const detail::Type& type, void* first, std::size_t count, Op op) {
  const auto text = [&] { return fmt::format("allreduce<{}>({} elements, {})", describe(type), count, name_of(op)); };
  const std::span values(static_cast<std::byte*>(first), count * type.size);
  Call call{signature_of("allreduce span", type, static_cast<std::uint64_t>(op), count), text};
  const char* problem = objection_to(type, op);
  const Turn turn(*session_);
  if (problem == nullptr && !fits_meeting(values.size(), size()))
    return run_butterfly(call, type, static_cast<Action>(op), Butterfly::everyone, values);
  if (problem == nullptr && size() > 1) call.value = values;
  const Outcome& outcome = synchronise(call);
  if (problem != nullptr) misuse(fmt::format("{}: {}", text(), problem));
  fold(outcome, type, op, values.data(), count);
}

void Team::broadcast(const detail::Type& type, void* first, std::size_t count, int root) {
  const auto text = [&] { return fmt::format("broadcast<{}>({} elements, root {})", describe(type), count, root); };
  const std::span values(static_cast<std::byte*>(first), count * type.size);
  Call call{signature_of("broadcast span", type, root, count), text};
  const Turn turn(*session_);
  if (root >= 0 && root < size() && !fits_meeting(values.size(), 1))
    return run_butterfly(call, {.size = 1}, Action::put, root, values);
  if (root == rank_ && size() > 1) call.value = values;
  const Outcome& outcome = synchronise(call);
  check_root(call, root);
  if (!outcome.values.empty() && root != rank_) std::ranges::copy(outcome.values.front().bytes, values.begin());
}

}  // namespace plenum::dsm
