#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness.hpp"

/// Single operations, written once for all contenders. Each gives a Store: `store_words` words that live at rank 1
/// and that rank 0 uses.
namespace plenum::bench {

using Word = long;
inline constexpr std::size_t store_words = std::size_t{1} << 21U;

/// Has the owner give word i the value i + stamp, with a new stamp each time.
template <class Store>
class Rewriter {
 public:
  explicit Rewriter(Store& store) : store_(store) {}

  // Twice, so that a contender which sends new values ahead to its readers has seen them go unread, and stopped.
  void operator()() {
    for (int time = 0; time < 2; ++time) {
      ++stamp_;
      store_.as_owner([this](Word* words) { std::iota(words, words + store_words, stamp_); });
      store_.barrier();
    }
  }
  Word expected(std::size_t index) const { return static_cast<Word>(index) + stamp_; }

 private:
  Store& store_;
  Word stamp_ = 0;
};

/// Times `operation(k)` on rank 0, for k from 0 up, and checks that it returns true. Returns how many there were.
template <class Operation>
std::size_t time_on_rank_0(const Harness& harness, const std::string& name, const Operation& operation) {
  std::size_t done = 0;
  bool right = true;
  harness.time_loop(name, [&](std::size_t count) {
    bool all = true;
    const std::size_t first = std::exchange(done, done + count);
    if (harness.rank() != 0) return;
    for (std::size_t k = first; k < first + count; ++k) all &= operation(k);
    right &= all;
  });
  harness.check(name, right);
  return done;
}

template <class Store>
void time_rereads(const Harness& harness, Store& store, Rewriter<Store>& rewrite) {
  const std::string name = "re-read 8 B";
  if (!harness.wants(name)) return;
  rewrite();
  time_on_rank_0(harness, name, [&](std::size_t k) { return store.get(k % 512) == rewrite.expected(k % 512); });
}

// Each is far from the one before. They fit in the processor's cache, so that the memory's latency hides nothing.
template <class Store>
void time_scattered_rereads(const Harness& harness, Store& store, Rewriter<Store>& rewrite) {
  const std::string name = "scattered re-read 8 B";
  if (!harness.wants(name)) return;
  constexpr std::size_t words = 1 << 17, count = 1024;
  std::mt19937 random(1);
  std::vector<std::size_t> indices(count);
  for (std::size_t& index : indices) index = random() % words;
  rewrite();
  std::vector<Word> all(words);
  if (harness.rank() == 0) store.get(0, all);
  time_on_rank_0(harness, name, [&](std::size_t k) {
    const std::size_t index = indices[k % count];
    return store.get(index) == rewrite.expected(index);
  });
}

// The pieces are far apart and read in no order, so that neither large blocks nor read-ahead make one a hit.
template <class Store>
void time_first_reads(const Harness& harness, Store& store, Rewriter<Store>& rewrite, const std::string& size,
                      std::size_t words) {
  const std::string name = "first read " + size;
  if (!harness.wants(name)) return;
  const std::size_t spacing = std::max<std::size_t>(words, 1 << 15);
  std::vector<std::size_t> starts(store_words / spacing);
  for (std::size_t k = 0; k < starts.size(); ++k) starts[k] = k * spacing;
  std::shuffle(starts.begin(), starts.end(), std::mt19937(1));

  std::vector<Word> piece(words);
  bool right = true;
  harness.time_batches(name, starts.size(), std::ref(rewrite), [&] {
    if (harness.rank() != 0) return;
    for (const std::size_t start : starts) {
      store.get(start, piece);
      right &= piece.front() == rewrite.expected(start) && piece.back() == rewrite.expected(start + words - 1);
    }
  });
  harness.check(name, right);
}

template <class Store>
void time_gathers(const Harness& harness, Store& store, Rewriter<Store>& rewrite) {
  const std::string name = "gather 10,000";
  if (!harness.wants(name)) return;
  std::mt19937 random(1);
  std::vector<std::size_t> indices(10'000);
  std::vector<Word> values(indices.size());
  bool right = true;
  const auto prepare = [&] {
    rewrite();
    for (std::size_t& index : indices) index = random() % store_words;
    store.choose(indices);
  };
  harness.time_batches(name, 1, prepare, [&] {
    if (harness.rank() == 0) store.gather(values);
  });
  for (std::size_t k = 0; harness.rank() == 0 && k < indices.size(); ++k)
    right &= values[k] == rewrite.expected(indices[k]);
  harness.check(name, right);
}

template <class Store>
void check_word_0(const Harness& harness, const std::string& name, Store& store, Word expected) {
  bool right = true;
  store.as_owner([&](const Word* words) { right = words[0] == expected; });
  store.barrier();
  harness.check(name, right);
}

template <class Store>
void time_writes(const Harness& harness, Store& store, Rewriter<Store>& rewrite) {
  if (const std::string name = "put 8 B and release"; harness.wants(name)) {
    const std::size_t puts = time_on_rank_0(harness, name, [&](std::size_t k) {
      store.put_and_release(0, static_cast<Word>(k));
      return true;
    });
    check_word_0(harness, name, store, static_cast<Word>(puts - 1));
  }
  if (const std::string name = "fetch-add"; harness.wants(name)) {
    rewrite();
    const std::size_t adds =
        time_on_rank_0(harness, name, [&](std::size_t k) { return store.fetch_add(0) == rewrite.expected(k); });
    check_word_0(harness, name, store, rewrite.expected(adds));
  }
}

template <class Store>
void time_synchronisation(const Harness& harness, Store& store) {
  if (const std::string name = "lock, update, unlock"; harness.wants(name)) {
    Word updates = 0;
    harness.time_loop(name, [&](std::size_t count) {
      for (std::size_t k = 0; k < count / 2; ++k) store.increment_under_lock();
      updates += static_cast<Word>(count);
      store.barrier();
    });
    harness.check(name, harness.rank() != 0 || store.increment_under_lock() == updates);
  }
  if (const std::string name = "barrier"; harness.wants(name)) {
    harness.time_loop(name, [&](std::size_t count) {
      for (std::size_t k = 0; k < count; ++k) store.bare_barrier();
    });
  }
}

template <class Store>
void time_all_first_reads(const Harness& harness, Store& store, Rewriter<Store>& rewrite) {
  time_first_reads(harness, store, rewrite, "8 B", 1);
  time_first_reads(harness, store, rewrite, "4 KiB", 1 << 9);
  time_first_reads(harness, store, rewrite, "64 KiB", 1 << 13);
  time_first_reads(harness, store, rewrite, "1 MiB", 1 << 17);
}

template <class Store>
void time_operations(const Harness& harness, Store& store) {
  Rewriter rewrite(store);
  time_rereads(harness, store, rewrite);
  time_scattered_rereads(harness, store, rewrite);
  time_all_first_reads(harness, store, rewrite);
  time_writes(harness, store, rewrite);
  time_synchronisation(harness, store);
  time_gathers(harness, store, rewrite);
}

}  // namespace plenum::bench
