#include "dsm/files/skeleton.hpp"

#include "dsm/files/attributes.hpp"
#include "dsm/files/checksum.hpp"
#include "dsm/files/encoding.hpp"
#include "dsm/files/heritage.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <exception>
#include <memory>

namespace plenum::dsm::files {
namespace {

using hdf5::check;
using hdf5::Id;

/// Passes HDF5's writes on to a draft. After one has failed, metadata stays in memory, so that HDF5 can close the file.
class DraftMedium final : public hdf5::Medium {
 public:
  explicit DraftMedium(const Draft& draft) : draft_(draft) {}

  /// Has HDF5 give each chunk of a dataset its room, with nothing written there, and returns their offsets.
  std::vector<std::uint64_t> place(hid_t dataset, const Chunks& chunks) {
    const std::size_t bytes = chunks.bytes_each() + sizeof(Checksum);
    blank_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
    for (std::size_t number = 0; number < chunks.count(); ++number) {
      std::array<hsize_t, 4> corner{};
      std::ranges::copy(chunks.box_of(number).begin, corner.begin());
      check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corner.data(), bytes, blank_.get()), "a chunk");
    }
    if (blanks_.size() != chunks.count()) throw ResourceError("HDF5 did not say where the chunks go");
    return std::exchange(blanks_, {});
  }

  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <class F>
  void attempt(F step) noexcept {
    try {
      if (!failure_) step();
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
  }

  void write(std::uint64_t offset, Bytes bytes, bool is_metadata) noexcept override {
    if (bytes.data() == blank_.get()) return blanks_.push_back(offset);
    attempt([&] { draft_.write(offset, bytes); });
    if (failure_ && is_metadata) unwritten_.emplace_back(offset, std::vector(bytes.begin(), bytes.end()));
  }

  void read(std::uint64_t offset, std::span<std::byte> into) noexcept override {
    std::ranges::fill(into, std::byte{});
    try {
      draft_.read(offset, into);
    } catch (const Error&) {
      if (!failure_) failure_ = std::current_exception();
    }
    for (const auto& [start, bytes] : unwritten_) {
      const std::uint64_t begin = std::max(start, offset), end = std::min(start + bytes.size(), offset + into.size());
      if (begin < end) std::copy_n(&bytes[begin - start], end - begin, &into[begin - offset]);
    }
  }

  void resize(std::uint64_t bytes) noexcept override {
    attempt([&] { draft_.resize(bytes); });
  }

  const Draft& draft_;
  std::unique_ptr<std::byte[]> blank_;
  std::vector<std::uint64_t> blanks_;
  std::exception_ptr failure_;
  std::vector<std::pair<std::uint64_t, std::vector<std::byte>>> unwritten_;
};

void add_attributes(hid_t dataset, const Slot& slot) {
  for (auto attribute = slot.attributes.rbegin(); attribute != slot.attributes.rend(); ++attribute) {
    const char* name = attribute->name.c_str();
    const auto refuse = [&](std::string_view problem) {
      throw UsageError(fmt::format("the attribute '{}' of dataset '{}' {}", name, slot.name, problem));
    };
    constexpr std::size_t longest_name = 1024;
    if (attribute->name.empty() || attribute->name.size() > longest_name || attribute->name != name)
      refuse(fmt::format("needs a name of 1 to {} bytes, none of them zero", longest_name));
    if (attribute->name == type_attribute) refuse("is Plenum's own; give it another name");
    if (!attribute->type && attribute->value.find('\0') != std::string::npos) refuse("has a zero byte in its text");
    if (!attribute->type && attribute->name != "_Unsigned" &&
        std::ranges::count(encoding_attributes, attribute->name) > 0)
      refuse("tells readers what the stored values mean, so give it as a number, not as text");
    if (has_attribute(dataset, name)) continue;
    if (attribute->type) {
      hdf5::write_raw_attribute(dataset, name, hdf5_type(*attribute->type), attribute->value.data());
    } else {
      hdf5::write_attribute(dataset, name, attribute->value);
    }
  }
}

Id add_dataset(hid_t file, const Slot& slot, const Heritage& heritage) {
  const char* name = slot.name.c_str();
  const int dimensions = static_cast<int>(slot.dimensions);
  const Id links(H5Pcreate(H5P_LINK_CREATE), name), layout(H5Pcreate(H5P_DATASET_CREATE), name);
  check(H5Pset_create_intermediate_group(links, 1), name);
  check(H5Pset_char_encoding(links, H5T_CSET_UTF8), name);
  check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER), name);
  check(H5Pset_obj_track_times(layout, false), name);
  const std::vector<hsize_t> shape(slot.shape.begin(), slot.shape.begin() + dimensions);
  std::vector<hsize_t> limits = shape;
  heritage.shape_successor(slot.name, layout, limits);
  if (dimensions == 0) {
    check(H5Pset_layout(layout, H5D_COMPACT), name);
  } else if (slot.chunks().count() > 0 || limits != shape) {
    std::array<hsize_t, 4> extents{};
    std::ranges::copy(slot.chunks().extents(), extents.begin());
    check(H5Pset_chunk(layout, dimensions, extents.data()), name);
    check(H5Pset_fletcher32(layout), name);
  }
  const Id space(H5Screate_simple(dimensions, shape.data(), dimensions > 0 ? limits.data() : nullptr), name);
  const Id type = hdf5_type(slot.type);
  const bool is_text = slot.name.find('\0') == std::string::npos;
  const hid_t created = is_text ? H5Dcreate2(file, name, type, space, links, layout, H5P_DEFAULT) : H5I_INVALID_HID;
  if (created < 0) {
    throw UsageError(fmt::format(
        "a dataset cannot be called '{}'; give each a name that no other dataset or group has, within this file",
        name));
  }
  Id dataset(created, name);
  if (slot.type.scalar == detail::Scalar::serialised) {
    hdf5::write_attribute(dataset, type_attribute, slot.type.name);
  }
  add_attributes(dataset, slot);
  if (dimensions == 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, slot.value.data()), name);
  return dataset;
}

}  // namespace

Places write_skeleton(const Draft& draft, const std::vector<Slot>& slots, Existing existing) {
  const hdf5::Silence silence;
  Heritage heritage = existing == Existing::keep ? Heritage(draft.target()) : Heritage();
  for (const Slot& slot : slots) heritage.give_up(slot.name);
  DraftMedium medium(draft);
  Places places;
  try {
    hdf5::File file(medium, heritage.file_properties());
    hdf5::write_attribute(file, version_attribute, format_version);
    heritage.copy_objects(file, draft);
    for (const Slot& slot : slots) {
      const Id dataset = add_dataset(file, slot, heritage);
      places.push_back(slot.dimensions > 0 ? medium.place(dataset, slot.chunks()) : Places::value_type());
    }
    heritage.copy_attributes(file);
    file.close();
  } catch (const Error&) {
    medium.throw_if_failed();
    throw;
  }
  medium.throw_if_failed();
  return places;
}

}  // namespace plenum::dsm::files
