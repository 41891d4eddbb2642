// Global Arrays as its manual advises: direct access to local data, and non-blocking gets that overlap computation.
#include <cblas.h>
#include <ga.h>
#include <macdecls.h>
#include <mpi.h>

#include <array>

#include "jacobi/stencil.hpp"
#include "programs.hpp"

namespace plenum::bench {
namespace {

template <class T>
class GlobalArray {
 public:
  /// Of one or two dimensions, whose first is split evenly over the ranks.
  explicit GlobalArray(int rows, int columns = 0) : GlobalArray(columns == 0 ? 1 : 2, {rows, columns}, 0) {}
  /// Split along one axis.
  GlobalArray(int dimensions, std::array<int, 3> shape, std::size_t axis) {
    std::array<int, 3> least_chunk = shape;
    least_chunk[axis] = -1;
    std::string name = "array";
    handle_ = NGA_Create(std::is_same_v<T, double> ? C_DBL : C_LONG, dimensions, shape.data(), name.data(),
                         least_chunk.data());
    GA_Zero(handle_);
    NGA_Distribution(handle_, GA_Nodeid(), low_.data(), high_.data());
  }
  GlobalArray(const GlobalArray&) = delete;
  GlobalArray& operator=(const GlobalArray&) = delete;
  ~GlobalArray() { GA_Destroy(handle_); }

  operator int() const { return handle_; }
  std::size_t begin() const { return low_[0]; }
  std::size_t end() const { return high_[0] + 1; }

  template <class Use>
  void access(const Use& use) {
    T* data = nullptr;
    std::array<int, 2> strides{};
    NGA_Access(handle_, low_.data(), high_.data(), static_cast<void*>(&data), strides.data());
    use(data);
    NGA_Release_update(handle_, low_.data(), high_.data());
  }

 private:
  int handle_ = 0;
  std::array<int, 3> low_{};
  std::array<int, 3> high_{};
};

/// A patch as Global Arrays names it.
struct Corners {
  explicit Corners(const Patch& patch)
      : low{patch.row, patch.column},
        high{patch.row + patch.rows - 1, patch.column + patch.columns - 1},
        stride(patch.columns) {}

  std::array<int, 2> low, high;
  int stride;
};

struct Matrix : GlobalArray<double> {
  Matrix() : GlobalArray(side, side) {}

  static void barrier() { GA_Sync(); }
  void get(const Patch& patch, std::span<double> out) const {
    Corners at(patch);
    NGA_Get(*this, at.low.data(), at.high.data(), out.data(), &at.stride);
  }
  void add(const Patch& patch, std::span<double> values) const {
    Corners at(patch);
    double one = 1;
    GA_Init_fence();
    NGA_Acc(*this, at.low.data(), at.high.data(), values.data(), &at.stride, &one);
    GA_Fence();
  }
};

class Store {
 public:
  Store() { GA_Create_mutexes(1); }
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() { GA_Destroy_mutexes(); }

  template <class Use>
  void as_owner(const Use& use) {
    if (GA_Nodeid() == 1) words_.access(use);
  }
  static void barrier() { GA_Sync(); }
  static void bare_barrier() { GA_Sync(); }

  Word get(std::size_t index) {
    Word value = 0;
    get(index, {&value, 1});
    return value;
  }
  void get(std::size_t start, std::span<Word> out) {
    int low = store_words + start;
    int high = low + out.size() - 1;
    NGA_Get(words_, &low, &high, out.data(), &no_stride_);
  }
  void put_and_release(std::size_t index, Word value) { put_and_fence(words_, store_words + index, value); }
  Word fetch_add(std::size_t index) {
    int at = store_words + index;
    return NGA_Read_inc(words_, &at, 1);
  }
  Word increment_under_lock() {
    int at = 0;
    Word before = 0;
    GA_Lock(0);
    NGA_Get(counter_, &at, &at, &before, &no_stride_);
    put_and_fence(counter_, at, before + 1);
    GA_Unlock(0);
    return before;
  }
  void choose(const std::vector<std::size_t>& indices) {
    chosen_.assign(indices.begin(), indices.end());
    for (int& index : chosen_) index += store_words;
  }
  void gather(std::span<Word> out) { NGA_Gather_flat(words_, out.data(), chosen_.data(), chosen_.size()); }

