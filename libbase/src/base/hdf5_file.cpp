#include "base/hdf5_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <limits>
#include <memory>
#include <system_error>
#include <tuple>

#include "base/file.hpp"

namespace plenum::inline base::hdf5 {
namespace {

struct Channel : H5FD_t {
  Medium* medium = nullptr;  // or else the descriptor
  Descriptor owner;
  int descriptor = -1;
  struct stat status {};
  haddr_t allocated = 0;
};

Channel& channel_of(H5FD_t* file) { return *static_cast<Channel*>(file); }
const Channel& channel_of(const H5FD_t* file) { return *static_cast<const Channel*>(file); }

herr_t complain(const std::string& text) {
  H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_VFL, H5E_READERROR, "%s", text.c_str());
  return -1;
}

herr_t complain_of_errno() { return complain(std::generic_category().message(errno)); }

/// Files that a link leads to come here too, without the medium, and so are never written.
H5FD_t* open_channel(const char* path, unsigned flags, hid_t access, haddr_t /*largest_address*/) {
  constexpr unsigned read_write = 1;  // H5F_ACC_RDWR, whose macro calls into the library
  auto channel = std::make_unique<Channel>();
  if ((flags & read_write) != 0) {
    const auto* medium = static_cast<Medium* const*>(H5Pget_driver_info(access));
    channel->medium = medium != nullptr ? *medium : nullptr;
    return channel->medium != nullptr ? channel.release() : nullptr;
  }
  channel->owner = Descriptor(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  channel->descriptor = channel->owner.get();
  if (channel->owner && fstat(channel->descriptor, &channel->status) == 0) return channel.release();
  complain_of_errno();
  return nullptr;
}

herr_t read_channel(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                    void* out) {
  const Channel& channel = channel_of(file);
  std::span rest(static_cast<std::byte*>(out), size);
  if (channel.medium != nullptr) {
    channel.medium->read(offset, rest);
    return 0;
  }
  while (!rest.empty() && offset < static_cast<haddr_t>(channel.status.st_size)) {
    const ssize_t got = pread(channel.descriptor, rest.data(), rest.size(), static_cast<off_t>(offset));
    if (got == 0) return complain("the file was truncated while it was read");
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return complain_of_errno();
    rest = rest.subspan(got);
    offset += got;
  }
  std::ranges::fill(rest, std::byte{});  // HDF5 reads past the end of a file when it looks for a signature
  return 0;
}

H5FD_class_t driver_class() {
  H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 2)
  driver.version = H5FD_CLASS_VERSION;
  driver.value = 511;  // the last of the numbers that are not handed out
#endif
  driver.name = "plenum";
  driver.maxaddr = std::numeric_limits<off_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  driver.fapl_size = sizeof(void*);
  driver.open = open_channel;
  driver.read = read_channel;
  driver.close = [](H5FD_t* file) {
    delete &channel_of(file);
    return 0;
  };
  driver.cmp = [](const H5FD_t* a, const H5FD_t* b) {
    const auto key = [](const Channel& c) { return std::tuple(c.status.st_dev, c.status.st_ino); };
    return key(channel_of(a)) < key(channel_of(b)) ? -1 : key(channel_of(a)) == key(channel_of(b)) ? 0 : 1;
  };
  driver.query = [](const H5FD_t* file, unsigned long* features) {
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
    if (file != nullptr && channel_of(file).owner) *features |= H5FD_FEAT_DATA_SIEVE | H5FD_FEAT_POSIX_COMPAT_HANDLE;
    return 0;
  };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return channel_of(file).allocated; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    channel_of(file).allocated = end;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return static_cast<haddr_t>(channel_of(file).status.st_size); };
  driver.get_handle = [](H5FD_t* file, hid_t, void** handle) {
    *handle = &channel_of(file).descriptor;
    return 0;
  };
  driver.write = [](H5FD_t* file, H5FD_mem_t kind, hid_t, haddr_t offset, std::size_t size, const void* bytes) {
    Medium* medium = channel_of(file).medium;
    if (medium == nullptr) return -1;
    medium->write(offset, {static_cast<const std::byte*>(bytes), size}, kind != H5FD_MEM_DRAW);
    return 0;
  };
  driver.truncate = [](H5FD_t* file, hid_t, hbool_t closing) {
    const Channel& channel = channel_of(file);
    if (closing && channel.medium != nullptr) channel.medium->resize(channel.allocated);
    return 0;
  };
  driver.lock = [](H5FD_t* file, hbool_t) {
    const Channel& channel = channel_of(file);
    const bool is_held = channel.owner && flock(channel.descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return is_held ? complain("another program has locked it") : 0;
  };
  const H5FD_mem_t free_lists[] = H5FD_FLMAP_DICHOTOMY;
  std::ranges::copy(free_lists, driver.fl_map);
  return driver;
}

}  // namespace

void File::prepare(Medium* medium) {
  const H5FD_class_t driver = driver_class();
  driver_ = Id(H5FDregister(&driver), "a file driver");
  access_ = Id(H5Pcreate(H5P_FILE_ACCESS), "file properties");
  check(H5Pset_driver(access_, driver_, &medium), "file properties");
}

File::File(const std::string& path) {
  prepare(nullptr);
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access_);
  if (file >= 0) file_ = Id(file, "the file");
}

File::File(Medium& medium, hid_t creation_properties) {
  prepare(&medium);
  check(H5Pset_libver_bounds(access_, H5F_LIBVER_V110, H5F_LIBVER_LATEST), "file properties");
  file_ = Id(H5Fcreate("new", H5F_ACC_TRUNC, creation_properties, access_), "a new file");
}

}  // namespace plenum::inline base::hdf5
