#include "dsm/rank/variable_client.hpp"

#include "dsm/array/arithmetic.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

using message::VariableOp;

VariableClient::VariableClient(const Attachment& attachment)
    : ObjectClient(attachment), is_direct_(is_member() && descriptor_.is_direct()) {
  type = descriptor_.spec.type;
  if (!is_member()) return;
  memory_ = session_.link().segment().map(attachment.offset, sizeof(VariableCell));
  cell_ = reinterpret_cast<VariableCell*>(memory_.get());
}

TracedAccess VariableClient::traced() const {
  check_open();
  return {session_.recorder, is_member()};
}

void VariableClient::record(TracedAccess& access, trace::Kind kind, std::size_t bytes) const {
  access.record(kind, handle_, 0, bytes, bytes);
  if (kind != trace::Kind::store) session_.acquire();
}

VariableClient::Value VariableClient::known() const {
  return descriptor_.is_direct() ? std::as_bytes(std::span(&version_, 1)).first(type.size) : Bytes(value_);
}

message::VariableReply VariableClient::ask(VariableOp::Kind kind, std::uint64_t version, Value value,
                                           TracedAccess& access) {
  const VariableOp op{descriptor_.id, descriptor_.link(), kind, is_member(), version, value};
  if (op.writes()) session_.publish();
  if (op.home != session_.self().domain) access.reaches(op.home);
  access.waits();
  const auto reply = session_.call<message::VariableReply>(op);
  if (reply.dead_end != message::DeadEnd::none) give_up(reply.dead_end);
  if (!op.writes() || (kind == VariableOp::replace && !reply.replaced)) {
    version_ = reply.version;
    value_.assign(reply.value);
  }
  return reply;
}

void VariableClient::refresh(TracedAccess& access) {
  if (is_direct_) {
    version_ = cell_->word.load();
  } else if (cell_ == nullptr || version_ == 0 || cell_->word.load() != version_) {
    ask(VariableOp::load, 0, {}, access);
  }
}

void VariableClient::announce_direct_write() {
  if (cell_->sleepers > 0) session_.link().wake_ranks();
  if (cell_->watched) session_.notify(message::VariableChanged{descriptor_.id});
}

VariableClient::Value VariableClient::load() {
  TracedAccess access = traced();
  session_.check_doom();  // a loop that polls must not outlive the job
  refresh(access);
  record(access, trace::Kind::load, known().size());
  return known();
}

void VariableClient::store(Value value) {
  TracedAccess access = traced();
  if (is_direct_) {
    session_.release_locally();
    cell_->word = word_of(value.data(), value.size());
    announce_direct_write();
  } else {
    ask(VariableOp::store, 0, value, access);
  }
  record(access, trace::Kind::store, value.size());
}

void VariableClient::fetch_add(const void* value, void* old) {
  TracedAccess access = traced();
  if (is_direct_) {
    session_.release_locally();
    store_word(old, atomic_add_to_word(type, cell_->word, word_of(value, type.size)), type.size);
    announce_direct_write();
  } else {
    const Value operand(static_cast<const std::byte*>(value), type.size);
    std::memcpy(old, ask(VariableOp::add, 0, operand, access).value.data(), type.size);
  }
  record(access, trace::Kind::atomic, type.size);
}

void VariableClient::modify(detail::FunctionRef<std::optional<Value>(Value)> next) {
  TracedAccess access = traced();
  session_.check_doom();
  if (descriptor_.link() != session_.self().domain) access.reaches(descriptor_.link());
  refresh(access);
  for (bool done = false; !done;) {
    std::uint64_t seen = version_;
    const std::optional<Value> value = next(known());
    if (!value) break;
    if (is_direct_) {
      session_.release_locally();
      done = cell_->word.compare_exchange_strong(seen, word_of(value->data(), value->size()));
      version_ = seen;
      if (done) announce_direct_write();
    } else {
      done = ask(VariableOp::replace, seen, *value, access).replaced;
    }
  }
  record(access, trace::Kind::update, known().size());
}

/// Whether nothing can be written by this rank, or on its behalf, while it waits. Only then may the wait be hopeless.
bool VariableClient::stalls_rank() const {
  return !session_.expects_guests && !session_.job().is_guest(session_.self().rank);
}

void VariableClient::give_up(message::DeadEnd why) const {
  constexpr std::string_view problem = "wait() can never end: every other rank has left, or waits for a variable too";
  if (why == message::DeadEnd::no_writer) misuse(fmt::format("{}; some rank must store another value", problem));
  throw RankLost(fmt::format("rank {}: {}: {}, and one was lost or has failed", session_.self().rank,
                             describe(descriptor_), problem));
}

/// A long wait is left to the server, which can tell whether it is hopeless.
bool VariableClient::changes_soon(TracedAccess& access) {
  constexpr std::chrono::milliseconds patience(100);
  access.waits();
  const std::uint64_t old = version_;
  ++cell_->sleepers;  // if the wait throws, writers merely wake ranks for nothing
  const bool changed =
      session_.wait([&] { return (version_ = cell_->word.load()) != old; }, session_.link().now() + patience);
  --cell_->sleepers;
  return changed;
}

void VariableClient::wait(detail::FunctionRef<bool(Value)> wanted) {
  TracedAccess access = traced();
  for (refresh(access); !wanted(known());) {
    if (is_direct_ && changes_soon(access)) continue;
    ask(stalls_rank() ? VariableOp::stall : VariableOp::watch, version_, {}, access);
  }
  record(access, trace::Kind::wait, known().size());
}

}  // namespace plenum::dsm
