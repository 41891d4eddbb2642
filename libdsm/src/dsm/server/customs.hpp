#pragma once

#include "dsm/protocol/envelope.hpp"

#include <optional>
#include <unordered_map>

namespace plenum::dsm {

/// Checks what one guest sends before any server acts on it, since a server that is given nonsense ends the job.
/// A guest may send only what an outsider needs, about the objects that it has found. Every refusal is a Corrupt.
class Customs {
 public:
  Customs(const Job& job, ServiceId service) : job_(job), service_(service) {}

  /// Takes the next bytes from the guest, and calls `pass` for each message that is whole and in order.
  void admit(Bytes stream, detail::FunctionRef<void(Envelope)> pass);
  /// For a log (array/ops.hpp) of all the writes that the guest has held back since its last one.
  void check_log(Bytes held_writes);
  /// Whole messages on their way to the guest.
  void note_replies(Bytes stream);

 private:
  struct Known {
    Descriptor object;
    std::optional<Geometry> geometry{};  // of an array
    int handles = 0;
  };

  void check(const Header&) const;
  void check(const Envelope&);
  template <class Item>
  void check_read(const message::ExactRead<Item>&);
  void check_ops(ObjectId array, int home, Bytes ops);
  Known& known(ObjectId);
  const Geometry& geometry_of(ObjectId array);

  const Job& job_;
  ServiceId service_;
  Inbox inbox_;
  std::unordered_map<ObjectId, Known> objects_;
};

}  // namespace plenum::dsm
