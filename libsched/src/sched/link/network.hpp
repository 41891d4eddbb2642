#pragma once

// An event loop with encrypted connections, on Boost.Asio. Its callbacks run in the thread that calls run(), and never
// from within the call that asked for them. Only post() is for other threads.

#include "base/file.hpp"
#include "sched/link/tls.hpp"
#include "sched/protocol/settings.hpp"

#include <functional>
#include <memory>

namespace plenum::sched {

class Connection {
 public:
  struct Handlers {
    std::function<void()> secured;  ///< the peer has proved that it holds the key
    std::function<void(base::Bytes)> received;
    std::function<void()> drained;                   ///< all has been sent
    std::function<void(const std::string&)> broken;  ///< with what the peer did, such as "hung up"
  };
  static constexpr const char* hung_up = "hung up";
  static constexpr const char* not_listening = "does not listen there";

  virtual ~Connection() = default;

  virtual void start(Handlers) = 0;
  /// Once it is secured. The body of a frame, which gets its length.
  virtual void send(base::Bytes body) = 0;
  virtual std::size_t unsent() const = 0;
  /// Whether the peer has shown life since the last call: by what it sent or, while that is held up, by what it took.
  virtual bool take_sign_of_life() = 0;
  virtual void hold_input(bool holds) = 0;
  /// No handler is called any more. It has a second to send the rest.
  virtual void close() = 0;
  /// For messages.
  virtual std::string peer() const = 0;
};

class Network {
 public:
  using Action = std::function<void()>;
  enum class Readiness : std::uint8_t { to_read, to_write };

  /// Throws ResourceError.
  Network(Side side, const Key& key);
  ~Network();

  /// Until stop() has been called and every connection has closed.
  void run();
  void stop();
  void post(Action);
  void after(Time, Action);
  /// Once. The descriptor stays the caller's, and open for as long as the loop runs.
  void when(int descriptor, Readiness, Action);

  /// Returns the addresses at which others may find it. Without a host it takes all. Throws ResourceError.
  std::vector<Address> listen(const Address&);
  /// The next one that comes there.
  void accept(std::function<void(std::shared_ptr<Connection>)>);
  /// The numeric addresses of a name. It blocks.
  std::vector<Address> resolve(const Address&);
  /// The one from which this machine would reach a host, with no port. It sends nothing. Throws ResourceError.
  Address own_address_towards(const std::string& host);
  std::shared_ptr<Connection> dial(const Address& numeric);
  std::shared_ptr<Connection> adopt(base::Descriptor socket);

 private:
  struct Parts;
  class Wire;
  std::unique_ptr<Parts> parts_;
};

}  // namespace plenum::sched
