#pragma once

#include <sys/types.h>

#include <chrono>
#include <iosfwd>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "support/scratch.hpp"

namespace plenum::test {

/// A command and how to start it. Name the fields: {.command = {program("plenum-ep")}, .ranks = 3}.
struct Job {
  std::vector<std::string> command{};
  int ranks = 0;                           ///< 0 starts it without mpirun
  std::string options{};                   ///< PLENUM_OPTIONS
  std::string transport = "memory";        ///< as scripts/launch takes it
  std::string disks{};                     ///< with the transport "nodes": node K sees disks/nodeK as disks/local
  std::vector<std::string> environment{};  ///< NAME=value
  std::vector<std::string> mpirun_flags{};
  std::chrono::seconds timeout{60};
};

/// The status of a job that needs rights which this user lacks.
inline constexpr int skipped = 77;

struct Outcome {
  int status = 0;  ///< 128 + the signal's number if one ended it
  std::string out;
  std::string err;
  std::chrono::duration<double> elapsed{};

  app::Json json() const { return app::Json::parse(out); }
};

/// Prints all of it, for EXPECT_EQ(outcome.status, 0) << outcome.
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A job in the background, in a session of its own. Whatever is left of it is killed at the end of the scope.
class RunningJob {
 public:
  explicit RunningJob(const Job& job);
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;
  ~RunningJob();

  /// mpirun's process, or the program's if there is no mpirun.
  pid_t pid() const { return pid_; }
  /// The job's live processes, mpirun included.
  std::vector<pid_t> processes() const;
  /// Returns standard output so far, once it holds `text`. Throws if the job ends or times out first.
  std::string wait_for_output(const std::string& text);
  /// Throws, with the output so far, if the job outlasts its timeout.
  Outcome wait();
  /// Sends SIGKILL to all of the job's processes.
  void kill() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool ends_within(std::chrono::milliseconds time);
  [[noreturn]] void give_up(const std::string& reason) const;

  Scratch files_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point deadline_;
  pid_t pid_ = 0;
  int status_ = -1;
};

/// Runs the job to its end.
Outcome run(const Job& job);

/// The path of an executable of this build.
std::string program(const std::string& name);
/// The path of a file in the repository.
std::string source_file(const std::string& relative);
/// The mpirun that belongs to this build's MPI.
std::string mpiexec();
/// Whether this build's MPI lets a job outlive a rank.
bool mpi_survives();

}  // namespace plenum::test
