#include "trace/model/frames.hpp"

#include <fmt/format.h>

#include <sstream>

namespace plenum::trace {

std::string describe_frames(const std::vector<Frame>& frames) {
  std::string text;
  for (const Frame& frame : frames) text += fmt::format("{:x} {} {}\n", frame.address, frame.build_id, frame.module);
  return text;
}

std::vector<Frame> parse_frames(const std::string& text) {
  std::vector<Frame> frames;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Frame frame;
    if (std::getline(words >> std::hex >> frame.address >> frame.build_id >> std::ws, frame.module))
      frames.push_back(std::move(frame));
  }
  return frames;
}

}  // namespace plenum::trace
