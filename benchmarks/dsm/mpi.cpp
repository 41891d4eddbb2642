// The peers that need only MPI: one-sided calls for single operations, messages for whole programs, and two floors.
#include <mpi.h>

#include <array>
#include <cstring>

#include "jacobi/stencil.hpp"
#include "programs.hpp"

namespace plenum::bench {
namespace {

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void world_barrier() { MPI_Barrier(MPI_COMM_WORLD); }

// One passive-target epoch for the whole run, with a flush to complete each call.
class RmaStore {
 public:
  RmaStore() {
    MPI_Win_allocate(store_words * sizeof(Word), sizeof(Word), MPI_INFO_NULL, MPI_COMM_WORLD, &words_, &window_);
    Word* counter = nullptr;
    MPI_Win_allocate(sizeof(Word), sizeof(Word), MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &counter_window_);
    *counter = 0;
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
    barrier();
  }
  RmaStore(const RmaStore&) = delete;
  RmaStore& operator=(const RmaStore&) = delete;
  ~RmaStore() {
    MPI_Win_unlock_all(window_);
    MPI_Win_free(&window_);
    MPI_Win_free(&counter_window_);
  }

  template <class Use>
  void as_owner(const Use& use) {
    MPI_Win_sync(window_);
    if (own_rank() == 1) use(words_);
  }
  void barrier() {
    MPI_Win_sync(window_);
    world_barrier();
  }
  static void bare_barrier() { world_barrier(); }

  Word get(std::size_t index) {
    Word value = 0;
    get(index, {&value, 1});
    return value;
  }
  void get(std::size_t start, std::span<Word> out) {
    MPI_Get(out.data(), out.size(), MPI_LONG, 1, start, out.size(), MPI_LONG, window_);
    MPI_Win_flush(1, window_);
  }
  void put_and_release(std::size_t index, Word value) {
    MPI_Put(&value, 1, MPI_LONG, 1, index, 1, MPI_LONG, window_);
    MPI_Win_flush(1, window_);
  }
  Word fetch_add(std::size_t index) {
    const Word one = 1;
    Word before = 0;
    MPI_Fetch_and_op(&one, &before, MPI_LONG, 1, index, MPI_SUM, window_);
    MPI_Win_flush(1, window_);
    return before;
  }
  Word increment_under_lock() {
    Word before = 0;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, counter_window_);
    MPI_Get(&before, 1, MPI_LONG, 0, 0, 1, MPI_LONG, counter_window_);
    MPI_Win_flush(0, counter_window_);
    const Word after = before + 1;
    MPI_Put(&after, 1, MPI_LONG, 0, 0, 1, MPI_LONG, counter_window_);
    MPI_Win_unlock(0, counter_window_);
    return before;
  }
  void choose(const std::vector<std::size_t>& indices) { chosen_.assign(indices.begin(), indices.end()); }
  void gather(std::span<Word> out) {
    MPI_Datatype scattered = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(chosen_.size(), 1, chosen_.data(), MPI_LONG, &scattered);
    MPI_Type_commit(&scattered);
    MPI_Get(out.data(), out.size(), MPI_LONG, 1, 0, 1, scattered, window_);
    MPI_Win_flush(1, window_);
    MPI_Type_free(&scattered);
  }

 private:
  Word* words_ = nullptr;
  MPI_Win window_ = MPI_WIN_NULL;
  MPI_Win counter_window_ = MPI_WIN_NULL;
  std::vector<int> chosen_;
};

// The floor in one domain: rank 0 copies from memory that it shares with rank 1.
class MappedStore {
 public:
  MappedStore() {
    MPI_Aint size = own_rank() * store_words * sizeof(Word);
    int unit = sizeof(Word);
    MPI_Win_allocate_shared(size, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &words_, &window_);
    MPI_Win_shared_query(window_, 1, &size, &unit, &words_);
  }
  MappedStore(const MappedStore&) = delete;
  MappedStore& operator=(const MappedStore&) = delete;
  ~MappedStore() { MPI_Win_free(&window_); }

  template <class Use>
  void as_owner(const Use& use) {
    if (own_rank() == 1) use(words_);
  }
  static void barrier() { world_barrier(); }
  void get(std::size_t start, std::span<Word> out) { std::memcpy(out.data(), words_ + start, out.size_bytes()); }

