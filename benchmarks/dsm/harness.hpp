#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace plenum::bench {

/// What the command line asks of a benchmark program.
struct Request {
  std::string layout = "one domain";
  std::string only;
  double seconds = 0.1;
};

/// Parses the command line, and returns the status of `body`.
int benchmark_main(int argc, char** argv, const std::function<int(const Request&)>& body);

/// Prints one sample, as scripts/bench reads it.
void print_sample(const std::string& name, const std::string& layout, const std::string& who, double nanoseconds);

/// Times cases for one contender on two ranks, until the later one has finished. Every call is collective.
class Harness {
 public:
  using Step = std::function<void()>;

  /// Ranks wait in the contender's own `barrier`, so that it can make progress there.
  Harness(Request request, std::string who, MPI_Comm comm, Step barrier);

  int rank() const { return rank_; }
  bool wants(const std::string& name) const;

  /// Reports the median time of `batch`, for each of its `operations`. `prepare` runs before each batch, untimed.
  void time_batches(const std::string& name, std::size_t operations, const Step& prepare, const Step& batch) const;
  /// Likewise for loop(n), which does n operations. It chooses an even n that takes several milliseconds.
  void time_loop(const std::string& name, const std::function<void(std::size_t)>& loop) const;

  /// For work that cannot be repeated: it calls `batch` just `batches` times.
  void time_each_once(const std::string& name, std::size_t batches, std::size_t operations, const Step& batch) const;
  /// Reports the mean of a time that each rank has measured.
  void report(const std::string& name, double seconds) const;

  /// Throws on every rank unless the answer is right on all.
  void check(const std::string& name, bool right) const;

 private:
  double seconds_of(const Step& step) const;
  void report_median(const std::string& name, std::vector<double> seconds, std::size_t operations) const;

  Request request_;
  std::string who_;
  MPI_Comm comm_;
  Step barrier_;
  int rank_ = 0;
};

}  // namespace plenum::bench
