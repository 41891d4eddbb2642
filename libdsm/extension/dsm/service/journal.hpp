#pragma once

// How a service keeps the record of work that a later launch of the job can restore. docs/state-format.md has the
// files.

#include "base/buffer.hpp"
#include "dsm/service/touch.hpp"

#include <plenum/detail/function_ref.hpp>

#include <compare>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace plenum::dsm {

using Blob = std::vector<std::byte>;

/// A piece of collective work, by a name that outlasts a launch.
struct WorkName {
  std::string group;
  std::uint64_t step = 0;    ///< 0 before the job's Checkpoint is made, then 1, and one more after each offer()
  std::uint64_t number = 0;  ///< within the step

  auto fields() { return std::tie(group, step, number); }
  auto operator<=>(const WorkName&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 sees a 0 in it
};

/// One launch's record of such work.
struct RecordId {
  std::uint64_t launch = 0;  ///< 0 if there is none
  std::uint64_t domain = 0, serial = 0, step = 0;

  auto fields() { return std::tie(launch, domain, serial, step); }
  explicit operator bool() const { return launch != 0; }
  auto operator<=>(const RecordId&) const = default;  // NOLINT(modernize-use-nullptr): Clang 14 sees a 0 in it
};

/// An object whose path a rank's newer objects have too, and how many of those there are.
struct Namesake {
  ObjectId id = 0;
  std::uint64_t age = 0;
  auto fields() { return std::tie(id, age); }
  bool operator==(const Namesake&) const = default;
};

/// An array or a variable, as a file describes it.
struct StoredObject {
  ObjectId id = 0;  ///< in the launch that wrote it
  std::string path{};
  std::uint64_t age = 0;
  std::uint64_t size = 0, type_name = 0, scalar = 0;
  std::vector<std::uint64_t> shape{};  ///< none for a variable
  Blob value{};                        ///< a variable's

  auto fields() { return std::tie(id, path, age, size, type_name, scalar, shape, value); }
};

/// How a record ends.
enum class Closure : std::uint8_t {
  broken_off,
  whole,
  with_failures,  ///< it counts as whole only once the job has gone on from it
  abandoned,      ///< none of it may be restored
};

/// What an earlier launch recorded of one piece of work.
struct Inherited {
  RecordId record;
  WorkName name{};
  Blob signature{};
  std::uint64_t stamp = 0;  ///< the logical time at which it began, in its launch
  bool is_whole = false;
  std::uint32_t build = 0;     ///< the checksum of the executable that began it
  bool is_same_build = false;  ///< as this launch's
  std::uint64_t tasks = 0;
  std::vector<StoredObject> objects{};
  std::vector<int> holders{};  ///< the domains that can read its parts

  auto fields() { return std::tie(record, name, signature, stamp, is_whole, build, tasks, objects, holders); }
};

/// Rewrites a record's notes as fewer that say the same. It runs on another thread.
using Condenser = void (*)(detail::FunctionRef<std::optional<Bytes>()> next, detail::FunctionRef<void(Bytes)> emit);

/// The service's side. Some times a second the journal is cut: all that the job has committed by then is saved as one.
class JournalUser {
 public:
  /// Notes all commits so far. From its return until is_cutting() ends, it notes no more, has no later commit applied,
  /// and neither begins nor closes a record.
  virtual void on_cut() = 0;
  /// Whether the writes of all commits before the cut are visible.
  virtual bool is_still() const = 0;
  /// Something that it may have been waiting for has changed.
  virtual void proceed(Clock::time_point now) = 0;

 protected:
  ~JournalUser() = default;
};

/// An inherited record on its way back: its array writes are applied, and its notes come here in order.
class Replay {
 public:
  virtual ~Replay() = default;
  virtual std::optional<Blob> next_note() = 0;
  virtual bool is_done() const = 0;
  /// Empty unless some of it could not be read.
  virtual const std::string& fault() const = 0;
};

/// A server's part of the job's journal. No call blocks, and none calls the JournalUser before it returns.
class Journal {
 public:
  virtual void attach(JournalUser&, Condenser) = 0;
  virtual bool is_cutting() const = 0;
  /// The disk is behind, so the user should hold up whoever makes long notes.
  virtual bool is_congested() const = 0;

  /// Gives each record once.
  virtual std::optional<Inherited> claim(const WorkName&) = 0;
  /// `objects` is from Port::resolve(). Unless `into` is none, the writes are recorded there again.
  virtual std::unique_ptr<Replay> replay(const Inherited&, Bytes objects, RecordId into) = 0;

  virtual RecordId open(const WorkName&) = 0;
  /// From here on the record counts, in place of `former`.
  virtual void begin(RecordId, const WorkName&, std::uint64_t stamp, Bytes signature, const std::vector<Namesake>&,
                     RecordId former) = 0;
  /// Says that there is something to note, so that a cut will come.
  virtual void ask_for_cut() = 0;
  /// `tasks` are those done so far. With `lasts`, condensing will not make the note shorter.
  virtual void note(RecordId, Blob note, std::uint64_t tasks, bool lasts) = 0;
  /// The variable's value is recorded at each cut, and at the close.
  virtual void watch(RecordId, ObjectId variable, int home) = 0;
  /// Some call of apply() had touches.
  virtual void watch_elements(RecordId) = 0;
  /// Calls `closed` once the program may change what was watched.
  virtual void close(RecordId, Closure, std::function<void()> closed) = 0;

  /// As ServiceHost::apply, in any domain. The writes are recorded too, and so are the touched elements' values.
  virtual void apply(RecordId, Buffer held_writes, std::vector<Touch>, std::function<void()> visible) = 0;

 protected:
  ~Journal() = default;
};

}  // namespace plenum::dsm
