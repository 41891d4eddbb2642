#pragma once

// How a member gets at a part of an operand: in place if it is at home, and else through a buffer.

#include "dsm/algebra/operand.hpp"

namespace plenum::dsm::algebra {

/// A call's buffers. It lends each again and again, since new memory costs a fault for each page.
class Rooms {
 public:
  struct Room {
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size = 0;
  };
  /// Room for a box, in row-major order.
  class Loan {
   public:
    Loan(Rooms&, const Coordinates& extents, std::size_t element_bytes);
    ~Loan();
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    Destination values;

   private:
    Rooms& rooms_;
    std::list<Room> room_;
  };

 private:
  std::list<Room> free_;
};

inline Source as_source(const Destination& values) { return {values.data, values.strides}; }

/// What suits the elements that are at home elsewhere.
enum class Fetch {
  early,  ///< they start on their way at once, and leave no copies
  cached  ///< by a get, so that those of each step come with the barrier before it
};

class Input {
 public:
  Input(const Operand&, const Bounds& part, Rooms&, Fetch);
  /// Call it once. It waits for them, and they last as long as this does.
  Source values();

 private:
  ArrayClient& array_;
  const Bounds box_;
  std::unique_ptr<detail::OpenView> view_;
  std::optional<Rooms::Loan> room_;
  std::unique_ptr<EarlyGet> get_;
};

class Output {
 public:
  /// With `reads`, values() starts with the elements.
  Output(const Operand&, const Bounds& part, Rooms&, bool reads);
  Destination values() const {
    return room_ ? room_->values : Destination{static_cast<std::byte*>(view_->data), view_->strides};
  }
  /// Writes them, unless they are in place.
  void commit() const;

 private:
  ArrayClient& array_;
  const Bounds box_;
  std::unique_ptr<detail::OpenView> view_;
  std::optional<Rooms::Loan> room_;
};

}  // namespace plenum::dsm::algebra
