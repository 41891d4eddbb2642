#pragma once

#include "plenum/error.hpp"

namespace plenum::inline base {

/// A file or a message does not hold what it should.
struct Corrupt : Error {
  using Error::Error;
};

}  // namespace plenum::inline base
