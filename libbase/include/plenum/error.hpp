#pragma once

#include <stdexcept>

namespace plenum {

/// The base of every exception that Plenum throws.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The program asked for something wrong: options, bounds, span sizes, types or mismatched collectives.
struct UsageError : Error {
  using Error::Error;
};

/// Memory, disk or workers ran out.
struct ResourceError : Error {
  using Error::Error;
};

/// A rank that the call needs died or failed.
struct RankLost : Error {
  using Error::Error;
};

}  // namespace plenum
