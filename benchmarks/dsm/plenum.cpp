#include <cblas.h>

#include <array>
#include <mutex>
#include <plenum/dsm.hpp>
#include <plenum/sched.hpp>

#include "fock/builder.hpp"
#include "heat/solver.hpp"
#include "jacobi/solver.hpp"
#include "programs.hpp"

namespace plenum::bench {
namespace {

// The store is the second half of an array, which is rank 1's share.
class Store {
 public:
  explicit Store(Runtime& runtime) : runtime_(runtime) {}

  template <class Use>
  void as_owner(const Use& use) {
    if (world_.rank() != 1) return;
    const auto view = words_.update(words_.local_range());
    use(view.data());
  }
  void barrier() { world_.barrier(); }
  void bare_barrier() { world_.barrier(); }

  Word get(std::size_t index) { return words_.get(store_words + index); }
  void get(std::size_t start, std::span<Word> out) {
    words_.get({store_words + start, store_words + start + out.size()}, out);
  }
  void put_and_release(std::size_t index, Word value) {
    words_.put(store_words + index, value);
    runtime_.release();
  }
  Word fetch_add(std::size_t index) { return words_.fetch_add(store_words + index, 1); }
  Word increment_under_lock() {
    const std::scoped_lock lock(mutex_);
    const Word before = counter_.get(0);
    counter_.put(0, before + 1);
    return before;
  }
  void choose(const std::vector<std::size_t>& indices) {
    chosen_ = indices;
    for (std::size_t& index : chosen_) index += store_words;
  }
  void gather(std::span<Word> out) { words_.gather(chosen_, out); }

 private:
  Runtime& runtime_;
  Group world_ = runtime_.world();
  Array<Word> words_ = world_.array<Word>("words", 2 * store_words);
  Array<Word> counter_ = world_.array<Word>("counter", 1);
  Mutex mutex_ = world_.mutex("mutex");
  std::vector<std::size_t> chosen_;
};

class Matrix {
 public:
  explicit Matrix(Runtime& runtime) : runtime_(runtime) {}

  template <class Use>
  void access(const Use& use) {
    const auto view = array_.update(array_.local_box());
    use(view.data());
  }
  void barrier() { runtime_.world().barrier(); }
  void get(const Patch& patch, std::span<double> out) { array_.get(box_of(patch), out); }
  void add(const Patch& patch, std::span<double> values) {
    array_.accumulate(box_of(patch), values);
    runtime_.release();
  }

 private:
  static Box<2> box_of(const Patch& patch) {
    return {{patch.row, patch.row + patch.rows}, {patch.column, patch.column + patch.columns}};
  }

  Runtime& runtime_;
  Array<double, 2> array_ = runtime_.world().array<double, 2>("matrix", {side, side});
};

struct Heat : heat::Solver {
  Heat(const Group& world, std::size_t size, std::size_t axis)
      : Solver(world, size, heat::cut_into({axis == 0 ? 2U : 1U, axis == 1 ? 2U : 1U, axis == 2 ? 2U : 1U}, size)) {}
};

class PageRank {
 public:
  explicit PageRank(Group world) : world_(std::move(world)) {
    {
      const auto own = current_.write(mine_);
      graph_.initialise(own.data());
    }
    world_.barrier();
  }

  void step() {
    {
      const auto all = current_.read({0, HalfGraph::vertices});
      const auto own = next_.write(mine_);
      graph_.step(steps_++, all.data(), own.data());
    }
    world_.barrier();
    std::swap(current_, next_);
  }

  bool verify(std::size_t steps) const {
    const auto own = current_.read(mine_);
    return graph_.verify(steps, own.data());
  }

 private:
  Group world_;
  HalfGraph graph_{world_.rank()};
  Array<double> current_ = world_.array<double>("even", HalfGraph::vertices);
  Array<double> next_ = world_.array<double>("odd", HalfGraph::vertices);
  Range mine_ = current_.local_range();
  std::size_t steps_ = 0;
};

class Table {
 public:
  explicit Table(Group world) : world_(std::move(world)) {}

  void add(std::span<const std::size_t> indices, std::span<const Word> values) {
    words_.scatter_accumulate(indices, values);
  }
  void barrier() { world_.barrier(); }
  std::vector<Word> own_half() const {
    std::vector<Word> half(table_words / 2);
    words_.get(words_.local_range(), half);
    return half;
  }

 private:
  Group world_;
  Array<Word> words_ = world_.array<Word>("table", table_words);
};

class Product {
 public:
  explicit Product(Group world) : world_(std::move(world)) {}

  template <class Value>
  void fill(const Value& value) {
    for (std::size_t row = mine_.begin; row < mine_.end; ++row) {
      for (const Matrix& factor : {a_, b_}) factor.fill({{row, row + 1}, {0, matrix_size}}, value(row));
    }
    c_.fill({mine_, {0, matrix_size}}, 0);
    world_.barrier();
  }

  void multiply() {
    pool_.for_each(tiles * tiles, [this](std::size_t task) {
      std::array<double, tile_size * tile_size> sum{};
      for (std::size_t k = 0; k < tiles; ++k) {
        const auto a = a_.read(tile(task / tiles, k));
        const auto b = b_.read(tile(k, task % tiles));
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, tile_size, tile_size, tile_size, 1, a.data(),
                    a.stride(0), b.data(), b.stride(0), 1, sum.data(), tile_size);
      }
      c_.accumulate(tile(task / tiles, task % tiles), sum);
    });
  }

  double own_sum() const {
    std::vector<double> rows(mine_.size() * matrix_size);
    c_.get({mine_, {0, matrix_size}}, rows);
    return std::accumulate(rows.begin(), rows.end(), 0.0);
  }

 private:
  using Matrix = Array<double, 2>;

  static Box<2> tile(std::size_t i, std::size_t j) {
    return {{i * tile_size, (i + 1) * tile_size}, {j * tile_size, (j + 1) * tile_size}};
  }

  Group world_;
  Matrix a_ = world_.array<double, 2>("a", {matrix_size, matrix_size});
  Matrix b_ = world_.array<double, 2>("b", {matrix_size, matrix_size});
  Matrix c_ = world_.array<double, 2>("c", {matrix_size, matrix_size});
  Range mine_ = c_.local_range();
  Pool pool_{world_};
};

void time_everything(Runtime& runtime, const Request& request) {
  const Group world = runtime.world();
  const Harness harness(request, "Plenum", world.comm(), [&] { world.barrier(); });
  Store store(runtime);
  time_operations(harness, store);
  time_gups<Table>(harness, world);
  time_matmul<Product>(harness, world);
  time_jacobi<jacobi::Solver>(harness, world);
  time_data_touched_once<Matrix>(harness, runtime);
  time_heat<Heat>(harness, world);
  time_fock<fock::Builder>(harness, world);
  time_steps<PageRank>(harness, page_rank_case, world);
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::bench::benchmark_main(argc, argv, [&](const auto& request) {
    return plenum::run(argc, argv, [&](plenum::Runtime& runtime) { plenum::bench::time_everything(runtime, request); });
  });
}
