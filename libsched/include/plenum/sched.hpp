#pragma once

// The task pool, and the shared objects that its tasks use.

#include <plenum/dsm.hpp>
#include <plenum/sched/pool.hpp>
