#include "harness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <plenum/error.hpp>
#include <utility>
#include <vector>

#include "common/command_line.hpp"
#include "common/verdict.hpp"

namespace plenum::bench {

int benchmark_main(int argc, char** argv, const std::function<int(const Request&)>& body) {
  Request request;
  app::CommandLine command(argv[0], "One contender's part of scripts/bench. Prints a line of JSON for each case.");
  command.text("--layout", request.layout, "What to call this layout");
  command.text("--only", request.only, "Run only the cases whose names hold this text");
  command.number("--seconds", request.seconds, "How long to repeat each case", 0);
  return command.run(argc, argv, [&] { return body(request); });
}

void print_sample(const std::string& name, const std::string& layout, const std::string& who, double nanoseconds) {
  std::string line = app::Json::object({{"case", name}, {"layout", layout}, {"who", who}, {"ns", nanoseconds}}).dump();
  std::erase(line, '\n');
  fmt::print("{}\n", line);
}

Harness::Harness(Request request, std::string who, MPI_Comm comm, Step barrier)
    : request_(std::move(request)), who_(std::move(who)), comm_(comm), barrier_(std::move(barrier)) {
  int size = 0;
  MPI_Comm_size(comm_, &size);
  MPI_Comm_rank(comm_, &rank_);
  if (size != 2) throw UsageError(fmt::format("the benchmarks need 2 compute ranks, not {}", size));
}

bool Harness::wants(const std::string& name) const { return name.find(request_.only) != std::string::npos; }

double Harness::seconds_of(const Step& step) const {
  barrier_();
  const app::Stopwatch stopwatch;
  step();
  double seconds = stopwatch.seconds();
  barrier_();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm_);
  return seconds;
}

void Harness::time_batches(const std::string& name, std::size_t operations, const Step& prepare,
                           const Step& batch) const {
  constexpr std::size_t fewest = 3;
  constexpr std::size_t most = 31;
  prepare();
  seconds_of(batch);  // warms up
  std::vector<double> samples;
  for (double total = 0; samples.size() < fewest || (total < request_.seconds && samples.size() < most);) {
    prepare();
    total += samples.emplace_back(seconds_of(batch));
  }
  report_median(name, samples, operations);
}

void Harness::report_median(const std::string& name, std::vector<double> seconds, std::size_t operations) const {
  std::sort(seconds.begin(), seconds.end());
  const double nanoseconds = 1e9 * seconds[seconds.size() / 2] / static_cast<double>(operations);
  if (rank_ == 0) print_sample(name, request_.layout, who_, nanoseconds);
}

void Harness::time_each_once(const std::string& name, std::size_t batches, std::size_t operations,
                             const Step& batch) const {
  std::vector<double> samples(batches);
  for (double& sample : samples) sample = seconds_of(batch);
  report_median(name, samples, operations);
}

void Harness::report(const std::string& name, double seconds) const {
  barrier_();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_SUM, comm_);
  report_median(name, {seconds}, 2);
}

void Harness::time_loop(const std::string& name, const std::function<void(std::size_t)>& loop) const {
  std::size_t count = 2;
  const Step batch = [&] { loop(count); };
  // Twice, so that one slow start does not end the search.
  while (std::min(seconds_of(batch), seconds_of(batch)) < request_.seconds / 16) count *= 2;
  time_batches(
      name, count, [] {}, batch);
}

void Harness::check(const std::string& name, bool right) const {
  int everywhere = right ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_MIN, comm_);
  if (everywhere == 0) throw Error(fmt::format("{} gave a wrong answer for '{}'", who_, name));
}

}  // namespace plenum::bench
