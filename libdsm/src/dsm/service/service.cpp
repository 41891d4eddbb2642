#include "dsm/service/service.hpp"

namespace plenum::dsm {
namespace {

// The library's only global: written while the program loads, and read afterwards.
ServiceFactory& factory_of(ServiceId id) {
  static std::array<ServiceFactory, service_count> table{};
  return table.at(static_cast<std::size_t>(id));
}

}  // namespace

bool register_service(ServiceId id, ServiceFactory factory) {
  factory_of(id) = factory;
  return true;
}

ServiceFactory registered_service(ServiceId id) { return factory_of(id); }

}  // namespace plenum::dsm
