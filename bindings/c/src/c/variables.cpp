#include "c/arguments.hpp"
#include "c/handles.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace plenum::c {
namespace {

using detail::VariableCore;

VariableCore& variable_of(plenum_variable variable, plenum_type type) {
  const Entry& entry = handles.at(variable.id, Kind::variable);
  check_type(type, entry.type, "the variable");
  return *static_cast<VariableCore*>(entry.object.get());
}

/// Sets `value` to what was seen, and says whether that changed it.
bool differs(void* value, VariableCore::Value seen) {
  if (std::memcmp(value, seen.data(), seen.size()) == 0) return false;
  std::memcpy(value, seen.data(), seen.size());
  return true;
}

}  // namespace
}  // namespace plenum::c

using namespace plenum;
using namespace plenum::c;

int plenum_variable_create(plenum_group group, const char* name, plenum_type type, const void* initial,
                           plenum_variable* variable) {
  return guarded(__func__, [&] {
    plenum_variable& handle = cleared(variable);
    detail::GroupCore& core = core_of(group);
    const detail::Type known = type_from(type);
    std::vector<std::byte> value(core.rank() == 0 ? known.size : 0);
    if (initial != nullptr) std::copy_n(static_cast<const std::byte*>(initial), value.size(), value.begin());
    handle.id = add_to(group, Kind::variable, core.variable(need(name, "name"), known, value), type);
  });
}

int plenum_variable_load(plenum_variable variable, plenum_type type, void* value) {
  return guarded(__func__, [&] {
    const VariableCore::Value seen = variable_of(variable, type).load();
    std::memcpy(need(value, "value"), seen.data(), seen.size());
  });
}

int plenum_variable_store(plenum_variable variable, plenum_type type, const void* value) {
  return guarded(__func__, [&] {
    VariableCore& core = variable_of(variable, type);
    core.store(bytes_at(value, core.type, "value"));
  });
}

int plenum_variable_fetch_add(plenum_variable variable, plenum_type type, const void* value, void* old) {
  return guarded(__func__, [&] {
    VariableCore& core = variable_of(variable, type);
    number_from(type);
    core.fetch_add(need(value, "value"), need(old, "old"));
  });
}

int plenum_variable_compare_exchange(plenum_variable variable, plenum_type type, void* expected, const void* desired,
                                     int* exchanged) {
  return guarded(__func__, [&] {
    VariableCore& core = variable_of(variable, type);
    const VariableCore::Value next = bytes_at(desired, core.type, "desired");
    need(expected, "expected");
    need(exchanged, "exchanged");
    core.modify([&](VariableCore::Value seen) {
      *exchanged = differs(expected, seen) ? 0 : 1;
      return *exchanged != 0 ? std::optional(next) : std::nullopt;
    });
  });
}

int plenum_variable_wait(plenum_variable variable, plenum_type type, void* value) {
  return guarded(__func__, [&] {
    need(value, "value");
    variable_of(variable, type).wait([&](VariableCore::Value seen) { return differs(value, seen); });
  });
}

int plenum_variable_free(plenum_variable* variable) { return free_handle(__func__, variable, Kind::variable); }
