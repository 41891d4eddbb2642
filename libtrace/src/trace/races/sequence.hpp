#pragma once

#include <functional>

#include "trace/read/trace.hpp"

namespace plenum::trace {

/// Passes the chosen rows to `visit` in order of time, and a thread's rows at one time in their own order. It reads
/// them twice, and holds only those that the files have out of order.
void scan_in_order(Trace& trace, const Scan& scan, const std::function<void(const Event&)>& visit);

}  // namespace plenum::trace
