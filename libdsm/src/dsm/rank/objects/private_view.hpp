#pragma once

#include "dsm/rank/cache/mirror.hpp"
#include "dsm/rank/objects/array_view.hpp"

#include <list>

namespace plenum::dsm {

/// A box for this rank alone, where the domain's memory will not do: an outsider has none, diverted writes must not
/// reach it, and shares may be stored apart. It is a copy, or a part of the mirror, and shows the rank's later writes.
/// Views within it share it, and each writable one has a twin. Where twins overlap only the oldest counts, since two
/// could disagree on what has been stored. Once it has closed, the array may be gone.
class PrivateView final : public ArrayView {
 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };
  using Memory = std::unique_ptr<std::byte, Free>;

 public:
  struct Twin {
    Bounds box;
    Memory values;
  };
  using Twins = std::list<Twin>;
  using Shown = std::list<Bounds>;

  /// With a mirror, the box must be one slab.
  PrivateView(Region& region, Reader& reader, const Bounds& box, Mirror* mirror)
      : region_(region), reader_(reader), box_(box), size_(region.type().size), mirror_(mirror) {}

  const Bounds& box() const { return box_; }
  /// Once it is open. Empty with a mirror.
  std::span<std::byte> copy() const { return {copy_.get(), copy_ ? volume(box_) * size_ : 0}; }
  /// Only what an open view shows is kept up to date. In the mirror, the rest may hold another view's stores.
  Shown::iterator show(const Bounds&);
  void hide(Shown::iterator);
  /// Lets the program store within a box.
  Twins::iterator add_twin(const Bounds&, TracedAccess&);
  /// Passes its stores on. If it `is_last`, nothing else uses the memory, which then goes as they pile up.
  void close_twin(Twins::iterator, bool is_last);

  /// It may be called again.
  Destination open(TracedAccess&) override;
  void close() override;
  void publish() override;
  void refresh() override;
  void before_access(const Bounds&, bool atomic) override;
  void after_write(const Bounds&, bool atomic) override;

 private:
  static Memory allocated(void*);
  Destination at(const Bounds& part) const { return values_.moved(box_.begin, part.begin, size_); }
  Destination at(const Twin&, const Bounds& part) const;
  Hull hull_of(const Bounds& part) const { return region_.slab_of(part)->hull(); }
  void read(const Bounds&, const Destination&, TracedAccess&) const;
  void for_each_counting_part(const Twin&, const Bounds&, Twins::iterator from,
                              detail::FunctionRef<void(const Bounds&)>);
  bool hand_over_part(const Twin&, const Bounds&);
  void hand_over(const Bounds&, const Twin* closing = nullptr, bool is_last = false);
  void update_shown(const Bounds&, bool only_detached);
  void update(const Bounds&, bool only_detached);
  void take(const Bounds& part, const Source& fresh, Twins::iterator from);

  Region& region_;
  Reader& reader_;
  const Bounds box_;
  const std::size_t size_;
  Mirror* const mirror_;
  const bool shows_diverted_ = region_.session().detour().is_on();

  Latch latch_{region_.session().link()};  // over all below
  bool is_open_ = false;
  Destination values_{};
  Memory copy_;
  std::shared_ptr<ArrayView> under_mirror_;  // keeps the domain's copies valid
  Shown shown_;
  Twins twins_;
};

}  // namespace plenum::dsm
