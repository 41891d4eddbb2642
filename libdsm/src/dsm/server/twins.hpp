#pragma once

#include "dsm/array/ops.hpp"
#include "dsm/server/array_site.hpp"

#include <unordered_map>

namespace plenum::dsm {

/// Ranks store into an array's copies through writable views. A block under such a view has a twin, which holds what
/// the domain and the home have told each other. So the two differ exactly where stores have yet to be sent.
class Twins {
 public:
  explicit Twins(const ArraySite& site) : site_(site) {}

  /// These count views. A block with a twin is pinned.
  void open(std::uint64_t block);
  void close(std::uint64_t block);

  /// Applies a write that is on its way home to the copy and its twin.
  void apply(std::uint64_t block, const WriteOp&, const std::byte* values);
  /// Appends ops for the stores that have yet to be sent.
  void take_stores(std::uint64_t block, Buffer& ops);
  /// Brings a copy up to date from the front of `contents`, which it consumes. `unseen` are this domain's writes that
  /// the home had not seen, and are applied on top. No element holds an older value on the way, since ranks may be
  /// reading.
  void refresh(std::uint64_t block, Bytes& contents, Bytes unseen);

 private:
  struct Twin {
    Buffer values;
    int views = 0;
  };

  /// Calls visit(offset, count, position) for each run of a block, with the run's place in bytes among the block's.
  template <class F>
  void for_each_place(std::uint64_t block, F visit) const;
  void apply_to(std::byte* block_values, std::uint64_t block, const WriteOp&, const std::byte* values) const;

  const ArraySite& site_;
  std::unordered_map<std::uint64_t, Twin> twins_;
};

}  // namespace plenum::dsm
