#pragma once

// Shared arrays, variables and mutexes for MPI programs.

#include <plenum/dsm/array.hpp>
#include <plenum/dsm/checkpoint.hpp>
#include <plenum/dsm/files.hpp>
#include <plenum/dsm/group.hpp>
#include <plenum/dsm/index.hpp>
#include <plenum/dsm/mutex.hpp>
#include <plenum/dsm/patch.hpp>
#include <plenum/dsm/runtime.hpp>
#include <plenum/dsm/tracing.hpp>
#include <plenum/dsm/variable.hpp>
#include <plenum/dsm/view.hpp>
#include <plenum/error.hpp>
