#pragma once

#include <map>
#include <string>

namespace plenum::inline base {

/// The nanoseconds in each unit of time that users may type, by its name in lower case.
std::map<std::string, double> time_units();

/// Three significant digits and a unit, as in "25.0 us", "1.20 s" or "4.00 KiB".
std::string format_seconds(double seconds);
std::string format_bytes(double bytes);

}  // namespace plenum::inline base
