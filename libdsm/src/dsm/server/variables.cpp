#include "dsm/server/variables.hpp"

#include "dsm/array/arithmetic.hpp"

namespace plenum::dsm {

using message::VariableOp;

std::uint64_t Variables::create(const Descriptor& object) {
  Variable variable{Heap::Piece(context_.heap, sizeof(VariableCell)), object.spec.type, object.is_direct()};
  return variables_.emplace(object.id, std::move(variable)).first->second.memory.offset();
}

void Variables::initialise(ObjectId object, Bytes value) {
  Variable& variable = variables_.at(object);
  require(variable.type.size == 0 || value.size() == variable.type.size, "a value does not fit its variable");
  if (variable.direct) {
    variable.cell().word = word_of(value.data(), value.size());
  } else {
    variable.value.assign(value);
  }
}

std::vector<std::byte> Variables::value_of(ObjectId object) const {
  const Variable& variable = variables_.at(object);
  const std::uint64_t word = variable.cell().word;
  const Bytes value =
      variable.direct ? std::as_bytes(std::span(&word, 1)).first(variable.type.size) : Bytes(variable.value);
  return {value.begin(), value.end()};
}

void Variables::free(ObjectId object) {
  if (const Variable* variable = find_in(variables_, object)) {
    for (const Call& call : variable->watchers) end_stall(call);
  }
  variables_.erase(object);
}

void Variables::on(Peer from, const VariableOp& op) {
  Variable* variable = find_in(variables_, op.object);
  if (variable != nullptr) op.check_against(variable->type);
  if (context_.is_local_rank(from)) {
    if (variable != nullptr && !variable->direct && op.writes()) {
      variable->cell().word = 0;
      ++variable->writes_under_way;
    }
    if (op.home != context_.domain) return context_.fence.synchronise(op.home, op, from);
  }
  if (variable == nullptr) return;
  Call& call = variable->calls.emplace_back(Call{from, op, Buffer(op.value)});
  call.op.value = call.value;
  serve(*variable);
}

void Variables::serve(Variable& variable) {
  while (variable.awaited_acks == 0 && !variable.calls.empty()) {
    Call& call = variable.calls.front();
    if (call.op.kind == VariableOp::watch || call.op.kind == VariableOp::stall) {
      if (call.op.kind == VariableOp::stall) stalls_.emplace(call.stall = ++epoch_, &call);
      variable.watchers.splice(variable.watchers.end(), variable.calls, variable.calls.begin());
      answer_watchers(variable);
      continue;
    }
    const bool changes =
        call.op.writes() && (call.op.kind != VariableOp::replace || call.op.version == variable.version);
    if (changes && !variable.sharers.empty()) {
      variable.sharers.erase(call.from.domain);
      variable.awaited_acks = variable.sharers.size();
      for (const int domain : std::exchange(variable.sharers, {})) {
        context_.fence.synchronise(domain, message::VariableInvalidate{call.op.object});
      }
      continue;
    }
    if (variable.direct) {
      carry_out_direct(variable, call);
    } else {
      carry_out(variable, call);
    }
    if (call.op.writes()) answer_watchers(variable);
    variable.calls.pop_front();
  }
}

void Variables::carry_out(Variable& variable, const Call& call) {
  const VariableOp& op = call.op;
  if (op.kind == VariableOp::add) {
    const std::uint64_t old =
        atomic_add(variable.type, variable.value.data(), word_of(op.value.data(), op.value.size()));
    reply(call, ++variable.version, std::as_bytes(std::span(&old, 1)));
  } else if (op.kind == VariableOp::store || (op.kind == VariableOp::replace && op.version == variable.version)) {
    variable.value.assign(op.value);
    reply(call, ++variable.version, {}, true);
  } else {
    if (op.member && !op.writes()) variable.sharers.insert(call.from.domain);
    reply(call, variable.version, variable.value);
  }
}

/// A direct variable's version is its value.
void Variables::carry_out_direct(Variable& variable, const Call& call) {
  std::atomic<std::uint64_t>& word = variable.cell().word;
  const std::uint64_t operand = call.op.writes() ? word_of(call.op.value.data(), call.op.value.size()) : 0;
  std::uint64_t seen = call.op.version;
  bool replaced = false;
  switch (call.op.kind) {
    case VariableOp::store: word = operand; break;
    case VariableOp::add: seen = atomic_add_to_word(variable.type, word, operand); break;
    case VariableOp::replace: replaced = word.compare_exchange_strong(seen, operand); break;
    default: seen = word.load();
  }
  if (call.op.writes() && variable.cell().sleepers > 0) context_.post.wake_ranks = true;
  reply(call, seen, std::as_bytes(std::span(&seen, 1)), replaced);
}

void Variables::answer_watchers(Variable& variable) {
  if (variable.watchers.empty()) return;
  if (variable.direct) variable.cell().watched = true;
  const std::uint64_t version = variable.direct ? variable.cell().word.load() : variable.version;
  variable.watchers.remove_if([&](const Call& call) {
    if (call.op.version == version) return false;
    if (variable.direct) {
      reply(call, version, std::as_bytes(std::span(&version, 1)));
    } else {
      carry_out(variable, call);
    }
    end_stall(call);
    return true;
  });
  if (variable.watchers.empty()) variable.cell().watched = false;
}

void Variables::end_stall(const Call& call) { epoch_ += stalls_.erase(call.stall); }

std::vector<int> Variables::stalled_ranks() const {
  std::vector<int> ranks;
  ranks.reserve(stalls_.size());
  for (const auto& entry : stalls_) ranks.push_back(entry.second->from.rank);
  return ranks;
}

std::set<ObjectId> Variables::stalled_on() const {
  std::set<ObjectId> objects;
  for (const auto& entry : stalls_) objects.insert(entry.second->op.object);
  return objects;
}

void Variables::review_stalls() {
  for (const ObjectId object : stalled_on()) answer_watchers(variables_.at(object));
}

void Variables::break_stalls(std::uint64_t epoch, message::DeadEnd why) {
  for (const ObjectId object : stalled_on()) {
    Variable& variable = variables_.at(object);
    variable.watchers.remove_if([&](const Call& call) {
      if (call.stall == 0 || call.stall > epoch) return false;
      context_.fence.synchronise(call.from.domain,
                                 message::VariableReply{object, call.from, call.op.kind, false, false, 0, {}, why});
      end_stall(call);
      return true;
    });
    if (variable.watchers.empty()) variable.cell().watched = false;
  }
}

void Variables::reply(const Call& call, std::uint64_t version, Bytes value, bool replaced) {
  const VariableOp& op = call.op;
  context_.fence.synchronise(
      call.from.domain, message::VariableReply{op.object, call.from, op.kind, op.member, replaced, version, value});
}

void Variables::on(Peer, const message::VariableReply& answer) {
  Variable* variable = find_in(variables_, answer.object);
  if (variable != nullptr && !variable->direct) {
    if (answer.kind >= VariableOp::store) {
      --variable->writes_under_way;
    } else if (answer.member && variable->writes_under_way == 0) {
      variable->cell().word = answer.version;
    }
  }
  context_.post.send(answer.asker, answer);
}

void Variables::on(Peer from, const message::VariableInvalidate& stale) {
  if (const Variable* variable = find_in(variables_, stale.object)) variable->cell().word = 0;
  context_.post.send(from, message::VariableAck{stale.object});
}

void Variables::on(Peer, const message::VariableAck& ack) {
  if (Variable* variable = find_in(variables_, ack.object)) {
    --variable->awaited_acks;
    serve(*variable);
  }
}

void Variables::on(Peer, const message::VariableChanged& changed) {
  if (Variable* variable = find_in(variables_, changed.object)) answer_watchers(*variable);
}

void Variables::on_loss() {
  for (auto& entry : variables_) answer_watchers(entry.second);
  context_.post.wake_ranks = true;
}

}  // namespace plenum::dsm
