#include "threads/survey.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace plenum::threads {
namespace {

using namespace std::string_view_literals;

bool is_plumbing_library(std::string_view path) {
  constexpr std::array prefixes{"libplenum_"sv, "libmpi"sv,   "libopen-"sv, "mca_"sv,  "libmca_"sv,
                                "libpmix"sv,    "libevent"sv, "libhdf5"sv,  "libuc"sv, "libfabric"sv};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  // A thread's body that ends with a call returns from that into this library.
  return !name.starts_with("libplenum_threads") &&
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// The names of all that a module needs or offers, each ended by a zero.
std::string_view names_in(const dl_phdr_info& module) {
  std::uintptr_t start = 0, size = 0;
  for (const ElfW(Phdr) & segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(module.dlpi_addr + segment.p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
      if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
  }
  // The loader makes the address absolute in most modules.
  return {reinterpret_cast<const char*>(start < module.dlpi_addr ? start + module.dlpi_addr : start), size};
}

/// Such as `syscall`, by which latches, barriers and semaphores of C++ wait.
const char* sign_of_unseen_order(std::string_view names) {
  constexpr std::array signs{"syscall\0"sv,     "__atomic_futex"sv,     "GOMP_task"sv,
                             "GOMP_doacross"sv, "GOMP_loop_doacross"sv, "GOMP_parallel_start"sv,
                             "GOMP_target"sv,   "GOMP_teams"sv,         "__kmpc_"sv,
                             "_ZN3tbb"sv,       "thrd_create"sv};
  const auto* sign =
      std::ranges::find_if(signs, [&](std::string_view one) { return names.find(one) != std::string_view::npos; });
  return sign != signs.end() ? sign->data() : nullptr;
}

}  // namespace

Survey::Survey() {
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* state) {
        Survey& survey = *static_cast<Survey*>(state);
        const std::string_view path = module->dlpi_name, names = names_in(*module);
        if (is_plumbing_library(path)) {
          for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
            const std::uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
            if (segment.p_type == PT_LOAD) survey.plumbing_.emplace_back(begin + segment.p_memsz, begin);
          }
        } else if (path.empty() || (names.find("libplenum_") != std::string_view::npos &&
                                    path.find("libplenum_") == std::string_view::npos)) {
          if (const char* sign = sign_of_unseen_order(names)) survey.unseen_order_ = sign;
        }
        return 0;
      },
      this);
  std::ranges::sort(plumbing_);
}

bool Survey::is_plumbing(const void* address) const {
  const auto place = reinterpret_cast<std::uintptr_t>(address);
  const auto range = std::ranges::upper_bound(plumbing_, place, {}, [](const auto& one) { return one.first; });
  return range != plumbing_.end() && range->second <= place;
}

}  // namespace plenum::threads
