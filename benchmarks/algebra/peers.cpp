// Global Arrays and ScaLAPACK, in a program of their own, since Open MPI 4's RMA over TCP refuses MPI_THREAD_MULTIPLE.
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>

#include <array>

#include "algebra/cases.hpp"

extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridexit(int context);
void pdgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha, const double* a,
             const int* ia, const int* ja, const int* a_layout, const double* b, const int* ib, const int* jb,
             const int* b_layout, const double* beta, double* c, const int* ic, const int* jc, const int* c_layout);
}

namespace plenum::bench {
namespace {

/// Cut into rows, as Plenum's are.
class GlobalTrio final : public Trio {
 public:
  explicit GlobalTrio(const Case& which) : columns_(static_cast<int>(which.columns)) {
    std::array<int, 2> shape{static_cast<int>(which.rows), columns_}, least_chunk{-1, columns_};
    std::string name = "matrix";
    for (int& handle : handles_) handle = NGA_Create(C_DBL, 2, shape.data(), name.data(), least_chunk.data());
  }
  ~GlobalTrio() override {
    for (const int handle : handles_) GA_Destroy(handle);
  }

  void for_each_own(int matrix, const Visit& visit) override {
    std::array<int, 2> low{}, high{}, strides{};
    double* data = nullptr;
    NGA_Distribution(handles_[matrix], GA_Nodeid(), low.data(), high.data());
    NGA_Access(handles_[matrix], low.data(), high.data(), static_cast<void*>(&data), strides.data());
    visit_rows(data, low[0], high[0] + 1, columns_, visit);
    NGA_Release_update(handles_[matrix], low.data(), high.data());
  }

  double perform(Call call, int a, int b, int c) override {
    double half = 0.5, minus_one = -1;
    const int x = handles_[a], y = handles_[b], z = handles_[c];
    switch (call) {
      case Call::add: GA_Add(&half, x, &half, y, z); break;
      case Call::dot: return GA_Ddot(x, y);
      case Call::scale: GA_Scale(z, &minus_one); break;
      case Call::copy: GA_Copy(x, z); break;
      case Call::transpose: GA_Transpose(x, z); break;
      case Call::multiply: GA_Dgemm('N', 'N', columns_, columns_, columns_, 1, x, y, 0, z); break;
    }
    return 0;
  }

 private:
  int columns_;
  std::array<int, 3> handles_{};
};

/// Squares whose blocks of columns are dealt out to the two ranks. It only multiplies.
class CyclicTrio final : public Trio {
 public:
  explicit CyclicTrio(const Case& which) : n_(static_cast<int>(which.rows)) {
    Cblacs_get(-1, 0, &context_);
    Cblacs_gridinit(&context_, "Row", 1, 2);
    values_.fill(std::vector<double>(which.rows * which.rows / 2));
  }
  ~CyclicTrio() override { Cblacs_gridexit(context_); }

  void for_each_own(int matrix, const Visit& visit) override {
    double* element = values_[matrix].data();
    for (int own = 0; own < n_ / 2; ++own) {
      const int column = (own / block * 2 + GA_Nodeid()) * block + own % block;
      for (int row = 0; row < n_; ++row) visit(row, column, *element++);
    }
  }

  double perform(Call, int a, int b, int c) override {
    const std::array layout{1, context_, n_, n_, block, block, 0, 0, n_};
    const double one = 1, zero = 0;
    const int first = 1;
    pdgemm_("N", "N", &n_, &n_, &n_, &one, values_[a].data(), &first, &first, layout.data(), values_[b].data(), &first,
            &first, layout.data(), &zero, values_[c].data(), &first, &first, layout.data());
    return 0;
  }

 private:
  static constexpr int block = 512;

  int n_, context_ = 0;
  std::array<std::vector<double>, 3> values_;
};

void time_peers(const Request& request) {
  const Harness harness(request, "GA", MPI_COMM_WORLD, GA_Sync);
  for (const Case& which : all_cases()) {
    if (!harness.wants(which.name)) continue;
    time_case(harness, which, *std::make_unique<GlobalTrio>(which));
    if (which.call == Call::multiply && !which.is_small())
      time_case({request, "ScaLAPACK", MPI_COMM_WORLD, GA_Sync}, which, *std::make_unique<CyclicTrio>(which));
  }
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::bench::benchmark_main(argc, argv, [&](const auto& request) {
    MPI_Init(&argc, &argv);
    GA_Initialize();
    MA_init(C_DBL, 1 << 26, 1 << 26);  // GA_Dgemm takes larger pieces if it has room
    plenum::bench::time_peers(request);
    GA_Terminate();
    return MPI_Finalize();
  });
}
