// The main() of tests that every rank runs. Rank 0 reports, and a test fails there if it failed anywhere.
// With --funneled as its first argument, it asks MPI only for MPI_THREAD_FUNNELED.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <string_view>
#include <thread>

namespace {

class RankListener : public testing::EmptyTestEventListener {
 public:
  RankListener(MPI_Comm comm, int rank) : comm_(comm), rank_(rank) {}

  // Printed at once, since a rank that has failed often leaves the others waiting for it.
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (rank_ == 0 || !result.failed()) return;
    fmt::print(stderr, "{}:{}: Failure on rank {}\n{}\n", result.file_name() != nullptr ? result.file_name() : "?",
               result.line_number(), rank_, result.message());
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    const int failed_here = test.result()->Failed() ? 1 : 0;
    const int failed = sum(failed_here);
    if (rank_ == 0 && failed > failed_here) ADD_FAILURE() << "failed on " << failed - failed_here << " other rank(s)";
  }

 private:
  // Sleeps between polls, to leave the cores to ranks that are still in the test.
  int sum(int value) const {
    int total = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(&value, &total, 1, MPI_INT, MPI_SUM, comm_, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return total;
  }

  MPI_Comm comm_;
  int rank_;
};

}  // namespace

// ThreadSanitizer sees Open MPI's calls to the C library, but not the atomics that order them.
extern "C" const char* __tsan_default_suppressions() {  // NOLINT(bugprone-reserved-identifier)
  return "race:libmpi.so\nrace:libopen-pal.so\nrace:/mca_*.so\ndeadlock:/mca_*.so\nrace:libpmix.so\n";
}

int main(int argc, char** argv) {
  int provided = 0;
  const bool funneled = argc > 1 && std::string_view(argv[1]) == "--funneled";
  MPI_Init_thread(&argc, &argv, funneled ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  int rank = 0;
  MPI_Comm_rank(comm, &rank);

  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (rank != 0) {
    delete listeners.Release(listeners.default_result_printer());
    delete listeners.Release(listeners.default_xml_generator());
  }
  listeners.Append(new RankListener(comm, rank));
  const int status = RUN_ALL_TESTS();

  MPI_Comm_free(&comm);
  MPI_Finalize();
  return status;
}
