#include "sched/link/network.hpp"

#include "sched/link/frames.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>

#include <map>

namespace plenum::sched {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
using asio::ip::tcp;
using Failure = boost::system::error_code;
using Socket = asio::generic::stream_protocol::socket;

/// Those of this machine's interfaces that are up, with loopback last.
std::vector<Address> own_addresses(std::uint16_t port, bool with_ipv6) {
  std::vector<Address> found;
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) list = nullptr;
  for (const ifaddrs* entry = list; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if ((family != AF_INET && !(with_ipv6 && family == AF_INET6)) || (entry->ifa_flags & IFF_UP) == 0) continue;
    tcp::endpoint endpoint;
    std::memcpy(endpoint.data(), entry->ifa_addr, family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6));
    const asio::ip::address address = endpoint.address();
    if (!address.is_loopback() && !(address.is_v6() && address.to_v6().is_link_local()))
      found.push_back({address.to_string(), port});
  }
  freeifaddrs(list);
  found.push_back({"127.0.0.1", port});
  return found;
}

std::string conduct_behind(const Failure& failure) {
  if (failure == asio::error::eof || failure == asio::ssl::error::stream_truncated ||
      failure == asio::error::connection_reset || failure == asio::error::broken_pipe)
    return Connection::hung_up;
  if (failure == asio::error::connection_refused) return Connection::not_listening;
  if (failure.category() != asio::error::get_ssl_category()) return "cannot be reached: " + failure.message();
  const char* refusal = explain_refusal(static_cast<unsigned>(failure.value()));
  return refusal != nullptr ? refusal : "does not speak TLS as Plenum does: " + failure.message();
}

}  // namespace

struct Network::Parts {
  void stop_if_done() {
    if (is_stopping && open_connections == 0) loop.stop();
  }

  Side side;
  Key key;
  asio::ssl::context tls{asio::ssl::context::tls};
  asio::io_context loop{1};
  tcp::acceptor acceptor{loop};
  std::map<int, asio::posix::stream_descriptor> watched{};
  std::size_t open_connections = 0;
  bool is_stopping = false;
};

class Network::Wire final : public Connection, public std::enable_shared_from_this<Wire> {
 public:
  Wire(Parts& parts, Socket socket, std::string peer, std::optional<tcp::endpoint> target = {})
      : parts_(parts), stream_(std::move(socket), parts.tls), peer_(std::move(peer)), target_(std::move(target)) {
    ++parts_.open_connections;
  }

  void start(Handlers handlers) override {
    handlers_ = std::move(handlers);
    if (!target_) return shake_hands();
    socket().async_connect(*target_, then([this] { shake_hands(); }));
  }
  void send(base::Bytes body) override {
    if (is_closing_) return;
    append_frame(waiting_, body);
    write();
  }
  std::size_t unsent() const override { return waiting_.size() + leaving_.size(); }
  bool take_sign_of_life() override { return std::exchange(has_stirred_, false) || (is_held_ && unsent() == 0); }
  void hold_input(bool holds) override {
    is_held_ = holds;
    read();
  }
  std::string peer() const override { return peer_; }

  /// It reads on until the peer closes too. A socket that is closed with input unread loses its last output.
  void close() override {
    if (std::exchange(is_closing_, true)) return;
    if (!is_secured_) return shut();
    hold_input(false);
    write();
    linger_.expires_after(1s);
    linger_.async_wait([self = shared_from_this()](const Failure&) { self->shut(); });
  }

 private:
  static constexpr std::size_t kept_bytes = std::size_t{16} << 10;

  Socket& socket() { return stream_.next_layer(); }

  /// A completion handler that keeps this alive, and goes on unless the connection has failed.
  std::function<void(const Failure&, std::size_t)> with_size(std::function<void(std::size_t)> next) {
    return [self = shared_from_this(), next = std::move(next)](const Failure& failure, std::size_t size) {
      if (!failure && !self->is_shut_) return next(size);
      self->shut();
      if (!std::exchange(self->is_closing_, true)) self->handlers_.broken(conduct_behind(failure));
    };
  }
  std::function<void(const Failure&)> then(const Action& next) {
    return [handler = with_size([next](std::size_t) { next(); })](const Failure& failure) { handler(failure, 0); };
  }

  void shake_hands() {
    Failure not_tcp;
    socket().set_option(tcp::no_delay(true), not_tcp);
    fcntl(socket().native_handle(), F_SETFD, FD_CLOEXEC);
    const auto role = parts_.side == Side::job ? asio::ssl::stream_base::server : asio::ssl::stream_base::client;
    stream_.async_handshake(role, then([this] {
                              is_secured_ = true;
                              handlers_.secured();
                              read();
                            }));
  }

  void read() {
    if (is_held_ || is_shut_ || !is_secured_ || std::exchange(is_reading_, true)) return;
    stream_.async_read_some(asio::buffer(arriving_), with_size([this](std::size_t size) {
                              has_stirred_ = true;
                              if (!is_closing_) handlers_.received(std::span(arriving_).first(size));
                              is_reading_ = false;
                              read();
                            }));
  }

  void write() {
    if (is_writing_ || is_shut_) return;
    if (leaving_.empty()) leaving_.swap(waiting_);
    Failure gone;
    if (leaving_.empty() && is_closing_) socket().shutdown(Socket::shutdown_send, gone);
    if (leaving_.empty()) return;
    is_writing_ = true;
    const auto bytes = asio::buffer(leaving_.data() + written_, leaving_.size() - written_);
    stream_.async_write_some(bytes, with_size([this](std::size_t size) { has_written(size); }));
  }

