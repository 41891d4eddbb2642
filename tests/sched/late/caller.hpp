#pragma once

#include "base/file.hpp"
#include "sched/link/frames.hpp"
#include "sched/link/tls.hpp"

#include <arpa/inet.h>
#include <openssl/ssl.h>

#include <csignal>
#include <memory>

namespace plenum::test {

inline sockaddr_in on_loopback(std::uint16_t port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

/// A connection to a job on loopback, for saying what no worker would.
class Caller {
 public:
  explicit Caller(sched::Ticket ticket) : ticket_(std::move(ticket)) {
    std::signal(SIGPIPE, SIG_IGN);
    const sockaddr_in address = on_loopback(ticket_.addresses.at(0).port);
    if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      base::throw_system_error("connect to", "the job");
  }

  bool shake_hands() {
    sched::require_key(context_.get(), sched::Side::worker, ticket_.key);
    tls_.reset(SSL_new(context_.get()));
    return SSL_set_fd(tls_.get(), socket_.get()) == 1 && SSL_connect(tls_.get()) == 1;
  }
  /// In the clear, unless it has shaken hands.
  void write(Bytes bytes) {
    tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()))
         : ::send(socket_.get(), bytes.data(), bytes.size(), 0);
  }
  void send(const sched::Frame& frame) {
    Buffer bytes;
    sched::append_frame(bytes, sched::encode_frame(frame));
    write(bytes);
  }
  void stop_writing() { shutdown(socket_.get(), SHUT_WR); }

  /// Reads up to a frame of this kind. There is none if the job hangs up first.
  template <class Kind>
  std::optional<Kind> await() {
    std::array<std::byte, 4096> bytes{};
    for (;;) {
      while (const auto body = frames_.next()) {
        if (const sched::Frame frame = sched::decode_frame(*body); std::holds_alternative<Kind>(frame))
          return std::get<Kind>(frame);
      }
      const ssize_t size =
          tls_ ? SSL_read(tls_.get(), bytes.data(), bytes.size()) : recv(socket_.get(), bytes.data(), bytes.size(), 0);
      if (size <= 0) return std::nullopt;
      if (tls_) frames_.add(std::span(bytes).first(size));
    }
  }
  std::string reason() { return await<sched::Ending>().value_or(sched::Ending{"none"}).reason; }

 private:
  sched::Ticket ticket_;
  base::Descriptor socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{SSL_CTX_new(TLS_method()), SSL_CTX_free};
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_{nullptr, SSL_free};
  sched::FrameReader frames_;
};

}  // namespace plenum::test
