#pragma once

#include "common/json.hpp"
#include "common/progress.hpp"
#include "farm/office/books.hpp"
#include "farm/run/signals.hpp"

namespace plenum::farm {

struct Verdict {
  int status = 0;
  std::string reason{};  ///< for the user, unless the status is 0
};

/// The clerk with its books, a clock and the terminal. A signal or a failed write stops the farm.
class Office {
 public:
  /// Throws UsageError or ResourceError, as no later call does.
  Office(Settings settings, Buffer input, Clerk::Send send);

  std::uint64_t tasks() const { return books_.tasks(); }
  int lock() const { return books_.lock(); }
  bool is_stopped() const { return clerk_.is_stopped(); }

  void receive(int worker, const ToClerk& message);
  /// As poll(), but it prints meanwhile, and may return early.
  void wait(std::vector<pollfd>& sources);
  /// Once the workers have done all that they will: prints the rest, and the report.
  Verdict conclude();

 private:
  template <class F>
  void guarded(F work);
  void notice_signal();
  void say(const std::string& text);

  Books books_;
  Clerk clerk_;
  StopSignals signals_;
  app::Progress progress_;
  int signal_ = 0;
  std::string error_;
  Clock::time_point flush_until_ = Clock::time_point::max();
};

app::Json to_json(const Tally& tally);

}  // namespace plenum::farm
