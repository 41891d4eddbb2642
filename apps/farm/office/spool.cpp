#include "farm/office/spool.hpp"

#include "farm/messages.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

namespace plenum::farm {
namespace {

constexpr std::size_t longest_head = 1 << 16, most_in_memory = 16 << 20, longest_read = 1 << 18;

}  // namespace

void Spool::create() {
  const char* chosen = std::getenv("TMPDIR");
  directory_ = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
  std::string name = directory_ / "plenum-farm-XXXXXX";
  file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_) throw_system_error("create a file in", directory_);
  unlink(name.c_str());
}

void Spool::append(Text& text, Bytes bytes) {
  if (bytes.empty()) return;
  text.size_ += bytes.size();
  if (text.size_ <= longest_head && text.extents_.empty() && in_memory_ + bytes.size() <= most_in_memory) {
    text.head_ += text_of(bytes);
    in_memory_ += bytes.size();
    return;
  }
  try {
    if (!file_) create();
    write_at(file_, end_, bytes, directory_);
  } catch (const ResourceError& error) {
    throw ResourceError(fmt::format("{}. Output waits there: choose another TMPDIR, or use --results", error.what()));
  }
  if (text.extents_.empty() || text.extents_.back().offset + text.extents_.back().size != end_)
    text.extents_.push_back({end_, 0});
  text.extents_.back().size += bytes.size();
  end_ += bytes.size();
  on_disk_ += bytes.size();
}

void Spool::read(Text& text, std::string& into) {
  if (!text.head_.empty() || text.extents_read_ == text.extents_.size()) {
    in_memory_ -= text.head_.size();
    into = std::exchange(text.head_, {});
    return;
  }
  const Text::Extent extent = text.extents_[text.extents_read_];
  into.resize(std::min<std::uint64_t>(extent.size - text.bytes_read_, longest_read));
  if (read_at(file_, extent.offset + text.bytes_read_, std::as_writable_bytes(std::span(into)), directory_) <
      into.size())
    throw ResourceError(fmt::format("output that was waiting in {} is gone", directory_.string()));
  text.bytes_read_ += into.size();
  if (text.bytes_read_ < extent.size) return;
  text.bytes_read_ = 0;
  ++text.extents_read_;
}

void Spool::drop(Text& text) {
  in_memory_ -= text.head_.size();
  for (const Text::Extent& extent : text.extents_) on_disk_ -= extent.size;
  if (on_disk_ == 0 && end_ > 0 && ftruncate(file_.get(), 0) == 0) end_ = 0;
  for (const Text::Extent& extent : text.extents_) {
    if (end_ == 0) break;
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(extent.offset),
              static_cast<off_t>(extent.size));
  }
  text = {};
}

}  // namespace plenum::farm
