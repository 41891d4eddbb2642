#include "trace/record/ring_memory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

namespace plenum::trace {

RingMemory::RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns, std::uint32_t capacity)
    : file_(memfd_create("plenum-trace", MFD_CLOEXEC)), bytes_(RingSet::bytes_for(rings, capacity)) {
  if (!file_ || ftruncate(file_.get(), static_cast<off_t>(bytes_)) != 0)
    throw_system_error("create", "the trace's rings");
  map();
  RingSet::create(memory_, rings, calibration, clock_offset_ns, capacity);
}

RingMemory::RingMemory(const Address& address)
    : file_(open(fmt::format("/proc/{}/fd/{}", address.process, address.file).c_str(), O_RDWR | O_CLOEXEC)),
      bytes_(address.bytes) {
  if (!file_) throw_system_error("open", "the trace's rings");
  map();
}

RingMemory::~RingMemory() { munmap(memory_, bytes_); }

RingMemory::Address RingMemory::address() const { return {getpid(), file_.get(), bytes_}; }

void RingMemory::map() {
  memory_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (memory_ == MAP_FAILED) throw_system_error("map", "the trace's rings");
}

}  // namespace plenum::trace
