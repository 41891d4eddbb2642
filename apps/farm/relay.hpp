#pragma once

#include "dsm/port/port.hpp"
#include "farm/run/keeper.hpp"
#include "farm/run/signals.hpp"

#include <functional>

namespace plenum::farm {

/// A rank or a late worker, between the office and its keeper.
class Relay {
 public:
  /// Called as a command starts. What it returns is kept until that is done.
  using Watcher = std::function<std::shared_ptr<void>(const ToWorker& order)>;

  /// Any of the worker's ports will do. A late worker has no signals of its own.
  Relay(const dsm::Port& port, Keeper& keeper, const StopSignals* signals = nullptr, Watcher watcher = {})
      : port_(port, dsm::ServiceId::command), keeper_(keeper), signals_(signals), watcher_(std::move(watcher)) {}

  bool is_stopped() const { return stopped_; }
  void send(const ToClerk& message) { port_.send(packed(message)); }
  ToWorker receive() { return unpacked<ToWorker>(port_.receive()); }

  void run(std::uint64_t task);

 private:
  void obey(const ToWorker& message);
  bool keeper_has_news() const;
  void lose_keeper();

  dsm::Port port_;
  Keeper& keeper_;
  const StopSignals* signals_;
  Watcher watcher_;
  int untaken_ = 0;
  bool stopped_ = false;
};

}  // namespace plenum::farm
