#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include <plenum/error.hpp>

namespace plenum::trace {

/// Takes output piece by piece, and throws when it cannot.
using Sink = std::function<void(std::string_view)>;

/// How much a writer gathers before it calls its sink.
inline constexpr std::size_t sink_piece_bytes = std::size_t{64} << 10U;

/// The reader of a pipe has gone, as `head` does when it has seen enough. It is no failure.
struct OutputClosed : Error {
  using Error::Error;
};

/// Writes to standard output without buffering. Throws OutputClosed or ResourceError.
void write_standard_output(std::string_view text);

/// Gives `produce` a sink for the file at `path`, or for standard output if that is "-". A regular file appears whole
/// or not at all, so a page can be rewritten while it is being served. Throws UsageError if it cannot be created.
void write_output(const std::filesystem::path& path, const std::function<void(const Sink&)>& produce);

}  // namespace plenum::trace
