#pragma once

#include "memory.hpp"
#include "module.hpp"

namespace plenum::python {

/// A view whose memory stays addressable after it has closed, for the ndarrays that outlive it.
class View {
 public:
  View(const ArrayHandle&, const detail::Bounds&, detail::ViewMode);
  ~View() { close(); }
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  const Memory& memory() const { return memory_; }
  const detail::Coordinates& strides() const { return strides_; }
  bool overlaps(std::span<const std::byte>) const;
  void close();

 private:
  /// Members go last first.
  struct Backing {
    std::shared_ptr<detail::ArrayCore> array;
    std::shared_ptr<void> keeper;
  };

  std::shared_ptr<Rank> rank_;
  std::unique_ptr<detail::OpenView> open_;
  detail::Coordinates strides_{};
  Memory memory_;
};

/// Writes a box from values that may lie in a view of it.
void put_box(const ArrayHandle&, const detail::Bounds&, std::span<const std::byte> values, detail::Action);

}  // namespace plenum::python
