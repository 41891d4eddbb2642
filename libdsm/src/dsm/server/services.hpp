#pragma once

#include "dsm/server/copies.hpp"
#include "dsm/server/environment.hpp"
#include "dsm/server/homes.hpp"
#include "dsm/server/objects.hpp"

namespace plenum::dsm {

/// The registered services of one server.
class Services {
 public:
  Services(Context&, Environment&, Homes&, Copies&, const Objects&);

  /// For a service that this job needs, as opposed to one that is registered for all.
  using Maker = detail::FunctionRef<std::unique_ptr<Service>(ServiceHost&)>;
  void add(ServiceId, Maker);

  void on(Peer from, const message::ForService&);
  void on_departure(const message::Depart&);
  void on_guest_departure(const message::Depart&);
  void to_guest(int guest, Bytes stream);
  Clock::time_point tick(Clock::time_point now);
  bool finished() const;
  bool has_guests() const;

 private:
  class Host;

  Service* host_of(int guest) const;

  std::array<std::shared_ptr<Host>, service_count> hosts_;
  std::array<std::unique_ptr<Service>, service_count> services_;
};

}  // namespace plenum::dsm
