#pragma once

#include <armci.h>
#include <gtest/gtest.h>

#include <span>
#include <vector>

namespace plenum::test {

/// ARMCI runs for as long as a suite does, and so starts several times in one process.
class Armci : public testing::Test {
 public:
  static void SetUpTestSuite() { ARMCI_Init(); }
  static void TearDownTestSuite() { ARMCI_Finalize(); }

 protected:
  const int me = armci_msg_me(), ranks = armci_msg_nproc();
  const int next = (me + 1) % ranks, previous = (me + ranks - 1) % ranks, last = ranks - 1;
};

/// An allocation in the world, with `count` elements on this rank.
template <class T>
class Shared {
 public:
  explicit Shared(std::size_t count) : count_(count), addresses_(armci_msg_nproc()) {
    ARMCI_Malloc(addresses_.data(), count * sizeof(T));
  }
  ~Shared() { ARMCI_Free(addresses_[armci_msg_me()]); }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  T* on(int rank) const { return static_cast<T*>(addresses_[rank]); }
  std::span<T> own() const { return {on(armci_msg_me()), count_}; }
  std::vector<T> own_values() const { return {own().begin(), own().end()}; }

 private:
  std::size_t count_;
  std::vector<void*> addresses_;
};

}  // namespace plenum::test
