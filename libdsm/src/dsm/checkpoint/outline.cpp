#include "dsm/checkpoint/outline.hpp"

#include "dsm/files/format.hpp"
#include "dsm/store/positions.hpp"

#include <fmt/format.h>

#include <numeric>

namespace plenum::dsm::snapshot {
namespace {

using hdf5::check;
using hdf5::Id;

void write_list(hid_t dataset, const char* name, const std::vector<std::uint64_t>& numbers) {
  const hsize_t length = numbers.size();
  const Id space(H5Screate_simple(1, &length, nullptr), name);
  const Id attribute(H5Acreate2(dataset, name, H5T_NATIVE_INT64, space, H5P_DEFAULT, H5P_DEFAULT), name);
  check(H5Awrite(attribute, H5T_NATIVE_UINT64, numbers.data()), name);
}

/// Returns where its elements go.
std::uint64_t add_dataset(hid_t file, const std::string& name, const StoredObject& object, const store::Piece& piece) {
  const char* text = name.c_str();
  const Id links(H5Pcreate(H5P_LINK_CREATE), text), layout(H5Pcreate(H5P_DATASET_CREATE), text);
  check(H5Pset_create_intermediate_group(links, 1), text);
  check(H5Pset_char_encoding(links, H5T_CSET_UTF8), text);
  check(H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY), text);
  check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER), text);
  check(H5Pset_obj_track_times(layout, false), text);
  std::vector<hsize_t> extents(piece.end.size());
  std::ranges::transform(piece.end, piece.begin, extents.begin(), std::minus());
  if (object.size == 0) extents = {piece.bytes};
  const Id space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr), text);
  const Id type = files::hdf5_type(store::type_of(object));
  const hid_t created = name.find('\0') == std::string::npos
                            ? H5Dcreate2(file, text, type, space, links, layout, H5P_DEFAULT)
                            : H5I_INVALID_HID;
  if (created < 0)
    throw UsageError(
        fmt::format("a dataset cannot be called '{}'; give each a name that no other has, or lies in", name));
  const Id dataset(created, text);
  if (!object.shape.empty()) {
    write_list(dataset, "origin", piece.begin);
    write_list(dataset, "whole_shape", object.shape);
  }
  return H5Dget_offset(dataset);
}

}  // namespace

Outline::Outline(store::Contents contents, const store::FileName& name, std::uint64_t parts)
    : contents_(std::move(contents)), name_(name), parts_(parts) {
  const hdf5::Silence silence;
  hdf5::File file(*this, H5P_DEFAULT);
  hdf5::write_attribute(file, "plenum_state_version", store::format_version);
  hdf5::write_attribute(file, "step", name.serial);
  hdf5::write_attribute(file, "parts", parts);
  std::vector<int> counts(contents_.objects.size());
  for (store::Piece& piece : contents_.pieces) {
    const StoredObject& object = contents_.objects[piece.object];
    const int count = ++counts[piece.object];
    piece.offset =
        add_dataset(file, count == 1 ? object.path : fmt::format("{}#{}", object.path, count), object, piece);
  }
  file.close();
}

void Outline::write(std::uint64_t offset, Bytes bytes, bool) noexcept {
  writes_.emplace_back(offset, Blob(bytes.begin(), bytes.end()));
}

void Outline::read(std::uint64_t offset, std::span<std::byte> into) noexcept {
  std::ranges::fill(into, std::byte{});
  for (const auto& [start, bytes] : writes_) {
    const std::uint64_t begin = std::max(start, offset), end = std::min(start + bytes.size(), offset + into.size());
    if (begin < end) std::copy_n(&bytes[begin - start], end - begin, &into[begin - offset]);
  }
}

void Outline::save(store::Disk& disk, const store::Head& head, detail::FunctionRef<void(std::size_t, Sink)> give) {
  store::Draft draft(disk, name_.text());
  std::uint64_t size = 0;
  const auto append = [&](Bytes bytes) {
    draft.file()->write(std::exchange(size, size + bytes.size()), bytes);
    contents_.checksum = store::checksum(contents_.checksum, bytes);
  };
  const auto fill_to = [&](std::uint64_t offset) {
    if (offset == size) return;
    Blob between(offset - size);
    read(size, between);
    append(between);
  };
  std::vector<std::size_t> order(contents_.pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t number) { return contents_.pieces[number].offset; });
  for (const std::size_t number : order) {
    fill_to(contents_.pieces[number].offset);
    give(number, append);
  }
  fill_to(contents_.bytes);
  store::append_contents(draft.file(), {head.identity, head.lineage, parts_}, contents_);
  draft.commit();
}

}  // namespace plenum::dsm::snapshot
