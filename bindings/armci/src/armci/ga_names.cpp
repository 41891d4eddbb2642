#include "armci/ga_names.hpp"

// Its integers have 4 or 8 bytes, by its build. In a register, a long argument and an int result suit both.
extern "C" {
[[gnu::weak]] int pnga_initialized();
[[gnu::weak]] int pnga_verify_handle(long handle);
[[gnu::weak]] void pnga_inquire_name(long handle, char** name);
}

namespace plenum::armci {

/// It takes the lowest free handle. Handles that are taken but not yet allocated leave gaps, and overlays are new
/// without an allocation, so this looks somewhat past the last array.
std::optional<GaNames::Array> GaNames::newest() {
  constexpr long first_handle = -1000, longest_gap = 256;
  if (pnga_initialized == nullptr || pnga_verify_handle == nullptr || pnga_inquire_name == nullptr) return {};
  if (pnga_initialized() == 0) return {};
  std::optional<long> found;
  for (long handle = first_handle, end = handle + longest_gap; handle < end; ++handle) {
    if (pnga_verify_handle(handle) == 0) {
      seen_.erase(handle);
      continue;
    }
    end = handle + longest_gap;
    if (seen_.insert(handle).second) found = handle;
  }
  if (!found) return {};
  char* text = nullptr;
  pnga_inquire_name(*found, &text);
  std::string name = text;
  name.erase(name.find_last_not_of(' ') + 1);  // Fortran's padding
  return Array{*found, name};
}

}  // namespace plenum::armci
