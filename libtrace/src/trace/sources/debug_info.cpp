#include "trace/sources/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <filesystem>

namespace plenum::trace {
namespace {

constexpr Dwfl_Callbacks offline{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo, dwfl_offline_section_address,
                                 nullptr};

Dwarf_Word number_in(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return value;
}

/// A lambda or a contained procedure lies within a function whose code does not hold its own, so this visits them all.
void find_inlinings(Dwarf_Die& parent, Dwarf_Files* files, std::vector<DebugInfo::Inlining>& found) {
  Dwarf_Die entry;
  for (int end = dwarf_child(&parent, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
    if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) {
      const char* file = dwarf_filesrc(files, number_in(entry, DW_AT_call_file), nullptr, nullptr);
      Dwarf_Addr base = 0, low = 0, high = 0;
      for (std::ptrdiff_t next = 0; file != nullptr && (next = dwarf_ranges(&entry, next, &base, &low, &high)) > 0;)
        found.push_back({low, high, {file, static_cast<int>(number_in(entry, DW_AT_call_line))}});
    }
    find_inlinings(entry, files, found);
  }
}

/// Clang writes no table of the units' addresses.
Dwarf_Die* unit_at(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
  Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
  if (unit != nullptr && dwarf_haspc(unit, address - bias) > 0) return unit;
  for (unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (dwarf_haspc(unit, address - bias) > 0) break;
  }
  return unit;
}

}  // namespace

DebugInfo::DebugInfo(const std::string& path, const std::string& build_id) : session_(dwfl_begin(&offline), dwfl_end) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored))
    module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (module_ == nullptr) {
    problem_ = "cannot be read here";
    return;
  }
  const unsigned char* bits = nullptr;
  GElf_Addr place = 0;
  const int length = dwfl_module_build_id(module_, &bits, &place);
  if (build_id == (length > 0 ? fmt::format("{:02x}", fmt::join(bits, bits + length, "")) : "-")) return;
  problem_ = "has been built again since the run";
  module_ = nullptr;
}

std::vector<DebugInfo::Line> DebugInfo::lines_at(std::uint64_t address) {
  Dwarf_Addr bias = 0;
  Dwarf_Die* unit = module_ != nullptr ? unit_at(module_, address, bias) : nullptr;
  Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(unit, address - bias) : nullptr;
  const char* file = row != nullptr ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
  if (file == nullptr) return {};
  std::vector<Line> lines{{file, 0}};
  dwarf_lineno(row, &lines[0].number);

  const auto [known, is_new] = inlinings_.try_emplace(unit->addr);
  if (Dwarf_Files* files = nullptr; is_new && dwarf_getsrcfiles(unit, &files, nullptr) == 0)
    find_inlinings(*unit, files, known->second);
  for (auto inlining = known->second.rbegin(); inlining != known->second.rend(); ++inlining) {
    if (inlining->begin <= address - bias && address - bias < inlining->end) lines.push_back(inlining->call);
  }
  return lines;
}

std::string DebugInfo::function_at(std::uint64_t address) const {
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name = module_ != nullptr
                         ? dwfl_module_addrinfo(module_, address, &offset, &symbol, nullptr, nullptr, nullptr)
                         : nullptr;
  if (name == nullptr || offset >= symbol.st_size) return {};
  return std::string_view(name).starts_with("_Z") ? boost::core::demangle(name) : name;
}

}  // namespace plenum::trace
