#pragma once

// All of Plenum's use of OpenSSL. A connection is TLS 1.3 with an external pre-shared key and an ephemeral key
// exchange: each side proves that it holds the key, and one who learns it later cannot read what was sent.

#include "base/buffer.hpp"
#include "sched/link/ticket.hpp"

struct ssl_ctx_st;

namespace plenum::sched {

enum class Side : std::uint8_t { job, worker };

/// Throws ResourceError.
Key random_key();
/// SHA-256, in hexadecimal.
std::string hash_of(base::Bytes bytes);

/// Makes the context accept only a peer with this key, which must outlive it. Throws ResourceError.
void require_key(ssl_ctx_st* context, Side side, const Key& key);
/// What OpenSSL's error in a handshake says of the peer, or null if it is nothing in particular.
const char* explain_refusal(unsigned long error);

}  // namespace plenum::sched
