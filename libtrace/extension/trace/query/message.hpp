#pragma once

#include <cstdint>

#include "trace/model/wire.hpp"

namespace plenum::trace {

/// What posts say to each other and to their clients. A post is a manager, or the relay of a node that has none.
struct Message {
  enum class Type : std::uint8_t {
    ask,       // client to post: a Query
    reply,     // post to client: a Summary
    link,      // a server to its post: this connection carries the other posts' messages
    query,     // post to manager: a Query
    answer,    // manager to post: a Summary
    flush,     // manager to relay: send what your rings hold
    flushed,   // relay to manager
    batch,     // relay to manager: a Batch
    credit,    // manager to relay: a batch has been stored
    farewell,  // relay to manager: no more batches
  };

  Type type = Type::ask;
  std::int32_t from = 0;
  std::int32_t to = 0;
  std::uint64_t id = 0;  // pairs a response with its request
  Bytes body{};
};

void fields(auto& io, MaybeConst<Message> auto& m) { io(m.type, m.from, m.to, m.id, m.body); }

}  // namespace plenum::trace