 private:
  void put_and_fence(int array, int at, Word value) {
    GA_Init_fence();
    NGA_Put(array, &at, &at, &value, &no_stride_);
    GA_Fence();
  }

  GlobalArray<Word> words_{2 * store_words};
  GlobalArray<Word> counter_{2};
  std::vector<int> chosen_;
  int no_stride_ = 1;
};

class Table {
 public:
  Table() { NGA_Alloc_gatscat_buf(gups::look_ahead); }
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() { NGA_Free_gatscat_buf(); }

  void add(std::span<const std::size_t> indices, std::span<const Word> values) {
    indices_.assign(indices.begin(), indices.end());
    Word one = 1;
    NGA_Scatter_acc_flat(words_, const_cast<Word*>(values.data()), indices_.data(), indices_.size(), &one);
  }
  static void barrier() { GA_Sync(); }
  std::vector<Word> own_half() {
    std::vector<Word> half;
    words_.access([&](const Word* data) { half.assign(data, data + table_words / 2); });
    return half;
  }

 private:
  GlobalArray<Word> words_{table_words};
  std::vector<int> indices_;
};

// Tasks come from a shared counter, and the next pair of tiles arrives while one is multiplied.
class Product {
 public:
  template <class Value>
  void fill(const Value& value) {
    for (Matrix* factor : {&a_, &b_}) {
      factor->access([&](double* data) {
        for (std::size_t row = a_.begin(); row < a_.end(); ++row) data = std::fill_n(data, matrix_size, value(row));
      });
    }
    GA_Zero(c_);
    GA_Zero(next_task_);
  }

  void multiply() {
    int at = 0;
    for (long task = 0; (task = NGA_Read_inc(next_task_, &at, 1)) < tiles * tiles;) compute(task / tiles, task % tiles);
    GA_Sync();
  }

  double own_sum() {
    double sum = 0;
    c_.access([&](const double* data) { sum = std::accumulate(data, data + matrix_size * matrix_size / 2, 0.0); });
    return sum;
  }

 private:
  using Matrix = GlobalArray<double>;

  struct Tile {
    void move_to(int i, int j) {
      low = {i * tile_size, j * tile_size};
      high = {low[0] + tile_size - 1, low[1] + tile_size - 1};
    }
    void start_get(int array, int i, int j) {
      move_to(i, j);
      NGA_NbGet(array, low.data(), high.data(), values.data(), &stride, &request);
    }
    const double* await() {
      NGA_NbWait(&request);
      return values.data();
    }

    std::array<double, tile_size * tile_size> values{};
    std::array<int, 2> low{};
    std::array<int, 2> high{};
    int stride = tile_size;
    ga_nbhdl_t request{};
  };

  void compute(int i, int j) {
    const auto start_gets = [&](int k) {
      a_tiles_[k % 2].start_get(a_, i, k);
      b_tiles_[k % 2].start_get(b_, k, j);
    };
    Tile sum;
    start_gets(0);
    for (int k = 0; k < tiles; ++k) {
      if (k + 1 < tiles) start_gets(k + 1);
      cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, tile_size, tile_size, tile_size, 1,
                  a_tiles_[k % 2].await(), tile_size, b_tiles_[k % 2].await(), tile_size, 1, sum.values.data(),
                  tile_size);
    }
    double one = 1;
    sum.move_to(i, j);
    NGA_Acc(c_, sum.low.data(), sum.high.data(), sum.values.data(), &sum.stride, &one);
  }

  Matrix a_{matrix_size, matrix_size};
  Matrix b_{matrix_size, matrix_size};
  Matrix c_{matrix_size, matrix_size};
  GlobalArray<Word> next_task_{2};
  std::array<Tile, 2> a_tiles_;
  std::array<Tile, 2> b_tiles_;
};

class Jacobi {
 public:
  explicit Jacobi(int size) : size_(size) {
    even_.access([&](double* data) { jacobi::initialise(rows(data), begin_, end_, size_); });
    GA_Sync();
  }

