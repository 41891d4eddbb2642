#include "trace/record/ring_memory.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/memory_file.hpp"

namespace plenum::trace {
namespace {

constexpr const char* rings_name = "the trace's rings";

std::size_t in_whole_pages(std::size_t bytes) {
  constexpr std::size_t largest_page = std::size_t{1} << 16;
  return (bytes + largest_page - 1) / largest_page * largest_page;
}

}  // namespace

RingMapping::RingMapping(const Descriptor& file, std::uint64_t offset, std::size_t bytes)
    : address_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), static_cast<off_t>(offset))),
      bytes_(bytes) {
  if (address_ == MAP_FAILED) throw_system_error("map", rings_name);
}

RingMapping::~RingMapping() { munmap(address_, bytes_); }

void RingMapping::discard() const { madvise(address_, bytes_, MADV_REMOVE); }

RingMemory::RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns, std::uint32_t capacity)
    : file_(std::make_shared<Descriptor>(create_memory_file("plenum-trace", rings_name))) {
  const std::size_t bytes = RingSet::bytes_for(rings, capacity);
  resize_memory_file(*file_, bytes, rings_name);
  mapping_ = std::make_shared<RingMapping>(*file_, 0, bytes);
  RingSet::create(mapping_->address(), rings, calibration, clock_offset_ns, capacity);
}

RingMemory::RingMemory(Descriptor file) : file_(std::make_shared<Descriptor>(std::move(file))) {
  struct stat status {};
  if (fstat(file_->get(), &status) != 0) throw_system_error("examine", rings_name);
  mapping_ = std::make_shared<RingMapping>(*file_, 0, static_cast<std::size_t>(status.st_size));
}

std::uint32_t RingMemory::leased_capacity() const { return std::min(rings().capacity(), 1U << 13); }

std::size_t RingMemory::leased_bytes() const {
  return in_whole_pages(sizeof(Ring) + leased_capacity() * sizeof(Record));
}

std::uint64_t RingMemory::offset_of(std::size_t lease) const {
  return in_whole_pages(RingSet::bytes_for(rings().size(), rings().capacity())) + lease * leased_bytes();
}

// Unlike a truncation, a write cannot undo what another process has just added.
void RingMemory::provide(std::size_t lease) const {
  write_at(*file_, offset_of(lease + 1) - 1, std::array<std::byte, 1>{}, rings_name);
}

std::unique_ptr<RingMapping> RingMemory::map(std::size_t lease) const {
  return std::make_unique<RingMapping>(*file_, offset_of(lease), leased_bytes());
}

}  // namespace plenum::trace
