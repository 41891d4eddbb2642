#pragma once

#include "dsm/server/context.hpp"
#include "dsm/server/environment.hpp"
#include "dsm/server/losses.hpp"

#include <optional>

namespace plenum::dsm {

/// What the user is told, without `survive`, of a process that gives no sign of life.
std::string silence_of_rank(int rank);
std::string silence_of_server(const Job&, int domain);

/// How the job stands and how it ends: who has left, whether the other servers live, and what the user is told.
class Membership {
 public:
  Membership(Context& context, Environment& environment, Losses& losses)
      : context_(context), environment_(environment), losses_(losses) {}

  void note(const message::Depart&);
  void on(Peer from, const message::Expel&);
  void on(Peer, const message::Heartbeat&) { silent_beats_ = 0; }
  void on(Peer from, const message::Abandon&);
  void on(Peer from, const message::Goodbye&);

  /// Ends the job at once, everywhere.
  void abandon(const std::string& reason);
  Clock::time_point tick(Clock::time_point now);
  /// Says goodbye to the other servers, once every rank has left. Nothing may be sent to them afterwards.
  void try_to_finish();

  /// The servers form a ring, in which each gives heartbeats to the next.
  int successor() const { return (context_.domain + 1) % context_.job.domains; }
  int predecessor() const { return (context_.domain + context_.job.domains - 1) % context_.job.domains; }

  /// Whether the job fails for a loss that no one made up for.
  bool said_goodbye() const { return said_goodbye_; }
  bool abandoned() const { return abandoned_; }
  bool finished() const { return abandoned_ || (said_goodbye_ && goodbyes_ == context_.job.domains - 1); }

  template <class M>
  void tell_others(const M& message) {
    for (int domain = 0; domain < context_.job.domains; ++domain) {
      if (domain != context_.domain) context_.post.send({domain}, message);
    }
  }

 private:
  bool all_left() const { return context_.departures.size() == context_.job.seats.size(); }
  void announce_failure();
  void beat();
  void judge_losses();
  void stop(const std::string& reason);

  Context& context_;
  Environment& environment_;
  Losses& losses_;
  std::optional<message::Depart> failure_;  // the one to report
  std::optional<Clock::time_point> announce_at_;
  std::optional<Clock::time_point> next_beat_;
  int silent_beats_ = 0, goodbyes_ = 0;
  bool any_closed_ = false, announced_ = false, said_goodbye_ = false, abandoned_ = false;
  bool predecessor_done_ = false;
};

}  // namespace plenum::dsm
