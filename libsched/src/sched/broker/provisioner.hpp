#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plenum::sched {

/// A machine that offers workers. The one with no name is the broker's own, where they are spawned.
struct Machine {
  std::string name;
  std::uint64_t free = 0;  ///< workers that it would start
  double speed = 0;        ///< of one core, in any one unit
  std::vector<std::string> labels{};
};

/// Every machine has the empty one.
bool has_label(const Machine& machine, const std::string& label);

/// One search for workers. It asks the fastest machines first, and takes a refusal or a silence on to the next.
class Provisioner {
 public:
  /// `notes` say why other machines are not among the candidates.
  Provisioner(std::uint64_t wanted, const std::string& label, std::vector<Machine> machines,
              std::vector<std::string> notes);

  /// The machine to ask for one more worker, if any. Each such request must end in joined() or failed().
  const Machine* next();
  void joined();
  /// The machine is not asked again.
  void failed(const std::string& machine, const std::string& reason);

  bool concluded() const { return pending_ == 0 && (joined_ == wanted_ || best() == machines_.size()); }
  std::uint64_t workers() const { return joined_; }
  /// Why there are no more.
  std::string shortfall() const;

 private:
  std::size_t best() const;

  std::uint64_t wanted_, pending_ = 0, joined_ = 0;
  std::vector<Machine> machines_;  // the best first
  std::vector<std::string> notes_;
};

}  // namespace plenum::sched
