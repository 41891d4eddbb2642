#include "base/replacement.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <random>

namespace plenum::inline base {

Replacement::Replacement(const std::filesystem::path& target)
    : Replacement(target, fmt::format("{}.{:x}.part", target.string(), std::random_device()())) {}

Replacement::~Replacement() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void Replacement::commit(Durability durability) {
  if (std::rename(draft_.c_str(), target_.c_str()) != 0) throw_system_error("replace", target_);
  disown();
  if (durability == Durability::process) return;
  const Descriptor folder(open((target_.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

File publish_file(const std::filesystem::path& path, Bytes bytes, Durability durability) {
  Replacement replacement(path, path.string() + ".part");
  File file = File::create(replacement.draft());
  file.write(0, bytes);
  if (durability == Durability::machine) file.sync();
  replacement.commit(durability);
  file.note_name(path);
  return file;
}

void publish_private_file(const std::filesystem::path& path, Bytes bytes) {
  Replacement replacement(path);
  const File file = File::create(replacement.draft(), S_IRUSR | S_IWUSR);
  file.write(0, bytes);
  file.sync();  // a shared disk reports that it is full only now
  replacement.commit(Durability::process);
}

}  // namespace plenum::inline base
