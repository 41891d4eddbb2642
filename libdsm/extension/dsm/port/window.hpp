#pragma once

#include "dsm/array/arithmetic.hpp"
#include "dsm/common/job.hpp"

#include <plenum/dsm/group.hpp>

#include <memory>
#include <span>

namespace plenum::dsm {

class WindowClient;

/// Untyped bytes on each member of a group, for one-sided interfaces that keep their own order. Nothing is cached, so a
/// domain's ranks may load and store its shares through pointers. One thread's transfers to one member take effect in
/// order, and need no later call to get there. The caller keeps each within that member's share. Offsets count from
/// base().
class Window {
 public:
  /// Rows of `bytes` bytes, nested three deep. The innermost level comes first, and strides are in bytes.
  struct Rows {
    std::uint64_t offset = 0, bytes = 0;
    std::array<std::uint64_t, 3> counts{1, 1, 1}, strides{}, local_strides{};
  };
  struct Piece {
    std::uint64_t offset;
    std::byte* local;
  };
  /// Makes a write add `scale` times its values, atomically.
  struct Sum {
    detail::Type type;
    const void* scale;
  };
  using Atomic = WordAction;

  /// A read that is under way. It must be done before its window goes.
  class Request {
   public:
    virtual ~Request() = default;
    virtual bool is_done() = 0;
    virtual void wait() = 0;
  };

  /// Collective. Each member gives the size of its own share, and the first gives the name that traces show.
  Window(const Group&, std::string_view name, std::uint64_t bytes);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  ObjectId id() const;
  /// Every share has addresses here, but only those of this domain's members have memory behind them.
  std::byte* base() const { return base_; }
  Range share(int member) const { return shares_[member].bytes; }

  /// These two return null if they are done, as they always are if they wait.
  [[nodiscard]] std::unique_ptr<Request> get(int member, const Rows&, std::byte* out, bool waits);
  [[nodiscard]] std::unique_ptr<Request> gather(int member, std::span<const Piece>, std::uint64_t bytes_each,
                                                bool waits);
  /// These two are done with the values when they return. Without a Sum, they store them.
  void put(int member, const Rows&, const std::byte* values, const Sum*);
  void scatter(int member, std::span<const Piece>, std::uint64_t bytes_each, const Sum*);
  /// On an aligned integer of 4 or 8 bytes. Returns its old value. A swap wakes those in Member::wait_until().
  std::int64_t atomic(int member, std::uint64_t offset, std::size_t bytes, Atomic, std::int64_t operand,
                      std::int64_t expected = 0);

 private:
  struct Share {
    Range bytes;
    int home;
  };

  std::vector<Share> shares_;
  std::shared_ptr<WindowClient> client_;
  std::byte* base_ = nullptr;
};

}  // namespace plenum::dsm
