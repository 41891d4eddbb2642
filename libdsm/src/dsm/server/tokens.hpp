#pragma once

#include "dsm/server/context.hpp"

#include <list>
#include <set>

namespace plenum::dsm {

/// The link server's side of a mutex: it hands the token to domains in the order in which they asked. A domain keeps
/// the token until another wants it.
class Tokens {
 public:
  explicit Tokens(Context& context) : context_(context) {}

  /// The token starts in this domain.
  void create(ObjectId object) { tokens_[object].holders = {context_.domain}; }
  void free(ObjectId object) { tokens_.erase(object); }

  void on(Peer from, const message::TokenRequest&);
  void on(Peer from, const message::TokenReturn&);
  void on(Peer from, const message::TokenBusy&);

 private:
  struct Request {
    int domain;
    detail::LockMode mode;
    std::uint64_t attempt;  // 0 unless it is for a try_lock
    bool revoked = false;
  };
  struct Token {
    detail::LockMode mode = detail::LockMode::exclusive;
    std::set<int> holders;
    std::list<Request> queue;
    int lost_rank = -1;
  };

  void advance(ObjectId, Token&);

  Context& context_;
  std::unordered_map<ObjectId, Token> tokens_;
  std::uint64_t attempts_ = 0;
};

}  // namespace plenum::dsm
