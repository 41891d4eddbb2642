#pragma once

#include "dsm/server/services.hpp"
#include "dsm/server/variables.hpp"

#include <map>
#include <optional>

namespace plenum::dsm {

/// Ends the waits for variables when no one is left to write one. A server whose stalled ranks have stayed the same for
/// a while lists them to domain 0. Once the lists hold every rank that has not left, that asks all servers whether
/// anything has changed. If not, all were stalled at the moment it asked, with every earlier write seen.
class Stalls {
 public:
  Stalls(Context& context, Variables& variables, const Services& services)
      : context_(context), variables_(variables), services_(services) {}

  void on(Peer from, const message::Stalled&);
  void on(Peer from, const message::Recount&);
  void on(Peer from, const message::Recounted&);
  void on(Peer, const message::Hopeless& verdict) { variables_.break_stalls(verdict.epoch, verdict.why); }
  void on_departure(Departure);
  void on_guest_departure() { owes_list_ |= std::exchange(guests_objected_, false); }
  Clock::time_point tick(Clock::time_point now);

 private:
  void recount_if_all_stalled();

  Context& context_;
  Variables& variables_;
  const Services& services_;
  std::uint64_t listed_epoch_ = 0, seen_epoch_ = 0;
  std::optional<Clock::time_point> look_at_;
  bool listed_any_ = false, owes_list_ = false, guests_objected_ = false;

  // In domain 0:
  std::map<int, message::Stalled> lists_;  // by domain, and none empty
  std::map<int, std::uint64_t> recounting_;
  int awaited_ = 0;
  bool all_hold_ = false, has_news_ = false, any_lost_ = false, doomed_ = false;
};

}  // namespace plenum::dsm
