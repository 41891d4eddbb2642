#include "trace/export/otf2_archive.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>
#include <numeric>

#include "trace/export/export.hpp"
#include "trace/output/text.hpp"

namespace plenum::trace {
namespace {

// OTF2 writes a buffer out when it is refused another chunk, so one chunk each bounds the memory.
void* allocate_chunk(void*, OTF2_FileType, OTF2_LocationRef, void** chunk, std::uint64_t bytes) {
  return *chunk != nullptr ? nullptr : *chunk = std::malloc(bytes);
}
void free_chunk(void*, OTF2_FileType, OTF2_LocationRef, void** chunk, bool) {
  std::free(std::exchange(*chunk, nullptr));
}
OTF2_FlushType always_flush(void*, OTF2_FileType, OTF2_LocationRef, void*, bool) { return OTF2_FLUSH; }

constexpr OTF2_MemoryCallbacks memory_callbacks{allocate_chunk, free_chunk};
constexpr OTF2_FlushCallbacks flush_callbacks{always_flush, nullptr};

OTF2_ErrorCode keep_first_error(void* error, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char*,
                                va_list) {
  if (auto& text = *static_cast<std::string*>(error); text.empty() && code > OTF2_SUCCESS)
    text = OTF2_Error_GetDescription(code);
  return code;
}

std::array<std::filesystem::path, 3> parts_of(const std::filesystem::path& anchor) {
  return {anchor, std::filesystem::path(anchor).replace_extension(".def"),
          std::filesystem::path(anchor).replace_extension()};
}

OTF2_RegionRole role_of(Kind kind) {
  if (is_access(kind)) return OTF2_REGION_ROLE_RMA;
  if (kind == Kind::barrier) return OTF2_REGION_ROLE_BARRIER;
  return kind == Kind::region || kind == Kind::chunk ? OTF2_REGION_ROLE_CODE : OTF2_REGION_ROLE_ARTIFICIAL;
}

}  // namespace

Otf2Archive::Otf2Archive(const std::filesystem::path& anchor, const Summary& summary, const RankSlots& slots)
    : anchor_(anchor), summary_(summary), slots_(slots) {
  std::error_code error;
  for (const std::filesystem::path& part : parts_of(anchor)) {
    if (exists(part, error))
      throw UsageError(fmt::format("{} exists; remove it, or give another path to -o", part.string()));
  }
  if (anchor.has_parent_path()) create_directories(anchor.parent_path(), error);
  if (error && anchor.has_parent_path()) {
    throw UsageError(
        fmt::format("cannot create {}: {}; give another path to -o", anchor.parent_path().string(), error.message()));
  }
  OTF2_RmaWinRef next = 0;
  for (const ObjectInfo& object : summary.objects)
    windows_.push_back(is_shared(object.type) ? next++ : OTF2_UNDEFINED_RMA_WIN);
  try {
    open();
  } catch (...) {
    discard();
    throw;
  }
}

Otf2Archive::~Otf2Archive() { discard(); }

void Otf2Archive::open() {
  OTF2_Error_RegisterCallback(keep_first_error, &error_);
  const std::filesystem::path folder = anchor_.has_parent_path() ? anchor_.parent_path() : ".";
  const std::uint64_t definition_bytes =
      std::clamp<std::uint64_t>(16 * slots_.size(), OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
  archive_ = checked(OTF2_Archive_Open(folder.c_str(), anchor_.stem().c_str(), OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                       definition_bytes, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
  check(OTF2_Archive_SetFlushCallbacks(archive_, &flush_callbacks, nullptr));
  check(OTF2_Archive_SetMemoryCallbacks(archive_, &memory_callbacks, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
  check(OTF2_Archive_SetCreator(archive_, "plenum-trace"));
  check(OTF2_Archive_OpenEvtFiles(archive_));
  for (std::size_t slot = 0; slot < slots_.size(); ++slot)
    writers_.push_back(checked(OTF2_Archive_GetEvtWriter(archive_, slot)));
}

void Otf2Archive::discard() {
  if (archive_ != nullptr) OTF2_Archive_Close(archive_);
  OTF2_Error_RegisterCallback(nullptr, nullptr);
  if (finished_) return;
  std::error_code ignored;
  for (const std::filesystem::path& part : parts_of(anchor_)) remove_all(part, ignored);
}

void Otf2Archive::fail() const {
  throw ResourceError(
      fmt::format("cannot write {}: {}", anchor_.string(), error_.empty() ? "OTF2 gave no reason" : error_));
}

std::size_t Otf2Archive::location(std::size_t slot, std::uint32_t thread) {
  if (thread == 0) return slot;
  const auto [entry, added] = threads_.try_emplace({slot, thread}, writers_.size());
  if (added) writers_.push_back(checked(OTF2_Archive_GetEvtWriter(archive_, entry->second)));
  return entry->second;
}

OTF2_RegionRef Otf2Archive::region(Kind kind, std::uint32_t object) {
  const auto [entry, added] =
      region_numbers_.try_emplace(std::uint64_t{object} * kind_count + static_cast<std::size_t>(kind), regions_.size());
  if (added) regions_.emplace_back(kind, object);
  return entry->second;
}

void Otf2Archive::finish() {
  std::vector<std::uint64_t> events(writers_.size());
  for (std::size_t slot = 0; slot < writers_.size(); ++slot) {
    check(OTF2_EvtWriter_GetNumberOfEvents(writers_[slot], &events[slot]));
    check(OTF2_Archive_CloseEvtWriter(archive_, writers_[slot]));
  }
  check(OTF2_Archive_CloseEvtFiles(archive_));
  // Readers expect a file of local definitions for each location, even an empty one.
  check(OTF2_Archive_OpenDefFiles(archive_));
  for (std::size_t slot = 0; slot < writers_.size(); ++slot) {
    check(OTF2_Archive_CloseDefWriter(archive_, checked(OTF2_Archive_GetDefWriter(archive_, slot))));
  }
  check(OTF2_Archive_CloseDefFiles(archive_));
  write_definitions(events);
  check(OTF2_Archive_Close(std::exchange(archive_, nullptr)));
  finished_ = true;
}

void Otf2Archive::write_definitions(const std::vector<std::uint64_t>& events) {
  OTF2_GlobalDefWriter* out = checked(OTF2_Archive_GetGlobalDefWriter(archive_));
  check(OTF2_GlobalDefWriter_WriteClockProperties(out, 1'000'000'000, 0, summary_.end_ns + 1,
                                                  summary_.run.start_unix_ns));
  OTF2_StringRef strings = 0;
  const auto text = [&](std::string_view content) {
    check(OTF2_GlobalDefWriter_WriteString(out, strings, printable(shortened(content, 1000)).c_str()));
    return strings++;
  };
  for (std::size_t number = 0; number < reach_count; ++number) text(name_of(static_cast<Reach>(number)));
  const OTF2_StringRef nothing = text("");
  check(OTF2_GlobalDefWriter_WriteAttribute(out, count, text("count"), nothing, OTF2_TYPE_UINT32));
  check(OTF2_GlobalDefWriter_WriteAttribute(out, reach, text("reach"), nothing, OTF2_TYPE_STRING));
  check(OTF2_GlobalDefWriter_WriteAttribute(out, offset, text("offset"), nothing, OTF2_TYPE_UINT64));
  check(OTF2_GlobalDefWriter_WriteAttribute(out, bytes, text("bytes"), nothing, OTF2_TYPE_UINT64));
  check(OTF2_GlobalDefWriter_WriteAttribute(out, task, text("task"), nothing, OTF2_TYPE_INT64));

  const OTF2_StringRef run = text(summary_.run.name);
  check(OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, run, text("job"), OTF2_UNDEFINED_SYSTEM_TREE_NODE));
  const OTF2_StringRef domain_class = text("domain");
  std::map<std::int32_t, OTF2_SystemTreeNodeRef> nodes{{-1, 0}};
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    const std::int32_t domain = std::max(slots_.domain(slot), -1);
    const auto [node, added] = nodes.try_emplace(domain, nodes.size());
    if (added)
      check(OTF2_GlobalDefWriter_WriteSystemTreeNode(out, node->second, text(fmt::format("domain {}", domain)),
                                                     domain_class, 0));
    const OTF2_StringRef name =
        text(slot < slots_.servers() ? fmt::format("server {}", domain) : fmt::format("rank {}", slots_.rank(slot)));
    check(OTF2_GlobalDefWriter_WriteLocationGroup(out, slot, name, OTF2_LOCATION_GROUP_TYPE_PROCESS, node->second,
                                                  OTF2_UNDEFINED_LOCATION_GROUP));
    check(OTF2_GlobalDefWriter_WriteLocation(out, slot, name, OTF2_LOCATION_TYPE_CPU_THREAD, events[slot], slot));
  }
  std::vector<std::pair<std::size_t, std::uint32_t>> owners(threads_.size());
  for (const auto& [owner, location] : threads_) owners[location - slots_.size()] = owner;
  for (std::size_t location = slots_.size(); location < writers_.size(); ++location) {
    const auto [slot, thread] = owners[location - slots_.size()];
    check(OTF2_GlobalDefWriter_WriteLocation(out, location,
                                             text(fmt::format("rank {} thread {}", slots_.rank(slot), thread)),
                                             OTF2_LOCATION_TYPE_CPU_THREAD, events[location], slot));
  }

  for (OTF2_RegionRef number = 0; number < regions_.size(); ++number) {
    const auto [kind, object] = regions_[number];
    const OTF2_StringRef name = text(exported_name(kind, summary_.objects[object]));
    check(OTF2_GlobalDefWriter_WriteRegion(out, number, name, name, nothing, role_of(kind),
                                           kind == Kind::region ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI,
                                           OTF2_REGION_FLAG_NONE, nothing, 0, 0));
  }

  std::vector<std::uint64_t> everyone(slots_.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  const OTF2_StringRef all = text("ranks and servers");
  for (const OTF2_GroupRef group : {0, 1}) {
    check(OTF2_GlobalDefWriter_WriteGroup(out, group, all,
                                          group == 0 ? OTF2_GROUP_TYPE_COMM_LOCATIONS : OTF2_GROUP_TYPE_COMM_GROUP,
                                          OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, everyone.size(), everyone.data()));
  }
  check(OTF2_GlobalDefWriter_WriteComm(out, 0, all, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
  for (std::uint32_t object = 0; object < windows_.size(); ++object) {
    if (windows_[object] == OTF2_UNDEFINED_RMA_WIN) continue;
    check(OTF2_GlobalDefWriter_WriteRmaWin(out, windows_[object], text(summary_.objects[object].path), 0,
                                           OTF2_RMA_WIN_FLAG_NONE));
  }
}

}  // namespace plenum::trace