 private:
  Word* words_ = nullptr;
  MPI_Win window_ = MPI_WIN_NULL;
};

// The floor between domains: a message each way, with both ranks doing nothing else.
void time_round_trips(const Harness& harness, const std::string& name) {
  if (!harness.wants(name)) return;
  const int other = 1 - harness.rank();
  harness.time_loop(name, [&](std::size_t count) {
    for (Word word = 0; count > 0; --count) {
      if (other == 1) MPI_Send(&word, 1, MPI_LONG, other, 0, MPI_COMM_WORLD);
      MPI_Recv(&word, 1, MPI_LONG, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (other == 0) MPI_Send(&word, 1, MPI_LONG, other, 0, MPI_COMM_WORLD);
    }
  });
}

// Each batch's updates for the other half travel in one message.
class MessageTable {
 public:
  void add(std::span<const std::size_t> indices, std::span<const Word> values) {
    std::array<std::size_t, 2> counts{};
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const std::size_t owner = indices[k] / half_.size();
      buckets_[owner][counts[owner]++] = {static_cast<Word>(indices[k] % half_.size()), values[k]};
    }
    const int other = 1 - rank_;
    MPI_Request sent = MPI_REQUEST_NULL;
    MPI_Isend(buckets_[other].data(), 2 * counts[other], MPI_LONG, other, 0, MPI_COMM_WORLD, &sent);
    apply(buckets_[rank_], counts[rank_]);
    MPI_Status status;
    int words = 0;
    MPI_Recv(buckets_[rank_].data(), 2 * gups::look_ahead, MPI_LONG, other, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_LONG, &words);
    apply(buckets_[rank_], words / 2);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
  }
  static void barrier() { world_barrier(); }
  std::vector<Word> own_half() const { return {half_.begin(), half_.end()}; }

 private:
  using Bucket = std::array<std::array<Word, 2>, gups::look_ahead>;

  void apply(const Bucket& bucket, std::size_t count) {
    for (std::size_t k = 0; k < count; ++k) half_[bucket[k][0]] += bucket[k][1];
  }

  int rank_ = own_rank();
  std::vector<Word> storage_ = std::vector<Word>(table_words / 2);
  std::span<Word, table_words / 2> half_{storage_};
  std::array<Bucket, 2> buckets_{};
};

// Each rank has half of the rows and a halo, which travels while the other rows are computed.
class HaloJacobi {
 public:
  explicit HaloJacobi(std::size_t size) : size_(size) {
    jacobi::initialise({current_.data(), first_, size_}, begin_, end_, size_);
  }

  void step() {
    const jacobi::Rows<double> halo{current_.data(), first_, size_};
    const jacobi::Rows<const double> from{current_.data(), first_, size_};
    const jacobi::Rows<double> to{next_.data(), first_, size_};
    const std::size_t edge = rank_ == 0 ? end_ - 1 : begin_;
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(halo[rank_ == 0 ? end_ : first_], size_, MPI_DOUBLE, 1 - rank_, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(from[edge], size_, MPI_DOUBLE, 1 - rank_, 0, MPI_COMM_WORLD, &requests[1]);
    jacobi::relax(from, to, begin_ + rank_, end_ - 1 + rank_, size_);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    jacobi::relax(from, to, edge, edge + 1, size_);
    current_.swap(next_);
  }

  bool verify(std::size_t steps) const {
    return jacobi::matches_serial_sweep({current_.data(), first_, size_}, begin_, end_, size_, steps);
  }

 private:
  std::size_t size_;
  int rank_ = own_rank();
  std::size_t begin_ = rank_ * size_ / 2;
  std::size_t end_ = begin_ + size_ / 2;
  std::size_t first_ = begin_ - rank_;
  std::vector<double> current_ = std::vector<double>((size_ / 2 + 1) * size_);
  std::vector<double> next_ = current_;
};

// Faces are packed where they are not contiguous. Those of the first axis travel while the other planes are computed.
class HaloHeat {
 public:
  HaloHeat(std::size_t size, std::size_t axis) : block_(half_of_cube(size, axis, own_rank())), axis_(axis) {
    heat::initialise(block_, current_.data());
  }

  void step() {
    const int other = 1 - own_rank(), count = static_cast<int>(block_.size * block_.size);
    std::array<MPI_Request, 4> requests{};
    for (const int side : {0, 1})
      MPI_Irecv(halo_.faces[axis_][side].data(), count, MPI_DOUBLE, other, side, MPI_COMM_WORLD, &requests[side]);
    for (const int side : {0, 1})
      MPI_Isend(packed(side), count, MPI_DOUBLE, other, 1 - side, MPI_COMM_WORLD, &requests[2 + side]);
    const std::size_t planes = block_.extents[0];
    const auto relax = [&](std::size_t first, std::size_t last) {
      heat::relax(block_, current_.data(), halo_, next_.data(), first, last);
    };
    if (axis_ == 0) relax(1, planes - 1);
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    relax(0, axis_ == 0 ? 1 : planes);
    if (axis_ == 0) relax(planes - 1, planes);
    current_.swap(next_);
  }

