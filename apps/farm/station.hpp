#pragma once

#include "dsm/service/service.hpp"

namespace plenum::farm {

/// The farm's part in each server. That of rank 0's domain has the office, on a thread of its own: no fault that a job
/// survives takes a server, so the log and the output have one writer from first to last. The others pass messages on.
std::unique_ptr<dsm::Service> make_station(dsm::ServiceHost& host);

}  // namespace plenum::farm
