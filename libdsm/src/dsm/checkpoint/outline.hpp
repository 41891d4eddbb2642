#pragma once

#include "base/hdf5_file.hpp"
#include "dsm/store/contents.hpp"
#include "dsm/store/names.hpp"

namespace plenum::dsm::snapshot {

/// All of a part's HDF5 file but its pieces. With it the file can be written from front to back, by a thread that makes
/// no call of HDF5's.
class Outline final : private hdf5::Medium {
 public:
  using Sink = detail::FunctionRef<void(Bytes)>;

  /// Gives each piece its offset. Throws UsageError if a name cannot be used.
  Outline(store::Contents, const store::FileName&, std::uint64_t parts);

  const store::Contents& contents() const { return contents_; }
  /// give(number, sink) passes on the bytes of that piece. The file gets its name once it is whole.
  void save(store::Disk&, const store::Head&, detail::FunctionRef<void(std::size_t, Sink)> give);

 private:
  void write(std::uint64_t offset, Bytes, bool is_metadata) noexcept override;
  void read(std::uint64_t offset, std::span<std::byte> into) noexcept override;
  void resize(std::uint64_t bytes) noexcept override { contents_.bytes = bytes; }

  store::Contents contents_;
  store::FileName name_;
  std::uint64_t parts_;
  std::vector<std::pair<std::uint64_t, Blob>> writes_;
};

}  // namespace plenum::dsm::snapshot
