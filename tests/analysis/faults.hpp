#pragma once

#include <chrono>
#include <thread>

#include <plenum/dsm.hpp>

namespace plenum::faults {

struct Case {
  Runtime& runtime;
  Group world;
  bool healthy;
  std::uint64_t steps;
};

// Work is a sleep, so that the programs behave alike on any number of cores.
inline void work_for(std::chrono::microseconds time) { std::this_thread::sleep_for(time); }

inline void expect(bool holds) {
  if (!holds) throw Error("the result is wrong");
}

void stencil(const Case&);
void page_rank(const Case&);
void uneven(const Case&);
void late_sender(const Case&);
void wandering_tasks(const Case&);
void tickets(const Case&);

}  // namespace plenum::faults
