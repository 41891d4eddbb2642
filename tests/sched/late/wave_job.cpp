#include "wave_job.hpp"

#include <plenum/sched/late_workers.hpp>

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <random>

namespace plenum::test {
namespace {

/// Kills or freezes this worker, or its keeper.
void suffer(std::uint64_t choice) {
  kill(choice / 2 % 2 == 0 ? getppid() : getpid(), choice % 2 == 0 ? SIGKILL : SIGSTOP);
}

/// Sends the server a frame of noise: as a piece of the session's stream, or of no known kind.
void babble(int order) {
  std::string frame(64, '\xa5');
  if (order % 2 == 0) frame.replace(0, 9, std::string("\2\67\0\0\0\0\0\0\0", 9));
  for (int file = STDERR_FILENO + 1; send(file, frame.data(), frame.size(), 0) < 0; ++file) {
    if (file == 1000) throw Error("it has no socket");
  }
  pause();
}

class WaveTask {
 public:
  WaveTask(const JobContext& context, const Wave& wave)
      : wave_(wave),
        name_(context.worker()),
        input_(context.open_array<double>("input")),
        output_(context.open_array<double>("output")),
        arrived_(context.open_variable<int>("arrived")),
        doomed_(context.open_variable<int>("doomed")) {}

  double operator()(std::size_t i) {
    if (done_ == 0) meet();
    output_.accumulate(i, input_.get(i));
    if (done_++ == fatal_task_) wave_.babbles ? babble(order_) : suffer(choice_);
    if (is_late() && std::cmp_equal(i, wave_.crashing)) raise(SIGKILL);
    while (is_late() && std::cmp_equal(i, wave_.hanging)) pause();
    usleep(300);
    return (i % 2 == 0 ? 1e9 : -1e9) / (input_.get(i) + 3);
  }

 private:
  bool is_late() const { return !name_.starts_with("rank"); }

  void meet() {
    if (const int order = is_late() ? doomed_.fetch_add(1) : wave_.victims; order < wave_.victims) {
      std::mt19937_64 random(wave_.seed * 16 + order);
      fatal_task_ = wave_.babbles ? 0 : static_cast<int>(random() % 20);
      order_ = order;
      choice_ = random();
    }
    for (int count = arrived_.fetch_add(1) + 1; count < wave_.meeting;) count = arrived_.wait(count);
  }

  Wave wave_;
  std::string name_;
  Array<double> input_, output_;
  Variable<int> arrived_, doomed_;
  int done_ = 0, fatal_task_ = -1, order_ = 0;
  std::uint64_t choice_ = 0;
};

const bool registered =
    register_job<Wave>("wave", [](const JobContext& context, Wave wave) { return WaveTask(context, wave); });

}  // namespace
}  // namespace plenum::test
