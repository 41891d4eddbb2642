#pragma once

#include "dsm/rank/objects/object_client.hpp"

namespace plenum::dsm {

/// A rank's side of a variable. It keeps the last value that it read, which holds while the cell shows its version.
class VariableClient final : public detail::VariableCore, public ObjectClient {
 public:
  explicit VariableClient(const Attachment&);

  Value load() override;
  void store(Value) override;
  void fetch_add(const void* value, void* old) override;
  void modify(detail::FunctionRef<std::optional<Value>(Value)> next) override;
  void wait(detail::FunctionRef<bool(Value)> wanted) override;

 private:
  /// A value and its version. A direct variable's version is its value.
  struct Reading {
    std::uint64_t version = 0;
    std::uint64_t word = 0;                 // if the value fits
    std::shared_ptr<const Buffer> bytes{};  // if not
    bool replaced = false;
  };

  TracedAccess traced() const;
  void record(TracedAccess&, trace::Kind, std::size_t bytes) const;
  bool fits_word() const { return type.size > 0 && type.size <= sizeof(std::uint64_t); }
  Value value_of(const std::uint64_t& word, const std::shared_ptr<const Buffer>& bytes) const;
  Reading read(TracedAccess&);
  std::optional<Reading> recall(std::uint64_t version) const;
  void remember(const Reading&);
  Reading ask(message::VariableOp::Kind, std::uint64_t version, Value, TracedAccess&);
  void before_write() const;
  void announce_direct_write();
  bool changes_soon(Reading&, TracedAccess&);
  bool stalls_rank() const;
  [[noreturn]] void give_up(message::DeadEnd) const;

  std::shared_ptr<std::byte> memory_;
  VariableCell* cell_ = nullptr;  // null for an outsider
  const bool is_direct_;
  // The last reading. It is written under the latch, and a word is read without.
  std::atomic<std::uint64_t> version_ = 0, word_ = 0;
  std::shared_ptr<const Buffer> bytes_;
};

}  // namespace plenum::dsm
