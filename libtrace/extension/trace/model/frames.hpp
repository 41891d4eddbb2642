#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace plenum::trace {

/// One return address of a call stack, in terms that hold in any process.
struct Frame {
  std::uint64_t address = 0;  // as the module's file has it
  std::string build_id{};     // in hexadecimal, or "-"
  std::string module{};       // the path of the program or library
};

/// A line for each frame, the innermost first: the address in hexadecimal, the build id and the module.
std::string describe_frames(const std::vector<Frame>& frames);
/// Skips any line that is no frame.
std::vector<Frame> parse_frames(const std::string& text);

}  // namespace plenum::trace
