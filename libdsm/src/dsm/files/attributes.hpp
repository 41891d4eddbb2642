#pragma once

// Attributes that any program wrote. One that is absent or of another kind is empty, and a damaged one throws.

#include "base/hdf5.hpp"

#include <string>
#include <vector>

namespace plenum::dsm::files {

bool has_attribute(hid_t object, const char* name);
std::string text_attribute(hid_t object, const char* name);

struct Numbers {
  std::vector<long double> values;
  bool are_real = false;
  std::size_t bytes_each = 0;
};
Numbers number_attribute(hid_t object, const char* name);

}  // namespace plenum::dsm::files
