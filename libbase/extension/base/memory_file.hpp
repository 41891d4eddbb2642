#pragma once

#include <cstdint>
#include <string_view>

#include "base/file.hpp"

namespace plenum::inline base {

/// An empty file without a path, which vanishes with the last process that uses it and does not depend on /dev/shm.
/// `what` says in a ResourceError what it is for.
Descriptor create_memory_file(const char* name, std::string_view what);
/// Past the limit it throws ResourceError, where the kernel would raise SIGXFSZ.
void resize_memory_file(const Descriptor& file, std::uint64_t size, std::string_view what);

inline constexpr std::uint64_t no_file_size_limit = ~std::uint64_t{0};
/// In bytes. It holds for files in memory too.
std::uint64_t file_size_limit();

}  // namespace plenum::inline base