  void step() {
    current_->access([&](const double* from) { next_->access([&](double* to) { relax(rows(from), rows(to)); }); });
    GA_Sync();
    std::swap(current_, next_);
  }

  bool verify(std::size_t steps) {
    bool right = false;
    current_->access(
        [&](const double* data) { right = jacobi::matches_serial_sweep(rows(data), begin_, end_, size_, steps); });
    return right;
  }

 private:
  template <class T>
  jacobi::Rows<T> rows(T* data) const {
    return {data, begin_, static_cast<std::size_t>(size_)};
  }

  void relax(jacobi::Rows<const double> from, jacobi::Rows<double> to) {
    const int rank = GA_Nodeid();
    std::array<int, 2> low{size_ / 2 - rank, 0};
    std::array<int, 2> high{low[0], size_ - 1};
    ga_nbhdl_t request{};
    NGA_NbGet(*current_, low.data(), high.data(), halo_.data(), &size_, &request);
    jacobi::relax(from, to, begin_ + rank, end_ - 1 + rank, size_);
    NGA_NbWait(&request);
    if (rank == 0) {
      jacobi::relax_row(from[end_ - 2], from[end_ - 1], halo_.data(), to[end_ - 1], size_);
    } else {
      jacobi::relax_row(halo_.data(), from[begin_], from[begin_ + 1], to[begin_], size_);
    }
  }

  int size_;
  GlobalArray<double> even_{size_, size_};
  GlobalArray<double> odd_{size_, size_};
  GlobalArray<double>* current_ = &even_;
  GlobalArray<double>* next_ = &odd_;
  std::size_t begin_ = even_.begin();
  std::size_t end_ = even_.end();
  std::vector<double> halo_ = std::vector<double>(size_);
};

// Both faces are under way at once, and those of the first axis while the other planes are computed.
// Faces across the later axes go through an array of their own, packed. Fetched in place they took a hundred times as
// long between domains, and some came with wrong values.
class Heat {
 public:
  Heat(int size, std::size_t axis)
      : block_(half_of_cube(size, axis, GA_Nodeid())), axis_(axis), even_(size, axis), odd_(size, axis) {
    even_.points.access([&](double* data) { heat::initialise(block_, data); });
    publish(even_);
  }

  void step() {
    std::array<ga_nbhdl_t, 2> requests{};
    halo_.for_each_face([&](std::size_t axis, std::size_t side, std::vector<double>& values) {
      if (axis != 0) {
        Corners row({static_cast<int>(3 - 2 * GA_Nodeid() - side), 0, 1, static_cast<int>(values.size())});
        return NGA_NbGet(current_->faces, row.low.data(), row.high.data(), values.data(), &row.stride, &requests[side]);
      }
      const heat::Block face = block_.face(axis, side);
      std::array<int, 3> low{}, high{}, extents{};
      for (std::size_t d = 0; d < 3; ++d) high[d] = (low[d] = face.begin[d]) + (extents[d] = face.extents[d]) - 1;
      NGA_NbGet(current_->points, low.data(), high.data(), values.data(), &extents[1], &requests[side]);
    });
    current_->points.access([&](const double* from) {
      next_->points.access([&](double* to) {
        const std::size_t planes = block_.extents[0];
        // Only whole planes leave work to do meanwhile.
        if (axis_ == 0) heat::relax(block_, from, halo_, to, 1, planes - 1);
        for (ga_nbhdl_t& request : requests) NGA_NbWait(&request);
        if (axis_ != 0) return heat::relax(block_, from, halo_, to, 0, planes);
        heat::relax(block_, from, halo_, to, 0, 1);
        heat::relax(block_, from, halo_, to, planes - 1, planes);
      });
    });
    publish(*next_);
    std::swap(current_, next_);
  }

  bool verify(std::size_t steps) {
    double error = 0;
    current_->points.access([&](const double* data) { error = heat::error_after(steps, block_, data); });
    return error < heat::tolerance;
  }

