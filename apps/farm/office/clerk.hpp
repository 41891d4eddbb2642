#pragma once

#include "farm/messages.hpp"

#include <deque>
#include <functional>
#include <map>
#include <queue>
#include <set>

namespace plenum::farm {

/// Where the clerk gets commands, and puts what comes of them.
class Records {
 public:
  /// Starts a try, and drops the output of any earlier one. Returns the command's number and words.
  virtual ToWorker begin(std::uint64_t task) = 0;
  virtual void add(std::uint64_t task, Bytes out, Bytes err) = 0;
  /// Called once for each task at most.
  virtual void finish(std::uint64_t task, const Ending& ending) = 0;
  /// False while so much output awaits its reader that no command should start.
  virtual bool has_room() const = 0;

 protected:
  ~Records() = default;
};

/// Decides which command may start. One that has ended never starts again, whatever became of its worker, and one
/// whose worker was lost starts again only once it is known to be dead. It has no clock, thread or file.
class Clerk {
 public:
  using Send = std::function<void(int worker, const ToWorker&)>;

  Clerk(std::uint64_t tasks, const Settings& settings, Records& records, Send send);

  /// Takes a claim, output, an ending or a loss. Each claim is answered with `done` in the end.
  void receive(int worker, const ToClerk& message, Clock::time_point now);
  /// Serves the claims that had to wait, and ends the commands that take too many medians.
  void tick(Clock::time_point now);
  /// Has all commands end, and starts no more.
  void stop();
  bool is_stopped() const { return stopped_; }
  /// Fails the tasks that are not finished, which the workers have given up because too many died in them.
  void fail_rest(const Ending& ending);

 private:
  struct Running {
    std::uint64_t task;
    std::uint64_t tries = 0;
    Clock::time_point since{};
    bool expired = false;
  };
  struct Claim {
    int worker;
    std::uint64_t task;
  };

  /// Returns whether the claim has been answered.
  bool serve(const Claim& claim, Clock::time_point now);
  void start(int worker, Running& running, Clock::time_point now);
  void end(int worker, Running& running, const Ending& ending, Clock::time_point now);
  void release(int worker);
  void note_time(double seconds);

  std::uint64_t most_tries_;
  Timeout timeout_;
  Records& records_;
  Send send_;
  std::vector<bool> finished_;
  std::map<int, Running> running_;
  std::set<std::uint64_t> held_;  // the tasks of running_
  std::deque<Claim> waiting_;
  bool stopped_ = false;
  // The two halves of the times of successes.
  std::priority_queue<float> shorter_;
  std::priority_queue<float, std::vector<float>, std::greater<>> longer_;
};

}  // namespace plenum::farm
