#pragma once

#include "dsm/rank/object_client.hpp"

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
  TracedAccess traced() const;
  void record(TracedAccess&, trace::Kind, std::size_t bytes) const;
  /// The value that goes with `version_`.
  Value known() const;
  void refresh(TracedAccess&);
  message::VariableReply ask(message::VariableOp::Kind, std::uint64_t version, Value, TracedAccess&);
  void announce_direct_write();
  bool changes_soon(TracedAccess&);
  bool stalls_rank() const;
  [[noreturn]] void give_up(message::DeadEnd) const;

  std::shared_ptr<std::byte> memory_;
  VariableCell* cell_ = nullptr;  // null for an outsider
  const bool is_direct_;
  std::uint64_t version_ = 0;
  Buffer value_;
};

}  // namespace plenum::dsm
