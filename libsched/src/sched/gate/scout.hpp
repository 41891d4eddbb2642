#pragma once

#include "sched/broker/provisioner.hpp"
#include "sched/protocol/settings.hpp"

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace plenum::sched {

/// Picks the machines that are worth asking. The program asked for workers, so it is told once why it gets fewer.
class Scout {
 public:
  explicit Scout(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  /// It adds a note for each machine that it leaves out.
  std::vector<Machine> sift(std::vector<Machine> machines, Time now, std::vector<std::string>& notes);
  /// A machine was asked, and no worker came of it.
  void note_failure(const std::string& machine, const std::string& reason, Time now);
  void warn(const std::string& text);

 private:
  struct Letdown {
    Time until;
    std::string reason;
  };

  std::function<void(const std::string&)> warn_;
  std::map<std::string, Letdown> failures_;  // by machine
  std::set<std::string> warned_;
};

}  // namespace plenum::sched
