#pragma once

// What keepers say to each other, and what a rank tells its own.

#include "dsm/service/journal.hpp"
#include "dsm/store/names.hpp"

#include <variant>

namespace plenum::dsm::keeper {

/// Each has a thread of its own, so that no long copy holds up a cut.
enum class Lane : std::uint8_t { journal, bulk };
constexpr Lane last_of(Lane /*tag*/) { return Lane::bulk; }

// Down the tree of domains, and up again.

struct Wave {
  enum Phase : std::uint8_t { freeze, seal, thaw };
  Phase phase = freeze;
  std::uint64_t cut = 0;
  auto fields() { return std::tie(phase, cut); }
};
constexpr Wave::Phase last_of(Wave::Phase /*tag*/) { return Wave::thaw; }

struct Echo {
  std::string fault{};
  std::vector<RecordId> superseded{};
  auto fields() { return std::tie(fault, superseded); }
};

struct News {
  enum Kind : std::uint8_t {
    stable,       ///< the cut `number` is on every disk
    halted,       ///< a disk has failed, and there will be no more cuts
    snapshot,     ///< that of step `number` is whole
    no_snapshot,  ///< it could not be written
    saved,        ///< as was asked for
    over,         ///< the job has failed, and nothing more will be saved
  };
  Kind kind = stable;
  std::uint64_t number = 0;
  std::vector<RecordId> superseded{};
  auto fields() { return std::tie(kind, number, superseded); }
};
constexpr News::Kind last_of(News::Kind /*tag*/) { return News::over; }

/// Asks for a cut.
struct Nudge {
  bool is_urgent = false;
  auto fields() { return std::tie(is_urgent); }
};

// Between a record's broker, the servers that apply its writes, and their homes. Each is answered with a Receipt.

struct Writes {
  std::uint64_t ticket = 0;
  RecordId record{};
  Bytes log{};
  std::vector<Touch> touches{};
  auto fields() { return std::tie(ticket, record, log, touches); }
};

/// Asks for variables' values.
struct Sample {
  std::uint64_t ticket = 0;
  RecordId record{};
  std::vector<ObjectId> variables{};
  bool with_elements = false;  ///< the home is to record the touched elements now
  auto fields() { return std::tie(ticket, record, variables, with_elements); }
};

/// Asks a holder to apply an inherited record's writes, and to pass on its notes.
struct Unpack {
  std::uint64_t ticket = 0;
  RecordId record{}, into{};
  Bytes objects{};
  auto fields() { return std::tie(ticket, record, into, objects); }
};

struct Notes {
  std::uint64_t ticket = 0;
  RecordId record{};
  std::vector<Blob> notes{};
  auto fields() { return std::tie(ticket, record, notes); }
};

/// A piece of a file, for the disk that keeps its copy.
struct Copy {
  enum Ending : std::uint8_t { none, sync, commit };
  std::uint64_t ticket = 0;
  store::FileName name{};
  std::uint64_t offset = 0;
  Ending ending = none;
  Bytes bytes{};
  auto fields() { return std::tie(ticket, name, offset, ending, bytes); }
};
constexpr Copy::Ending last_of(Copy::Ending /*tag*/) { return Copy::commit; }

struct Receipt {
  std::uint64_t ticket = 0;
  std::string fault{};
  std::vector<StoredObject> variables{};
  auto fields() { return std::tie(ticket, fault, variables); }
};

/// The copies of these files are no longer needed.
struct Discard {
  std::vector<store::FileName> names;
  auto fields() { return std::tie(names); }
};

/// From a rank: it has written a part of a snapshot, or failed to. From a keeper to the first: the same, with its copy.
struct Part {
  std::uint64_t step = 0, part = 0;
  std::uint64_t parts = 0;  ///< 0 if its writer may have been lost
  std::string fault{};
  auto fields() { return std::tie(step, part, parts, fault); }
};

using Message = std::variant<Wave, Echo, News, Nudge, Writes, Sample, Unpack, Notes, Copy, Receipt, Discard, Part>;

}  // namespace plenum::dsm::keeper
