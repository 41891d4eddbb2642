#pragma once

#include "dsm/service/service.hpp"
#include "sched/broker/agency.hpp"

#include <memory>

namespace plenum::sched {

/// A server's way to its late workers.
class Gate : public Recruiter {
 public:
  /// Lets all of them go.
  virtual ~Gate() = default;

  /// Passes on what they have sent, and dismisses those that have gone or been silent for a lease.
  virtual void poll(Time now, Agency& agency) = 0;
  virtual Time deadline() const = 0;
  virtual void deliver(Endpoint guest, base::Bytes stream) = 0;
};

/// How the reason begins for which such a worker is dropped.
inline constexpr std::string_view nonsense_mark = "sent nonsense: ";
inline std::string sent_nonsense(const base::Corrupt& fault) { return std::string(nonsense_mark) + fault.what(); }

/// It starts no thread and opens nothing until a worker is requested.
std::unique_ptr<Gate> open_gate(dsm::ServiceHost& host);

}  // namespace plenum::sched
