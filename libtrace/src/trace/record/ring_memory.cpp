#include "trace/record/ring_memory.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "trace/system/memory_file.hpp"

namespace plenum::trace {

RingMemory::RingMemory(std::size_t rings, Calibration calibration, std::int64_t clock_offset_ns, std::uint32_t capacity)
    : file_(create_memory_file("plenum-trace", "the trace's rings")), bytes_(RingSet::bytes_for(rings, capacity)) {
  resize_memory_file(file_, bytes_, "the trace's rings");
  map();
  RingSet::create(memory_, rings, calibration, clock_offset_ns, capacity);
}

RingMemory::RingMemory(Descriptor file) : file_(std::move(file)) {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) throw_system_error("examine", "the trace's rings");
  bytes_ = static_cast<std::size_t>(status.st_size);
  map();
}

RingMemory::~RingMemory() { munmap(memory_, bytes_); }

void RingMemory::map() {
  memory_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (memory_ == MAP_FAILED) throw_system_error("map", "the trace's rings");
}

}  // namespace plenum::trace
