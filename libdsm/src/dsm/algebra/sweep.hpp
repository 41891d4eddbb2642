#pragma once

#include "dsm/algebra/access.hpp"

namespace plenum::dsm::algebra {

/// Works through pieces that do not depend on each other, and fetches the inputs of the next few meanwhile.
class Sweep {
 public:
  static constexpr std::size_t piece_bytes = std::size_t{512} << 10;

  /// A piece's inputs. Either may be left out, with no operand.
  struct Need {
    const Operand* operand = nullptr;
    Bounds part{};
  };
  using Needs = std::array<Need, 2>;
  using Sources = std::array<Source, 2>;
  using Work = detail::FunctionRef<void(const Bounds& piece, const Sources&)>;

  /// It borrows `work`.
  Sweep(Rooms& rooms, Work work, Fetch fetch) : rooms_(rooms), work_(work), fetch_(fetch) {}

  void add(const Bounds& piece, const Needs&);
  /// For needs of the same shape as `part`. It is cut into pieces, unless they and the output are all in place.
  void add_aligned(const Operand& output, const Bounds& part, const Needs&);
  void finish();

 private:
  struct Step {
    Step(Sweep&, const Bounds&, const Needs&);
    Bounds piece;
    std::array<std::optional<Input>, 2> inputs;
    std::size_t bytes = 0;
  };

  void perform(Step&) const;
  void perform_oldest();

  Rooms& rooms_;
  const Work work_;
  const Fetch fetch_;
  std::list<Step> waiting_;
  std::size_t bytes_ = 0;  // of their inputs
};

inline Fetch fetch_for(const Operand& operand) { return operand.is_small() ? Fetch::cached : Fetch::early; }

}  // namespace plenum::dsm::algebra