  void has_written(std::size_t size) {
    is_writing_ = false;
    has_stirred_ |= is_held_;
    if ((written_ += size) == leaving_.size()) {
      if (std::exchange(written_, 0) > kept_bytes) leaving_ = {};
      leaving_.clear();
    }
    write();
    if (unsent() == 0 && !is_closing_) handlers_.drained();
  }

  void shut() {
    if (std::exchange(is_shut_, true)) return;
    Failure ignored;
    socket().close(ignored);
    linger_.cancel();
    --parts_.open_connections;
    parts_.stop_if_done();
  }

  Parts& parts_;
  asio::ssl::stream<Socket> stream_;
  asio::steady_timer linger_{parts_.loop};
  std::string peer_;
  std::optional<tcp::endpoint> target_;
  Handlers handlers_;
  std::array<std::byte, kept_bytes> arriving_;
  base::Buffer waiting_, leaving_;
  std::size_t written_ = 0;  // of leaving_
  bool is_secured_ = false, is_reading_ = false, is_writing_ = false, is_held_ = false, has_stirred_ = false;
  bool is_closing_ = false, is_shut_ = false;
};

Network::Network(Side side, const Key& key) try : parts_(new Parts{side, key}) {
  require_key(parts_->tls.native_handle(), side, parts_->key);
} catch (const boost::system::system_error& error) {
  throw ResourceError(fmt::format("cannot prepare connections: {}", error.what()));
}

Network::~Network() {
  for (auto& [descriptor, watch] : parts_->watched) watch.release();
}

void Network::run() {
  const auto keeps_running = asio::make_work_guard(parts_->loop);
  parts_->loop.run();
}

void Network::stop() {
  Failure ignored;
  parts_->acceptor.close(ignored);
  parts_->is_stopping = true;
  parts_->stop_if_done();
}

void Network::post(Action action) { asio::post(parts_->loop, std::move(action)); }

void Network::after(Time time, Action action) {
  const auto timer = std::make_shared<asio::steady_timer>(parts_->loop, time);
  timer->async_wait([timer, action = std::move(action)](const Failure&) { action(); });
}

void Network::when(int descriptor, Readiness readiness, Action action) {
  using Watch = asio::posix::stream_descriptor;
  Watch& watch = parts_->watched.try_emplace(descriptor, parts_->loop, descriptor).first->second;
  watch.async_wait(readiness == Readiness::to_read ? Watch::wait_read : Watch::wait_write,
                   [action = std::move(action)](const Failure&) { action(); });
}

std::vector<Address> Network::listen(const Address& wanted) {
  tcp::acceptor& acceptor = parts_->acceptor;
  try {
    tcp::endpoint place(tcp::v6(), wanted.port);
    if (!wanted.host.empty()) {
      const std::vector<Address> known = resolve(wanted);
      if (known.empty()) throw boost::system::system_error(asio::error::host_not_found);
      place.address(asio::ip::make_address(known.front().host));
    }
    Failure failure;
    acceptor.open(place.protocol(), failure);
    if (failure && wanted.host.empty()) place.address(asio::ip::address_v4::any());  // a kernel without IPv6
    if (failure) acceptor.open(place.protocol());
    fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
    if (place.address().is_v6()) acceptor.set_option(asio::ip::v6_only(false));
    acceptor.set_option(tcp::acceptor::reuse_address(true));
    acceptor.bind(place);
    acceptor.listen();
    const std::uint16_t port = acceptor.local_endpoint().port();
    if (place.address().is_unspecified()) return own_addresses(port, place.address().is_v6());
    return {{place.address().to_string(), port}};
  } catch (const boost::system::system_error& error) {
    Failure ignored;
    acceptor.close(ignored);
    throw ResourceError(fmt::format("cannot listen for workers at {}: {}; change the option 'listen'", wanted.text(),
                                    error.code().message()));
  }
}

void Network::accept(std::function<void(std::shared_ptr<Connection>)> take) {
  parts_->acceptor.async_accept([this, take = std::move(take)](const Failure& failure, tcp::socket socket) {
    if (parts_->is_stopping) return;
    if (failure) return after(100ms, [this, take] { accept(take); });  // such as a lack of descriptors
    Failure gone;
    std::string peer = socket.remote_endpoint(gone).address().to_string();
    if (peer.starts_with("::ffff:")) peer.erase(0, 7);
    take(std::make_shared<Wire>(*parts_, std::move(socket), std::move(peer)));
  });
}

std::vector<Address> Network::resolve(const Address& name) {
  std::vector<Address> found;
  Failure unknown;
  for (const auto& entry : tcp::resolver(parts_->loop).resolve(name.host, "0", tcp::resolver::numeric_service, unknown))
    found.push_back({entry.endpoint().address().to_string(), name.port});
  return found;
}

Address Network::own_address_towards(const std::string& host) {
  for (const Address& known : resolve({host})) {
    asio::ip::udp::socket probe(parts_->loop);
    Failure failure;
    probe.connect({asio::ip::make_address(known.host), 1}, failure);
    if (!failure) return {probe.local_endpoint().address().to_string()};
  }
  throw ResourceError(fmt::format("this node is on no network with '{}'; change the option 'listen'", host));
}

std::shared_ptr<Connection> Network::dial(const Address& numeric) {
  return std::make_shared<Wire>(*parts_, Socket(parts_->loop), numeric.text(),
                                tcp::endpoint(asio::ip::make_address(numeric.host), numeric.port));
}

std::shared_ptr<Connection> Network::adopt(base::Descriptor socket) {
  const int own = fcntl(socket.get(), F_DUPFD_CLOEXEC, 0);
  if (own < 0) base::throw_system_error("take over", "a socket");
  return std::make_shared<Wire>(*parts_, Socket(parts_->loop, {AF_UNIX, 0}, own), "this machine");
}

}  // namespace plenum::sched
