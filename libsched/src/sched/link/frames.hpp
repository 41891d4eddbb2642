#pragma once

// What a late worker and its job say over their connection. A frame is its length in four bytes, its position in Frame,
// and its fields. The start of a Hello and all of an Ending never change, so any two releases can part with a reason.

#include "base/wire.hpp"
#include "sched/protocol/settings.hpp"
#include "trace/model/catalog.hpp"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace plenum::sched {

/// Goes up with each change to these frames, or to the pool's and libdsm's messages that a Stream carries.
inline constexpr std::uint32_t protocol_version = 1;
inline constexpr std::size_t largest_frame = std::size_t{32} << 10;
/// Each side beats this often in a lease. Silence is counted in beats, so a process that was suspended blames no one.
inline constexpr int beats_per_lease = 8;

/// Whether it can be a machine's name or a label: letters, digits, '.', '_' and '-'.
bool is_plain_name(std::string_view name);
/// Such as "Plenum 1.2.3 on x86_64".
std::string build_name();
std::string architecture();

// From either side.

struct Ending {
  enum Cause : std::uint8_t {
    left,     ///< in good order: the worker has been told to leave, or the job is over
    lost,     ///< the worker may come again
    refused,  ///< there is no point in that
  };
  friend constexpr Cause last_of(Cause /*tag*/) { return refused; }
  static constexpr std::size_t longest_reason = 2048;

  std::string reason{};
  Cause cause = lost;
  std::uint64_t running = 0;  ///< see running_word
  bool timed_out = false, own_fault = false;

  auto fields() { return std::tie(reason, cause, running, timed_out, own_fault); }
};

/// A piece of the conversation between the worker's session and its server.
struct Stream {
  static constexpr std::size_t most_bytes = largest_frame - 16;
  base::Bytes bytes;
  auto fields() { return std::tie(bytes); }
};

/// A sign of life. The job returns the worker's as an Echo.
struct Beat {
  Time sent{};
};

// From the worker.

/// Its first.
struct Hello {
  static constexpr int unasked = -1;
  static constexpr std::size_t most_labels = 64;

  std::uint32_t version = protocol_version;
  std::string machine{};
  std::vector<std::string> labels{};
  std::uint64_t token = 0;  ///< the same on each connection of one worker, of which only the last counts
  int guest = unasked;      ///< the number under which the job has asked for it

  auto fields() { return std::tie(version, machine, labels, token, guest); }
  void check() const;
};

/// Asks for the plugin of the last Brief.
struct Fetch {};

struct Briefed {
  std::string refusal{};  ///< empty if it can run the job
  auto fields() { return std::tie(refusal); }
};

/// Events for the job's trace.
struct Rows {
  struct Subject {
    std::uint8_t type = 0;
    std::uint64_t id = 0;
    std::string path{};
    auto fields() { return std::tie(type, id, path); }
  };
  /// As trace::Event, at `age` before now.
  struct Row {
    std::int64_t age, duration, task;
    std::uint64_t offset, bytes, span;
    std::uint32_t count;
    std::int32_t stride, peer;
    std::uint16_t subject, kind;
  };
  std::vector<Subject> subjects{};
  std::vector<Row> rows{};

  auto fields() { return std::tie(subjects, rows); }
  void check() const;
};

// From the job.

/// Its first, unless that is an Ending.
struct Welcome {
  std::string worker{};
  int guest = 0, ranks = 0, domains = 0;
  Time lease{};
  trace::KindSet traced = 0;
  bool is_hired = false;  ///< for the Brief that follows, so it goes if it has to refuse that

  auto fields() { return std::tie(worker, guest, ranks, domains, lease, traced, is_hired); }
};

struct Echo {
  Time sent{};
};

/// Asks an idle worker to get ready for a named job. Answered by Briefed.
struct Brief {
  std::string job{}, build{}, architecture{};
  std::string path{}, hash{};  ///< as Plugin has them
  std::uint64_t size = 0;      ///< of the plugin, or 0 if it cannot be sent

  auto fields() { return std::tie(job, build, architecture, path, hash, size); }
};

/// Of a plugin.
struct Piece {
  base::Bytes bytes;
  auto fields() { return std::tie(bytes); }
};

using Frame = std::variant<Hello, Ending, Stream, Beat, Fetch, Briefed, Rows, Welcome, Echo, Brief, Piece>;

/// Without its length. Texts that would make it too long are cut.
base::Buffer encode_frame(Frame frame);
/// Its Bytes point into `body`. Throws Corrupt.
Frame decode_frame(base::Bytes body);
/// Throws Corrupt unless a worker may begin with this, or go on with it.
Hello read_hello(base::Bytes body);
Frame read_from_worker(base::Bytes body);

/// Cuts a stream into frames.
class FrameReader {
 public:
  /// Earlier bodies become invalid.
  void add(base::Bytes bytes);
  /// The next whole body. Throws Corrupt as soon as it sees a length that no frame has.
  std::optional<base::Bytes> next();
  bool is_within_frame() const { return taken_ < buffer_.size(); }

 private:
  std::vector<std::byte> buffer_;
  std::size_t taken_ = 0;
};

void append_frame(base::Buffer& stream, base::Bytes body);

}  // namespace plenum::sched