 private:
  struct Cube {
    Cube(int size, std::size_t axis) : points(3, {size, size, size}, axis), faces(4, size * size) {}
    GlobalArray<double> points, faces;  // a row for each rank's lowest layer, and one for its highest
  };

  void publish(Cube& cube) {
    const std::size_t length = axis_ == 1 ? block_.size : 1, depth = block_.extents[axis_];
    const std::size_t area = block_.size * block_.size;
    cube.points.access([&](const double* points) {
      cube.faces.access([&](double* faces) {
        for (std::size_t at = 0; axis_ != 0 && at < area; at += length) {
          for (std::size_t k = 0; k < length; ++k) {
            faces[at + k] = points[at * depth + k];
            faces[area + at + k] = points[at * depth + (depth - 1) * length + k];
          }
        }
      });
    });
    GA_Sync();
  }

  heat::Block block_;
  std::size_t axis_;
  heat::Halo halo_{block_};
  Cube even_, odd_;
  Cube* current_ = &even_;
  Cube* next_ = &odd_;
};

// Tasks come from a shared counter. A task's six gets are under way together, and so are its six accumulates.
class Fock {
 public:
  explicit Fock(const fock::Basis& basis) : basis_(basis) {}

  void prepare(std::size_t round) {
    density_.access([&](double* data) {
      for (std::size_t at = density_.begin() * n_; at < density_.end() * n_; ++at)
        *data++ = fock::density_at(at / n_, at % n_, round);
    });
    GA_Zero(sums_);
    GA_Zero(next_task_);
  }

  void build() {
    int first = 0;
    double one = 1;
    for (std::size_t task = 0; (task = NGA_Read_inc(next_task_, &first, 1)) < basis_.tasks();) {
      quartet_.choose(task);
      for_all(quartet_.density, [&](Corners& at, double* values, ga_nbhdl_t* request) {
        NGA_NbGet(density_, at.low.data(), at.high.data(), values, &at.stride, request);
      });
      quartet_.contract();
      for_all(quartet_.sums, [&](Corners& at, double* values, ga_nbhdl_t* request) {
        NGA_NbAcc(sums_, at.low.data(), at.high.data(), values, &at.stride, &one, request);
      });
    }
    GA_Sync();
  }

  std::size_t count_wrong(std::size_t round) const {
    std::vector<double> sums(basis_.size() * basis_.size());
    Corners all({0, 0, n_, n_});
    NGA_Get(sums_, all.low.data(), all.high.data(), sums.data(), &all.stride);
    GA_Sync();
    return count_wrong_in(sums, basis_, round);
  }

 private:
  template <class Start>
  void for_all(std::array<fock::Tile, 6>& six, const Start& start) const {
    const auto width = static_cast<int>(basis_.tile);
    std::array<ga_nbhdl_t, 6> requests{};
    for (std::size_t k = 0; k < six.size(); ++k) {
      Corners at({static_cast<int>(six[k].row), static_cast<int>(six[k].column), width, width});
      start(at, six[k].values.data(), &requests[k]);
    }
    for (ga_nbhdl_t& request : requests) NGA_NbWait(&request);
  }

  fock::Basis basis_;
  int n_ = static_cast<int>(basis_.size());
  fock::Quartet quartet_{basis_};
  GlobalArray<double> density_{n_, n_}, sums_{n_, n_};
  GlobalArray<Word> next_task_{2};
};

void time_everything(const Request& request) {
  const Harness harness(request, "GA", MPI_COMM_WORLD, GA_Sync);
  // Each part frees its arrays, since a GA_Sync visits all that exist.
  {
    Store store;
    time_operations(harness, store);
  }
  time_gups<Table>(harness);
  time_matmul<Product>(harness);
  time_jacobi<Jacobi>(harness);
  time_data_touched_once<Matrix>(harness);
  time_heat<Heat>(harness);
  time_fock<Fock>(harness);
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::bench::benchmark_main(argc, argv, [&](const auto& request) {
    MPI_Init(&argc, &argv);
    GA_Initialize();
    MA_init(C_DBL, 1 << 20, 1 << 20);
    plenum::bench::time_everything(request);
    GA_Terminate();
    return MPI_Finalize();
  });
}
