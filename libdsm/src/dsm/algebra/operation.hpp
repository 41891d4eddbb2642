#pragma once

#include "dsm/algebra/operand.hpp"
#include "dsm/rank/objects/team.hpp"

namespace plenum::dsm::algebra {

/// One collective call. It begins with a meeting, at which the members find that they agree and see each other's
/// writes. All checks come after that, so they fail on every member or on none.
class Operation {
 public:
  struct Arguments {
    std::initializer_list<const Operand*> operands;
    std::initializer_list<const void*> numbers = {};
    std::string manner = {};  ///< any others, such as "width 2"
  };
  static constexpr std::size_t most_value_bytes = sizeof(MeetingSlot::value);

  /// Collective over the group of `owner`, which is one of the operands. Checks their bounds and types.
  Operation(std::string_view name, const Operand& owner, const Arguments&);

  Team& team() const { return team_; }

  [[noreturn]] void refuse(std::string_view problem) const;
  void need_numbers(const Operand&) const;
  void need_matrix(const Operand&) const;
  void need_same_shape(const Operand&, const Operand&) const;
  void need_apart(const Operand& input, const Operand& output) const;

  /// Does this member's part, and meets the others. If it throws on any member, all throw a ResourceError.
  void run(detail::FunctionRef<void()> work) const;
  /// The same, where the work gives a value of up to most_value_bytes for all to see.
  const Outcome& gather(detail::FunctionRef<Bytes()> work) const;

 private:
  void check(const Operand&, const Operand& owner) const;

  const std::string_view name_;
  const Turn turn_;
  Team& team_;
};

}  // namespace plenum::dsm::algebra
