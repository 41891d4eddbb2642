#pragma once

#include "dsm/protocol/envelope.hpp"

#include <optional>
#include <unordered_map>

namespace plenum::dsm {

/// Checks what one guest sends before any server acts on it, since a server that is given nonsense ends the job.
/// A guest may send only what an outsider needs, about the objects that it has found. Every refusal is a Corrupt.
class Customs {
 public:
  /// Checks a message for another service than the guest's own.
  using Vet = std::function<void(const message::ForService&)>;

  Customs(const Job& job, ServiceId service, Vet vet = {}) : job_(job), service_(service), vet_(std::move(vet)) {}

  /// Takes the next bytes from the guest, and calls `pass` for each message that is whole and in order.
  void admit(Bytes stream, detail::FunctionRef<void(Envelope)> pass);
  /// For a log (array/ops.hpp) of all the writes that the guest has held back since its last one.
  void check_log(Bytes held_writes);
  void check_touch(const Touch&);
  /// The guest's service has had one more of its messages, which may be well behind admit().
  void note_delivery() { ++delivered_; }
  /// Whole messages on their way to the guest.
  void note_replies(Bytes stream);

 private:
  struct Known {
    Descriptor object;
    std::optional<Geometry> geometry{};  // of an array
    int handles = 0;
    std::uint64_t dropped_after = 0;  // this many letters
  };

  void check(const Header&) const;
  void check(const Envelope&);
  template <class Item>
  void check_read(const message::ExactRead<Item>&);
  void check_ops(ObjectId array, int home, Bytes ops);
  void expect_reply(std::uint64_t bytes = 0);
  Known& known(ObjectId);
  const Geometry& geometry_of(ObjectId array);

  const Job& job_;
  ServiceId service_;
  Vet vet_;
  Inbox inbox_;
  std::uint64_t awaited_replies_ = 0, awaited_bytes_ = 0, awaited_values_ = 0;
  std::uint64_t letters_ = 0, delivered_ = 0;
  std::unordered_map<ObjectId, Known> objects_;
};

}  // namespace plenum::dsm
