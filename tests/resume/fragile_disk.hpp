#pragma once

#include "dsm/simulation/random.hpp"
#include "dsm/store/disk.hpp"

#include <plenum/error.hpp>

#include <algorithm>
#include <map>

namespace plenum::test {

/// A directory in memory that knows what has been synced.
class FragileDisk final : public dsm::store::Disk {
 public:
  struct File final : dsm::store::DiskFile {
    explicit File(std::shared_ptr<std::int64_t> left) : room(std::move(left)) {}
    std::uint64_t size() const override { return bytes.size(); }
    std::size_t read(std::uint64_t offset, std::span<std::byte> into) const override {
      if (offset >= size()) return 0;
      const std::size_t count = std::min(into.size(), size() - offset);
      std::copy_n(&bytes[offset], count, into.begin());
      return count;
    }
    void write(std::uint64_t offset, Bytes more) override {
      const std::int64_t fits = std::min(std::ssize(more), *room);
      *room -= fits;
      bytes.resize(std::max<std::uint64_t>(size(), offset + fits));
      std::copy_n(more.begin(), fits, bytes.begin() + static_cast<std::ptrdiff_t>(offset));
      if (fits < std::ssize(more)) throw ResourceError("No space left on device");
    }
    void sync() override { synced = size(); }

    std::vector<std::byte> bytes;
    std::size_t synced = 0;
    std::shared_ptr<std::int64_t> room;
  };

  std::vector<std::string> list() const override {
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const auto& entry : files) names.push_back(entry.first);
    return names;
  }
  dsm::store::FileHandle open(const std::string& name) const override {
    if (!files.contains(name)) throw ResourceError("cannot open " + name);
    return files.at(name);
  }
  dsm::store::FileHandle create(const std::string& name) override { return files[name] = std::make_shared<File>(room); }
  void rename(const std::string& from, const std::string& to) override {
    open(from);
    files[to] = files.extract(from).mapped();
  }
  void remove(const std::string& name) noexcept override { files.erase(name); }
  void sync_names() override { synced_ = files; }

  /// What is left once its job has been killed. After a loss of power, any name that was not synced may be as it was,
  /// and any bytes that were not may be missing or zeros.
  std::shared_ptr<FragileDisk> remains(Random& random, bool loses_power) const {
    Names names = files;
    if (loses_power) {
      std::erase_if(names, [&](const auto& entry) { return !synced_.contains(entry.first) && random.one_in(2); });
      for (const auto& entry : synced_) {
        if (random.one_in(2)) names.insert(entry);
      }
    }
    auto left = std::make_shared<FragileDisk>();
    for (const auto& [name, old] : names) {
      File& file = *(left->files[name] = std::make_shared<File>(left->room));
      file.bytes = old->bytes;
      file.synced = old->synced;
      if (!loses_power) continue;
      const auto somewhere = [&] { return file.synced + random.below(file.size() - file.synced + 1); };
      file.bytes.resize(somewhere());
      const std::size_t hole = somewhere();
      if (random.one_in(2))
        std::fill_n(file.bytes.data() + hole, std::min<std::size_t>(8, file.size() - hole), std::byte{});
      file.sync();
    }
    left->sync_names();
    return left;
  }

  using Names = std::map<std::string, std::shared_ptr<File>>;
  Names files;
  /// The bytes that may yet be written.
  const std::shared_ptr<std::int64_t> room = std::make_shared<std::int64_t>(std::int64_t{1} << 60);

 private:
  Names synced_;
};

}  // namespace plenum::test
