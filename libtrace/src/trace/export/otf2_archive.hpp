#pragma once

#include <otf2/otf2.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "trace/views/axes.hpp"

namespace plenum::trace {

/// An OTF2 archive being written, and its definitions. The location of a rank's thread 0 is its slot,
/// and those of further threads follow. Failures are ResourceErrors, and an archive that was not finished is removed.
class Otf2Archive {
 public:
  enum Attribute : OTF2_AttributeRef { count, reach, offset, bytes, task };

  Otf2Archive(const std::filesystem::path& anchor, const Summary& summary, const RankSlots& slots);
  Otf2Archive(const Otf2Archive&) = delete;
  Otf2Archive& operator=(const Otf2Archive&) = delete;
  ~Otf2Archive();

  /// Adds it if it is new.
  std::size_t location(std::size_t slot, std::uint32_t thread);
  OTF2_EvtWriter* events(std::size_t location) const { return writers_[location]; }
  OTF2_RegionRef region(Kind kind, std::uint32_t object);
  /// Every array, variable and mutex is a window over all locations.
  OTF2_RmaWinRef window(std::uint32_t object) const { return windows_[object]; }
  static OTF2_StringRef string_of(Reach reach) { return static_cast<OTF2_StringRef>(reach); }

  void check(OTF2_ErrorCode code) const {
    if (code != OTF2_SUCCESS || !error_.empty()) fail();
  }
  void finish();

 private:
  [[noreturn]] void fail() const;
  template <class T>
  T* checked(T* handle) const {
    if (handle == nullptr) fail();
    return handle;
  }
  void open();
  void discard();
  void write_definitions(const std::vector<std::uint64_t>& events);

  std::filesystem::path anchor_;
  const Summary& summary_;
  const RankSlots& slots_;
  std::string error_;
  OTF2_Archive* archive_ = nullptr;
  bool finished_ = false;
  std::vector<OTF2_EvtWriter*> writers_;
  std::map<std::pair<std::size_t, std::uint32_t>, std::size_t> threads_;  // locations, by slot and thread above 0
  std::vector<OTF2_RmaWinRef> windows_;
  std::unordered_map<std::uint64_t, OTF2_RegionRef> region_numbers_;
  std::vector<std::pair<Kind, std::uint32_t>> regions_;
};

}  // namespace plenum::trace
