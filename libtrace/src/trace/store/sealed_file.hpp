#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "trace/store/layout.hpp"
#include "trace/store/packing.hpp"

namespace plenum::trace {

/// Whether HDF5 may be called while the host program might be calling it too. Ask on the program's thread: this also
/// starts HDF5, and a parallel HDF5 calls MPI when it starts.
bool hdf5_is_thread_safe();

/// Builds the segment's HDF5 file in memory, publishes it in `folder`, and removes the journal. Returns its size.
/// A full disk is a ResourceError that leaves the journal in place.
std::uint64_t seal_segment(const std::filesystem::path& folder, const Segment& segment, const std::vector<Page>& pages);

/// Seals what is intact of a journal. Returns the sealed file's size.
std::uint64_t seal_journal(const std::filesystem::path& journal);

/// What a sealed file holds, apart from its rows.
struct SealedOutline {
  Segment segment;
  std::vector<PageTimes> pages;
};

/// Checks every byte of the file before HDF5 interprets its tables. Throws Corrupt, NewerFormat or ResourceError.
SealedOutline read_sealed_outline(const std::filesystem::path& path);

/// The rows of a sealed file.
class SealedRows {
 public:
  explicit SealedRows(const std::filesystem::path& path);
  ~SealedRows();

  std::size_t page_count() const;
  /// Throws Corrupt.
  void read(std::size_t page, ColumnSet columns, Unpacker& unpacker, EventTable& table);

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace plenum::trace
