#pragma once

#include "dsm/server/server.hpp"
#include "dsm/simulation/plain_segment.hpp"
#include "sched/server/station.hpp"

namespace plenum::sched {

/// A real server with its gate, but no network. It has an array, a variable, one member who is in a run, and room for
/// one late worker. What goes wrong for the job throws std::logic_error.
class Harbour final : dsm::Environment {
 public:
  static constexpr int member = 0, guest = 1;
  static constexpr std::uint64_t tasks = 40;
  static constexpr dsm::ObjectId array = 1, variable = 2;

  explicit Harbour(RunKind kind = RunKind::map);

  /// A message of the pool's, or of libdsm's, as the worker's session would send it.
  static Buffer sealed(const ToBroker& message, Bytes writes = {});
  static void add_frame(Buffer& bytes, const Frame& frame) { append_frame(bytes, encode_frame(frame)); }
  /// The bytes with which a worker gets as far as its first chunk.
  static Buffer greeting();
  /// Those of a worker that goes on to do all that one may, and leaves.
  static Buffer conversation(RunKind kind);

  /// What the worker has written to its connection.
  void receive(Bytes bytes);
  /// One for the worker's last chunk.
  Report report_of(int worker);
  /// The guest hangs up, and the member does all that is left. Returns the number of tasks in the outcome.
  std::uint64_t finish();

  std::string dismissal;
  std::uint64_t workers_joined = 0;

 private:
  class Board;

  void tell(Bytes from_member);
  void hear(int worker, Bytes stream);

  dsm::Scratch& scratch(int) override { return scratch_; }
  void wake() override {}
  void kill(int, const std::string& reason) override { throw std::logic_error(reason); }
  void report(const std::string& text) override { throw std::logic_error(text); }
  void warn(const std::string& text) override { throw std::logic_error(text); }

  const RunKind kind_;
  const dsm::Job job_{.seats = {{}}};
  test::PlainSegment segment_{64, 1 << 14};
  dsm::Board board_{};
  dsm::Scratch scratch_;
  FrameReader frames_;
  std::vector<News> news_;
  std::array<dsm::Inbox, 2> inboxes_;
  std::array<Intervals, 2> grants_;
  std::optional<std::uint64_t> outcome_;
  bool has_greeted_ = false;
  dsm::Server server_{job_, 0, segment_, 0, board_, {1 << 20, 1 << 20}, *this};
};

/// For a fuzzer: the first byte picks the kind of run, and the rest come from a worker. Returns why that was dropped.
/// Throws if the job does not finish.
std::string endure(Bytes input);
/// Inputs at which nothing is wrong, one for each kind.
std::vector<Buffer> sound_inputs();

}  // namespace plenum::sched
