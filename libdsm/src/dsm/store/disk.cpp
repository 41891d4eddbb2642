#include "dsm/store/disk.hpp"

#include "base/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace plenum::dsm::store {
namespace {

class RealFile final : public DiskFile {
 public:
  explicit RealFile(base::File file) : file_(std::move(file)) {}

  std::uint64_t size() const override { return file_.size(); }
  std::size_t read(std::uint64_t offset, std::span<std::byte> into) const override { return file_.read(offset, into); }
  void sync() override { file_.sync(); }
  void write(std::uint64_t offset, Bytes bytes) override {
    file_.write(offset, bytes);
    // The disk starts on these bytes while the next are made, which keeps each sync short.
    constexpr std::size_t worth_starting = 1 << 18;
    if (bytes.size() >= worth_starting)
      sync_file_range(file_.descriptor(), static_cast<off_t>(offset), std::ssize(bytes), SYNC_FILE_RANGE_WRITE);
  }

 private:
  base::File file_;
};

class Directory final : public Disk {
 public:
  explicit Directory(std::filesystem::path path) : path_(std::move(path)) {}

  std::vector<std::string> list() const override {
    std::vector<std::string> names;
    std::error_code error, gone;
    for (std::filesystem::directory_iterator it(path_, error), end; !error && it != end; it.increment(error)) {
      if (it->is_regular_file(gone)) names.push_back(it->path().filename());
    }
    errno = error.value();
    if (error) base::throw_system_error("list", path_);
    return names;
  }
  FileHandle open(const std::string& name) const override {
    return std::make_shared<RealFile>(base::File::open(path_ / name));
  }
  FileHandle create(const std::string& name) override {
    return std::make_shared<RealFile>(base::File::create(path_ / name));
  }
  void rename(const std::string& from, const std::string& to) override {
    if (std::rename((path_ / from).c_str(), (path_ / to).c_str()) != 0) base::throw_system_error("make", path_ / to);
  }
  void remove(const std::string& name) noexcept override { unlink((path_ / name).c_str()); }
  void sync_names() override {
    const base::Descriptor folder(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder) fsync(folder.get());
  }

 private:
  std::filesystem::path path_;
};

}  // namespace

std::shared_ptr<Disk> open_directory(std::filesystem::path path) {
  return std::make_shared<Directory>(std::move(path));
}

Draft::Draft(Disk& disk, std::string name)
    : disk_(disk), name_(std::move(name)), draft_(name_ + std::string(draft_suffix)), file_(disk.create(draft_)) {}

Draft::~Draft() {
  if (!draft_.empty()) disk_.remove(draft_);
}

void Draft::commit() {
  file_->sync();
  disk_.rename(draft_, name_);
  draft_.clear();
  disk_.sync_names();
}

}  // namespace plenum::dsm::store
