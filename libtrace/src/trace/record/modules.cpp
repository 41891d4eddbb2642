#include "trace/record/modules.hpp"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/even_split.hpp"

namespace plenum::trace {
namespace {

std::string build_id_of(const dl_phdr_info& module) {
  for (const ElfW(Phdr) & segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const std::uint64_t alignment = std::max<std::uint64_t>(segment.p_align, 4);
    const auto* notes = reinterpret_cast<const unsigned char*>(module.dlpi_addr + segment.p_vaddr);
    for (std::uint64_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
      const std::uint64_t value = round_up(at + sizeof note + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" && note.n_descsz > 0)
        return fmt::format("{:02x}", fmt::join(notes + value, notes + value + note.n_descsz, ""));
      at = round_up(value + note.n_descsz, alignment);
    }
  }
  return "-";
}

}  // namespace

std::optional<Frame> frame_at(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    std::optional<Frame> frame{};
  } search{address};
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* state) {
        auto& [wanted, frame] = *static_cast<Search*>(state);
        const std::uintptr_t within = wanted - module->dlpi_addr;
        for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (segment.p_type == PT_LOAD && within - segment.p_vaddr < segment.p_memsz)
            frame = Frame{within, build_id_of(*module), module->dlpi_name};
        }
        return frame ? 1 : 0;
      },
      &search);
  if (!search.frame || search.frame->module.starts_with('/')) return search.frame;
  std::string& module = search.frame->module;
  std::error_code ignored;
  module = module.empty() ? std::filesystem::read_symlink("/proc/self/exe", ignored)
                          : std::filesystem::absolute(module, ignored);
  return search.frame;
}

bool is_plenum(std::string_view module) { return module.substr(module.rfind('/') + 1).starts_with("libplenum_"); }

}  // namespace plenum::trace
