#pragma once

// What the clerk and its workers say. A task is a command that is still to run, and they are numbered from 0.

#include "base/wire.hpp"
#include "farm/settings.hpp"

namespace plenum::farm {

inline Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view text_of(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// Pieces of output on their way from one worker.
inline constexpr int most_untaken = 8;

/// How one try of a command ended.
struct Ending {
  std::string host{};
  double start = 0, seconds = 0;  ///< the start is in seconds since 1970
  int status = 0, signal = 0;     ///< as in GNU parallel's log: the status is -1 if the farm ended the command
  bool left_processes = false;

  bool succeeded() const { return status == 0 && signal == 0; }
  /// As shells and the loader say that a program is missing, or cannot be run.
  bool lacked_program() const { return status == 126 || status == 127; }
  auto fields() { return std::tie(host, start, seconds, status, signal, left_processes); }
};

struct ToClerk {
  enum class Kind : std::uint8_t {
    hello,   ///< to the rank's own server: `out` has the processes that would end its command, were it lost
    input,   ///< `out` has the next piece of the input
    begin,   ///< `out` has the settings, and `task` is 1 if the input has been sent
    claim,   ///< the worker wants to run `task`
    output,  ///< more of the command's output
    ended,   ///< the rest of it, and `ending`
    lost,    ///< the worker has died, and so has its command
    finish,  ///< the pool's run is over
  };
  friend constexpr Kind last_of(Kind /*tag*/) { return Kind::finish; }

  Kind kind{};
  std::uint64_t task = 0;
  Bytes out{}, err{};
  Ending ending{};

  auto fields() { return std::tie(kind, task, out, err, ending); }
};

struct ToWorker {
  enum class Kind : std::uint8_t {
    setup,    ///< `words` is the commands' environment
    run,      ///< the command with this `number` in the input, whose arguments are `words`
    expire,   ///< it has run for too long
    stop,     ///< end it unreported, and run no other
    taken,    ///< a piece of input or output has been dealt with
    done,     ///< with the task that was claimed
    ready,    ///< there are `number` tasks
    verdict,  ///< `number` is the farm's exit status, and `words` has the reason unless that is 0
  };
  friend constexpr Kind last_of(Kind /*tag*/) { return Kind::verdict; }

  Kind kind{};
  std::uint64_t number = 0;
  Words words{};
  std::chrono::nanoseconds timeout{};

  auto fields() { return std::tie(kind, number, words, timeout); }
};

template <class... T>
Buffer packed(const T&... values) {
  Buffer bytes;
  (pack(bytes, values), ...);
  return bytes;
}

}  // namespace plenum::farm
