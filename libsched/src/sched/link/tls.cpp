#include "sched/link/tls.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include <algorithm>

namespace plenum::sched {
namespace {

int key_slot() {
  static const int slot = SSL_CTX_get_ex_new_index(0, nullptr, nullptr, nullptr, nullptr);
  return slot;
}

const Key& key_of(SSL* ssl) { return *static_cast<const Key*>(SSL_CTX_get_ex_data(SSL_get_SSL_CTX(ssl), key_slot())); }

SSL_SESSION* session_for(SSL* ssl) {
  constexpr std::array<unsigned char, 2> aes_128_gcm_sha256{0x13, 0x01};
  const auto& secret = key_of(ssl).secret;
  SSL_SESSION* session = SSL_SESSION_new();
  if (session != nullptr && SSL_SESSION_set1_master_key(session, secret.data(), secret.size()) == 1 &&
      SSL_SESSION_set_cipher(session, SSL_CIPHER_find(ssl, aes_128_gcm_sha256.data())) == 1 &&
      SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION) == 1) {
    return session;
  }
  SSL_SESSION_free(session);
  return nullptr;
}

int offer_key(SSL* ssl, const EVP_MD* /*digest*/, const unsigned char** id, std::size_t* size, SSL_SESSION** session) {
  *id = key_of(ssl).id.data();
  *size = key_of(ssl).id.size();
  return (*session = session_for(ssl)) != nullptr ? 1 : 0;
}

/// Without a session the handshake fails, since there is no certificate to fall back on.
int find_key(SSL* ssl, const unsigned char* id, std::size_t size, SSL_SESSION** session) {
  *session = std::ranges::equal(std::span(id, size), key_of(ssl).id) ? session_for(ssl) : nullptr;
  return 1;
}

}  // namespace

Key random_key() {
  Key key;
  if (RAND_bytes(key.id.data(), key.id.size()) != 1 || RAND_priv_bytes(key.secret.data(), key.secret.size()) != 1)
    throw ResourceError("OpenSSL has no random numbers for a key");
  return key;
}

std::string hash_of(base::Bytes bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void require_key(SSL_CTX* context, Side side, const Key& key) {
  if (SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) != 1 ||
      SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") != 1 || SSL_CTX_set_num_tickets(context, 0) != 1 ||
      SSL_CTX_set_ex_data(context, key_slot(), const_cast<Key*>(&key)) != 1) {
    throw ResourceError("this OpenSSL does not offer TLS 1.3, which late workers need");
  }
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  if (side == Side::job) return SSL_CTX_set_psk_find_session_callback(context, find_key);
  SSL_CTX_set_psk_use_session_callback(context, offer_key);
  // A server that lacks the key may show a certificate in its place.
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 0; });
}

const char* explain_refusal(unsigned long error) {
  switch (ERR_GET_REASON(error)) {
    case SSL_R_BINDER_DOES_NOT_VERIFY: return "has a wrong key";
    case SSL_R_NO_SHARED_CIPHER:
    case SSL_R_NO_SUITABLE_SIGNATURE_ALGORITHM: return "has an old invitation, or none";
    case SSL_R_SSLV3_ALERT_ILLEGAL_PARAMETER:
    case SSL_R_TLSV1_ALERT_DECRYPT_ERROR: return "says that the key is wrong; copy the invitation again";
    case SSL_R_SSLV3_ALERT_HANDSHAKE_FAILURE:
      return "is another job, so the invitation is an old one; fetch the new one";
    case SSL_R_CERTIFICATE_VERIFY_FAILED: return "does not hold the invitation's key";
    default: return nullptr;
  }
}

}  // namespace plenum::sched
