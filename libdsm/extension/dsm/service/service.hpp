#pragma once

// How the libraries around libdsm run code in every domain's server. port/port.hpp is the compute ranks' side.

#include "base/buffer.hpp"
#include "base/corrupt.hpp"
#include "base/file.hpp"
#include "dsm/common/job.hpp"
#include "dsm/service/touch.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace plenum::trace {
class Recorder;
}

namespace plenum::dsm {

class Journal;
struct Descriptor;

/// A server runs one service that keeps the job's state, one for the library above, one for its trace, and one for a
/// command such as plenum-farm. They tick in this order.
enum class ServiceId : std::uint8_t { keeper, extension, tracing, command };
constexpr ServiceId last_of(ServiceId /*tag*/) { return ServiceId::command; }
inline constexpr std::size_t service_count = 4;

/// Words in the domain's memory, zero at first, that a rank and its server share. They outlive the rank.
struct alignas(64) Scratch {
  std::array<std::atomic<std::uint64_t>, 7> words{};
  /// Under `survive`: the rank has died of a fault of its own, such as SIGSEGV or abort(), and was not killed.
  std::atomic<bool> crashed = false;
  /// The rank's writes are diverted, and it has taken all its mutexes since. So they guard nothing half written.
  std::atomic<bool> locks_are_clean = false;
};

/// Where a server accepts connections. No address means all of its machine's, and port 0 any that is free.
struct Doorway {
  std::string address{};
  std::uint16_t port = 0;
};

/// What the options and the start of its process provide for a server's guests.
struct Reception {
  std::string invite{};  ///< the file to write an invitation to, if any
  Doorway listen{};
  base::Descriptor nursery{};  ///< see start_nursery()
};

/// A guest has kept to the protocol, but is to go for good. The text follows its name.
struct Unwelcome : Error {
  using Error::Error;
};

/// How a service brings a guest (port/guest.hpp) to its server. The calls take effect in order, once the service has
/// returned.
class GuestHost {
 public:
  virtual Reception take_reception() = 0;
  /// The next bytes that the guest's session has sent. After it has thrown Corrupt or Unwelcome, dismiss the guest.
  virtual void pass_on(int guest, Bytes stream) = 0;
  /// Throws Corrupt unless the guest could have changed this. Ask before check_log().
  virtual void check_touch(int guest, const Touch&) = 0;
  /// Throws Corrupt unless ServiceHost::apply can take this log, which has all that the guest held back since its last.
  virtual void check_log(int guest, Bytes held_writes) = 0;
  /// Delivers a message to the service as if from the guest's Port.
  virtual void speak_for(int guest, Bytes message) = 0;
  /// Drops the guest's handles. This service gets on_departure, and the others on_guest_departure.
  virtual void dismiss(int guest, Departure how, const std::string& reason) = 0;

 protected:
  ~GuestHost() = default;
};

/// What a server does for a service. No call blocks, and none calls the service back before it returns.
class ServiceHost {
 public:
  virtual const Job& job() const = 0;
  virtual int domain() const = 0;

  /// Sends to this service in any domain, this one included, or to any rank's Port. Messages to one peer keep their
  /// order, and those to a rank that has left are dropped. One to this domain comes before any more from its ranks.
  virtual void send(Peer to, Bytes message) = 0;

  /// Carries out a log (array/ops.hpp) of writes that were diverted on any rank. It calls `visible` once every rank of
  /// the job would read them.
  virtual void apply(Buffer held_writes, std::function<void()> visible) = 0;

  /// Under `survive`, has any rank killed. on_departure follows once it is dead.
  virtual void expel(int rank, std::string_view reason) = 0;

  /// The scratch words of a rank of this domain.
  virtual Scratch& scratch(int rank) = 0;

  /// The server's recorder, or null if the job is not traced.
  virtual trace::Recorder* recorder() = 0;

  /// Makes the server tick soon. Unlike the other calls, it may come from any thread of the server's process.
  virtual void wake() = 0;

  /// Null if the server takes no guests.
  virtual GuestHost* guests() { return nullptr; }

  /// Null unless the job keeps its state. Ask at the first tick, or later.
  virtual Journal* journal() { return nullptr; }
  /// Null unless this domain has the object.
  virtual const Descriptor* descriptor(ObjectId) { return nullptr; }
  /// The value of a variable, or of an array's element, that is at home here. It is empty if there is none.
  virtual std::vector<std::byte> peek(ObjectId, std::uint64_t /*offset*/) { return {}; }

 protected:
  ~ServiceHost() = default;
};

/// One instance runs in each domain's server, one call at a time.
class Service {
 public:
  virtual ~Service() = default;

  /// A message from a Port of this domain, or from this service in any domain.
  virtual void on_message(Peer from, Bytes message) = 0;

  /// Any rank of the job has left. Its own server hears of it after the rank's last whole message, and the other
  /// servers after all that the rank's server had sent them by the end of its own on_departure.
  virtual void on_departure(int rank, Departure how, const std::string& reason) = 0;

  /// The next bytes for the session of one of the service's guests. It must not call the host.
  virtual void to_guest(int /*guest*/, Bytes /*stream*/) {}

  /// Comes before on_message, if the sender is the guest of another service. Throws Corrupt or Unwelcome.
  virtual void vet(int /*guest*/, Bytes /*message*/) { throw_corrupt("a message is for another service"); }
  virtual void on_guest_departure(int /*guest*/, Departure) {}

  /// Called before each batch of messages, and whenever the time that it last returned has come. It is called again
  /// after the batch, so that the batch can change that time.
  virtual Clock::time_point tick(Clock::time_point /*now*/) { return Clock::time_point::max(); }

  /// What users call the work that ends in Port::pass_milestone(), for errors. Empty if the service has none.
  virtual std::string_view milestone_name() const { return {}; }

  /// Once every rank has left, the server goes on sending until this holds. It receives until all servers are done.
  virtual bool finished() const { return true; }

  /// What the keeper offers the other services.
  virtual Journal* journal() { return nullptr; }
};

using ServiceFactory = std::unique_ptr<Service> (*)(ServiceHost&);

/// Makes every server that starts later run a service. Call it while the program loads, from an object file that is
/// sure to be linked: server ranks run none of the program's code.
bool register_service(ServiceId, ServiceFactory);
ServiceFactory registered_service(ServiceId);

}  // namespace plenum::dsm
