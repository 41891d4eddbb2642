#include "dsm/rank/objects/variable_client.hpp"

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
  return {session_.recorder(), is_member()};
}

void VariableClient::record(TracedAccess& access, trace::Kind kind, std::size_t bytes) const {
  access.record(kind, handle_, 0, bytes, bytes);
  if (kind == trace::Kind::store) return;
  session_.releases().acquire();
  session_.trace_acquire(trace::Tie::object, descriptor_.id);
}

VariableClient::Value VariableClient::value_of(const std::uint64_t& word,
                                               const std::shared_ptr<const Buffer>& bytes) const {
  return fits_word() ? std::as_bytes(std::span(&word, 1)).first(type.size) : Bytes(*bytes);
}

VariableClient::Reading VariableClient::ask(VariableOp::Kind kind, std::uint64_t version, Value value,
                                            TracedAccess& access) {
  const VariableOp op{descriptor_.id, descriptor_.link(), kind, is_member(), version, value};
  if (op.writes()) session_.releases().publish();
  if (op.home != session_.self().domain) access.reaches(op.home);
  access.waits();
  struct {
    Reading reading;
    message::DeadEnd dead_end;
  } answer{};
  Line::Request(session_.line(), op, [this, &answer](const Envelope& envelope) {
    const auto reply = unseal<message::VariableReply>(envelope);
    answer = {{.version = reply.version, .replaced = reply.replaced}, reply.dead_end};
    if (!fits_word()) {
      answer.reading.bytes = std::make_shared<Buffer>(reply.value);
    } else if (!reply.value.empty()) {
      require(reply.value.size() >= type.size, "a variable's value is cut short");
      answer.reading.word = word_of(reply.value.data(), type.size);
    }
  }).await();
  if (answer.dead_end != message::DeadEnd::none) give_up(answer.dead_end);
  const bool has_read = !op.writes() || (kind == VariableOp::replace && !answer.reading.replaced);
  if (has_read && is_member() && !is_direct_) remember(answer.reading);
  return answer.reading;
}

void VariableClient::remember(const Reading& reading) {
  const std::scoped_lock lock(session_.latch());
  if (reading.version <= version_) return;  // were a version to come back, recall() could pair it with another's value
  version_ = 0;
  word_ = reading.word;
  bytes_ = reading.bytes;
  version_ = reading.version;
}

std::optional<VariableClient::Reading> VariableClient::recall(std::uint64_t version) const {
  if (version == 0 || version != version_) return std::nullopt;
  std::unique_lock lock(session_.latch(), std::defer_lock);
  Reading reading{version, word_};
  if (!fits_word()) {
    lock.lock();
    reading.bytes = bytes_;
  }
  return version == version_ ? std::optional(std::move(reading)) : std::nullopt;
}

VariableClient::Reading VariableClient::read(TracedAccess& access) {
  const std::uint64_t word = cell_ != nullptr ? cell_->word.load() : 0;
  if (is_direct_) return {word, word};
  if (std::optional<Reading> known = recall(word)) return std::move(*known);
  return ask(VariableOp::load, 0, {}, access);
}

void VariableClient::before_write() const {
  session_.trace_release(trace::Tie::object, descriptor_.id);
  if (session_.detour().wants_touches()) [[unlikely]]
    session_.detour().touch(descriptor_, 0, descriptor_.link());
}

void VariableClient::announce_direct_write() {
  if (cell_->sleepers > 0) session_.link().wake_ranks();
  if (cell_->watched) session_.line().notify(message::VariableChanged{descriptor_.id});
}

VariableClient::Value VariableClient::load() {
  TracedAccess access = traced();
  session_.line().check_doom();  // a loop that polls must not outlive the job
  Reading reading = read(access);
  ThreadContext& thread = session_.threads().current();
  thread.word = reading.word;
  if (!fits_word()) thread.value = std::move(reading.bytes);
  const Value value = value_of(thread.word, thread.value);
  record(access, trace::Kind::load, value.size());
  return value;
}

void VariableClient::store(Value value) {
  TracedAccess access = traced();
  before_write();
  if (is_direct_) {
    session_.releases().release_locally();
    cell_->word = word_of(value.data(), value.size());
    announce_direct_write();
  } else {
    ask(VariableOp::store, 0, value, access);
  }
  record(access, trace::Kind::store, value.size());
}

void VariableClient::fetch_add(const void* value, void* old) {
  TracedAccess access = traced();
  before_write();
  if (is_direct_) {
    session_.releases().release_locally();
    store_word(old, atomic_add_to_word(type, cell_->word, word_of(value, type.size)), type.size);
    announce_direct_write();
  } else {
    const Value operand(static_cast<const std::byte*>(value), type.size);
    store_word(old, ask(VariableOp::add, 0, operand, access).word, type.size);
  }
  record(access, trace::Kind::atomic, type.size);
}

void VariableClient::modify(detail::FunctionRef<std::optional<Value>(Value)> next) {
  TracedAccess access = traced();
  session_.line().check_doom();
  if (descriptor_.link() != session_.self().domain) access.reaches(descriptor_.link());
  Reading seen = read(access);
  std::size_t size = 0;
  while (!seen.replaced) {
    size = value_of(seen.word, seen.bytes).size();
    const std::optional<Value> value = next(value_of(seen.word, seen.bytes));
    if (!value) break;
    before_write();
    if (is_direct_) {
      session_.releases().release_locally();
      seen.replaced = cell_->word.compare_exchange_strong(seen.word, word_of(value->data(), value->size()));
      if (seen.replaced) announce_direct_write();
    } else {
      seen = ask(VariableOp::replace, seen.version, *value, access);
    }
  }
  record(access, trace::Kind::update, size);
}

/// Whether nothing can be written by this rank, or on its behalf, while it waits. Only then may the wait be hopeless.
bool VariableClient::stalls_rank() const {
  return !session_.expects_guests && !session_.job().is_guest(session_.self().rank) &&
         session_.threads().count() == 1 && !session_.link().has_new_threads();
}

void VariableClient::give_up(message::DeadEnd why) const {
  constexpr std::string_view problem = "wait() can never end: every other rank has left, or waits for a variable too";
  if (why == message::DeadEnd::no_writer) misuse(fmt::format("{}; some rank must store another value", problem));
  throw RankLost(fmt::format("rank {}: {}: {}, and one was lost or has failed", session_.self().rank,
                             describe(descriptor_), problem));
}

/// A long wait is left to the server, which can tell whether it is hopeless.
bool VariableClient::changes_soon(Reading& seen, TracedAccess& access) {
  constexpr std::chrono::milliseconds patience(100);
  access.waits();
  const std::uint64_t old = seen.word;
  ++cell_->sleepers;  // if the wait throws, writers merely wake ranks for nothing
  const bool changed = session_.line().wait([&] { return (seen.version = seen.word = cell_->word.load()) != old; },
                                            session_.link().now() + patience);
  --cell_->sleepers;
  return changed;
}

void VariableClient::wait(detail::FunctionRef<bool(Value)> wanted) {
  TracedAccess access = traced();
  Reading seen = read(access);
  while (!wanted(value_of(seen.word, seen.bytes))) {
    if (is_direct_ && changes_soon(seen, access)) continue;
    seen = ask(stalls_rank() ? VariableOp::stall : VariableOp::watch, seen.version, {}, access);
  }
  record(access, trace::Kind::wait, value_of(seen.word, seen.bytes).size());
}

}  // namespace plenum::dsm
