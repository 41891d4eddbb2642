#include "algebra/contenders.hpp"

extern "C" void dgemm_(const char*, const char*, const int* m, const int* n, const int* k, const double* alpha,
                       const double* a, const int* lda, const double* b, const int* ldb, const double* beta, double* c,
                       const int* ldc, std::size_t, std::size_t);

namespace plenum::bench {
namespace {

/// Over each rank's share, with no barrier.
class PlainLoops final : public SharedTrio {
 public:
  using SharedTrio::SharedTrio;

  double perform(Call call, int a, int b, int c) override {
    const Box<2> own = arrays_[c].local_box();
    const std::size_t count = own[0].size() * own[1].size();
    const auto first = arrays_[a].read(own), second = arrays_[b].read(own);
    const auto third = arrays_[c].update(own);
    const double *x = first.data(), *y = second.data();
    double *z = third.data(), sum = 0;
    if (call == Call::add) std::transform(x, x + count, y, z, [](double p, double q) { return 0.5 * p + 0.5 * q; });
    if (call == Call::scale) std::transform(z, z + count, z, [](double p) { return -1 * p; });
    if (call == Call::copy) std::copy_n(x, count, z);
    if (call != Call::dot) return 0;
    for (std::size_t i = 0; i < count; ++i) sum += x[i] * y[i];
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, world_.comm());
    return sum;
  }
};

/// Squares in each rank's own memory. For a product each has all of b, so nothing travels.
class PrivateTrio final : public Trio {
 public:
  PrivateTrio(const Group& world, const Case& which)
      : comm_(world.comm()), rank_(world.rank()), n_(which.rows), has_all_of_b_(which.call == Call::multiply) {
    for (int matrix = 0; matrix < 3; ++matrix) values_[matrix].resize(is_whole(matrix) ? n_ * n_ : half_ * n_);
    if (!has_all_of_b_) sent_ = received_ = std::vector<double>(half_ * half_);
  }

  void for_each_own(int matrix, const Visit& visit) override {
    const std::size_t first = is_whole(matrix) ? 0 : rank_ * half_;
    visit_rows(values_[matrix].data(), first, first + values_[matrix].size() / n_, n_, visit);
  }

  double perform(Call call, int a, int b, int c) override {
    const double *x = values_[a].data(), one = 1, zero = 0;
    double* z = values_[c].data();
    const int n = static_cast<int>(n_), half = n / 2, other = 1 - rank_;
    if (call == Call::multiply) {
      dgemm_("N", "N", &n, &half, &n, &one, values_[b].data(), &n, x, &n, &zero, z, &n, 1, 1);
      return 0;
    }
    // The rank's own block goes straight to its place.
    transpose_block(x + rank_ * half_, z + rank_ * half_, n_);
    transpose_block(x + other * half_, sent_.data(), half_);
    std::array<int, 2> counts{}, starts{};
    counts[other] = half * half;
    MPI_Alltoallv(sent_.data(), counts.data(), starts.data(), MPI_DOUBLE, received_.data(), counts.data(),
                  starts.data(), MPI_DOUBLE, comm_);
    for (std::size_t i = 0; i < half_; ++i) std::copy_n(&received_[i * half_], half_, z + i * n_ + other * half_);
    return 0;
  }

 private:
  bool is_whole(int matrix) const { return has_all_of_b_ && matrix == 1; }

  /// As Plenum does it: in tiles that pass through a buffer, with the next rows prefetched.
  void transpose_block(const double* from, double* to, std::size_t to_stride) const {
    constexpr std::size_t side = 64, ahead = 4;
    alignas(64) std::array<std::array<double, side + 8>, side> tile;
    const auto prefetch = [](const double* row) {
      for (std::size_t at = 0; at < side; at += 8) __builtin_prefetch(row + at);
    };
    for (std::size_t top = 0; top < half_; top += side) {
      for (std::size_t left = 0; left < half_; left += side) {
        for (std::size_t j = left; j < left + side; ++j) {
          if (j + ahead < half_) prefetch(from + (j + ahead) * n_ + top);
          std::copy_n(from + j * n_ + top, side, tile[j - left].data());
        }
        for (std::size_t i = top; i < top + side; ++i) {
          if (i + ahead < half_) prefetch(to + (i + ahead) * to_stride + left);
          for (std::size_t j = 0; j < side; ++j) to[i * to_stride + left + j] = tile[j][i - top];
        }
      }
    }
  }

  MPI_Comm comm_;
  int rank_;
  std::size_t n_, half_ = n_ / 2;
  bool has_all_of_b_;
  std::array<std::vector<double>, 3> values_;
  std::vector<double> sent_, received_;
};

}  // namespace

std::pair<std::string, std::unique_ptr<Trio>> by_hand(const Group& world, const Case& which) {
  if (which.call < Call::transpose) return {"plain loops", std::make_unique<PlainLoops>(world, which)};
  return {which.call == Call::multiply ? "two dgemms" : "MPI_Alltoall", std::make_unique<PrivateTrio>(world, which)};
}

}  // namespace plenum::bench