  bool verify(std::size_t steps) const { return heat::error_after(steps, block_, current_.data()) < heat::tolerance; }

 private:
  const double* packed(std::size_t side) {
    const std::size_t n = block_.size, layer = side * (n / 2 - 1);
    if (axis_ == 0) return &current_[layer * n * n];
    std::vector<double>& out = outgoing_.faces[axis_][side];
    for (std::size_t i = 0; i < n && axis_ == 1; ++i) std::copy_n(&current_[(i * n / 2 + layer) * n], n, &out[i * n]);
    for (std::size_t row = 0; row < n * n && axis_ == 2; ++row) out[row] = current_[row * (n / 2) + layer];
    return out.data();
  }

  heat::Block block_;
  std::size_t axis_;
  heat::Halo halo_{block_}, outgoing_{block_};
  std::vector<double> current_ = std::vector<double>(block_.points());
  std::vector<double> next_ = current_;
};

// Each rank has the whole density and a matrix of its own, and takes every other task.
class ReplicatedFock {
 public:
  explicit ReplicatedFock(const fock::Basis& basis) : basis_(basis) {}

  void prepare(std::size_t round) {
    for (std::size_t at = 0; at < n_ * n_; ++at) density_[at] = fock::density_at(at / n_, at % n_, round);
    std::ranges::fill(sums_, 0);
  }

  void build() {
    const std::size_t width = basis_.tile;
    for (std::size_t task = own_rank(); task < basis_.tasks(); task += 2) {
      quartet_.choose(task);
      for (fock::Tile& tile : quartet_.density) {
        for (std::size_t i = 0; i < width; ++i)
          std::copy_n(&density_[(tile.row + i) * n_ + tile.column], width, &tile.values[i * width]);
      }
      quartet_.contract();
      for (const fock::Tile& tile : quartet_.sums) {
        for (std::size_t i = 0; i < width; ++i) {
          double* row = &sums_[(tile.row + i) * n_ + tile.column];
          std::transform(row, row + width, &tile.values[i * width], row, std::plus());
        }
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, sums_.data(), static_cast<int>(sums_.size()), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }

  std::size_t count_wrong(std::size_t round) const { return count_wrong_in(sums_, basis_, round); }

 private:
  fock::Basis basis_;
  std::size_t n_ = basis_.size();
  fock::Quartet quartet_{basis_};
  std::vector<double> density_ = std::vector<double>(n_ * n_), sums_ = density_;
};

class GatheredPageRank {
 public:
  GatheredPageRank() {
    graph_.initialise(&current_[own_]);
    share();
  }

  void step() {
    graph_.step(steps_++, current_.data(), &next_[own_]);
    current_.swap(next_);
    share();
  }
  bool verify(std::size_t steps) const { return graph_.verify(steps, &current_[own_]); }

 private:
  void share() {
    constexpr int half = HalfGraph::half;
    const std::array counts{half, half}, starts{0, half};
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, current_.data(), counts.data(), starts.data(), MPI_DOUBLE,
                   MPI_COMM_WORLD);
  }

  HalfGraph graph_{own_rank()};
  std::size_t own_ = own_rank() * HalfGraph::half, steps_ = 0;
  std::vector<double> current_ = std::vector<double>(HalfGraph::vertices), next_ = current_;
};

void time_everything(const Request& request) {
  const auto harness_for = [&](const char* who) { return Harness(request, who, MPI_COMM_WORLD, world_barrier); };
  {
    RmaStore store;
    time_operations(harness_for("MPI RMA"), store);
  }
  time_gups<MessageTable>(harness_for("plain MPI"));
  time_jacobi<HaloJacobi>(harness_for("plain MPI"));
  time_heat<HaloHeat>(harness_for("plain MPI"));
  time_fock<ReplicatedFock>(harness_for("plain MPI"));
  time_steps<GatheredPageRank>(harness_for("plain MPI"), page_rank_case);

  if (request.layout == "one domain") {
    MappedStore store;
    Rewriter rewrite(store);
    time_first_reads(harness_for("memcpy"), store, rewrite, "1 MiB", 1 << 17);
  } else {
    for (const char* name : {"get 8 B, once", "fetch-add"}) time_round_trips(harness_for("round trip"), name);
  }
}

}  // namespace
}  // namespace plenum::bench

int main(int argc, char** argv) {
  return plenum::bench::benchmark_main(argc, argv, [&](const auto& request) {
    MPI_Init(&argc, &argv);
    plenum::bench::time_everything(request);
    return MPI_Finalize();
  });
}
