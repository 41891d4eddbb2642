#pragma once

#include "dsm/keeper/office.hpp"

namespace plenum::dsm::keeper {

/// In the first domain: says when the journal is cut, and tells all keepers what has come of that and of snapshots.
/// A cut starts only when the last is on every disk.
class Pacer {
 public:
  using Warn = std::function<void(const std::string&)>;

  Pacer(Office& office, Saving& saving, Warn warn) : office_(office), saving_(saving), warn_(std::move(warn)) {}

  void on_nudge(bool is_urgent);
  /// Every domain has done its part of the last wave.
  void on_echo(const Echo&);
  void on_snapshot(const Part& outcome);
  /// Every rank has left a job that may have failed.
  void on_ending();
  /// Takes back what it has said of a saved state.
  void on_removal() const;
  Clock::time_point tick(Clock::time_point now);

 private:
  void announce(News news) { office_.send(0, std::move(news)); }
  void warn_once(const std::string& fault, std::string_view outcome);

  Office& office_;
  Saving& saving_;
  Warn warn_;
  std::optional<Wave> wave_;
  std::uint64_t cut_ = 0, stable_ = 0;
  /// Two, since a later launch takes a second cut as proof that the first was whole.
  std::uint64_t wanted_at_once_ = 2;
  std::uint64_t snapshot_ = 0;  // the last that is whole or has failed
  Clock::time_point next_cut_;
  bool is_wanted_ = false, is_halted_ = false, has_warned_ = false, was_asked_ = false, owes_saved_ = false,
       owes_over_ = false;
};

}  // namespace plenum::dsm::keeper
