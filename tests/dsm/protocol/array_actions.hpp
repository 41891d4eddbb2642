#pragma once

#include "dsm/protocol/plain_memory.hpp"
#include "dsm/protocol/random_program.hpp"
#include "dsm/simulation/random.hpp"

#include <plenum/dsm/array.hpp>

#include <optional>

namespace plenum::test {

/// One thread's random accesses to an array, each mirrored in plain memory. Those that would race are left out.
/// A value that differs from plain memory's is an exception.
class ArrayActions {
 public:
  using Value = PlainMemory::Value;
  using Grid = Array<Value, 2>;

  ArrayActions(const Grid& grid, PlainMemory& model, int player, const VectorClock& clock, Coverage& coverage)
      : grid_(grid), model_(model), player_(player), clock_(clock), coverage_(coverage) {}

  void act(Random&, bool in_task = false);
  void read_all();
  /// Reads one of the few boxes that this thread keeps coming back to.
  void read_halo(Random&);
  /// Writes some of the rank's own share.
  void write_own(Random&);
  /// Puts one element of it, which is the same each time.
  void put_own(Random&);
  /// A view stays open over other actions and over synchronisation.
  void open_view(Random&);
  void close_view();
  bool has_writable_view() const { return writable_.has_value(); }

 private:
  using Offsets = PlainMemory::Offsets;

  Box<2> some_box(Random&) const;
  Offsets offsets_of(Box<2>) const;
  Index<2> index_of(std::size_t offset) const { return {offset / grid_.shape()[1], offset % grid_.shape()[1]}; }
  bool claim(PlainMemory::Access, const Offsets&);
  void expect(std::size_t offset, Value, const char* call);
  template <class V>
  void expect_view(const V&, const Offsets&);
  /// Reads and writes some of the elements, as far as that is free of races.
  template <class V>
  void use_view(const V&, const Offsets&, Random&);
  std::vector<Value> fresh_values(const Offsets&, Random&, bool add);
  template <class F>
  void unless_refused(F open);
  void get_box(Box<2>, const Offsets&, Random&);
  void write_box(Box<2>, const Offsets&, Random&, bool add);
  bool try_box(Random&);
  bool try_scattered(Random&);
  bool try_atomic(Random&, bool in_task);

  Grid grid_;
  PlainMemory& model_;
  int player_;
  const VectorClock& clock_;
  Coverage& coverage_;
  std::vector<Box<2>> halos_;
  Offsets viewed_;
  std::optional<View<const Value, 2>> readable_;
  std::optional<View<Value, 2>> writable_;
};

}  // namespace plenum::test
