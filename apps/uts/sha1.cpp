#include "sha1.hpp"

#include <endian.h>
#include <openssl/sha.h>

namespace plenum::uts {

// OpenSSL 3's EVP calls would allocate for each of these short digests.
Digest sha1(std::span<const std::uint32_t> words) {
  std::array<std::uint32_t, most_hashed_words> text{};
  for (std::size_t i = 0; i < words.size(); ++i) text.at(i) = htobe32(words[i]);
  Digest digest;
  SHA_CTX context;
  SHA1_Init(&context);
  SHA1_Update(&context, text.data(), words.size_bytes());
  SHA1_Final(reinterpret_cast<unsigned char*>(digest.data()), &context);
  for (std::uint32_t& word : digest) word = be32toh(word);
  return digest;
}

}  // namespace plenum::uts
