#include <libdeflate.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/hdf5_file.hpp"
#include "trace/model/tally.hpp"
#include "trace/store/schema.hpp"
#include "trace/store/sealed_file.hpp"

namespace plenum::trace {
namespace {

hdf5::File open_hdf5(const std::filesystem::path& path) {
  hdf5::File file(path.string());
  if (!file.is_open()) throw Corrupt("it is truncated, or not an HDF5 file: " + hdf5::complaint());
  return file;
}

/// Says what a file without a seal is instead.
[[noreturn]] void reject_unsealed(const std::filesystem::path& path) {
  const hdf5::File file = open_hdf5(path);
  if (H5Aexists(file, "format_version") <= 0)
    throw Corrupt("it is an HDF5 file, but not a Plenum trace: it has no format_version");
  std::uint64_t version = 0;
  hdf5::read_attribute(file, "format_version", version);
  if (version > format_version) throw NewerFormat(path, version);
  throw Corrupt("it has been truncated or changed since it was sealed");
}

std::uint32_t checksum_of(const File& file, std::uint64_t size) {
  Bytes piece(std::min<std::uint64_t>(size, std::uint64_t{1} << 18));
  std::uint32_t checksum = 0;
  for (std::uint64_t done = 0; done < size; done += piece.size()) {
    piece.resize(std::min<std::uint64_t>(piece.size(), size - done));
    checksum = libdeflate_crc32(checksum, piece.data(), file.read(done, piece));
  }
  return checksum;
}

void verify_seal(const std::filesystem::path& path) {
  const File file = File::open(path);
  const std::uint64_t size = file.size();
  schema::Seal seal;
  if (size < sizeof seal) throw Corrupt("it is truncated");
  file.read(size - sizeof seal, std::as_writable_bytes(std::span(&seal, 1)));
  if (seal.signature != schema::Seal{}.signature || seal.version == 0 || seal.version > format_version)
    reject_unsealed(path);
  if (seal.checksum != checksum_of(file, size - sizeof seal))
    throw Corrupt("it is corrupt: its checksum does not match");
}

std::uint64_t version_of(const hdf5::File& file) {
  std::uint64_t version = 0;
  hdf5::read_attribute(file, "format_version", version);
  return version;
}

}  // namespace

SealedOutline read_sealed_outline(const std::filesystem::path& path) {
  const hdf5::Silence silence;
  verify_seal(path);
  const hdf5::File file = open_hdf5(path);
  SealedOutline outline;
  Segment& segment = outline.segment;
  schema::attributes(segment, [&](const char* name, auto& value) { hdf5::read_attribute(file, name, value); });
  const std::uint64_t version = version_of(file);
  schema::tables(segment, outline.pages, [&](const char* table, auto& rows) {
    const hdf5::Id group(H5Gopen2(file, table, H5P_DEFAULT), table);
    rows.clear();
    schema::columns(rows, [&](const char* name, auto field) {
      if (has_column(version, name)) hdf5::read_field(group, name, rows, field);
    });
  });
  segment.summary.managers = {segment.manager};
  validate(segment.summary);
  return outline;
}

struct SealedRows::Handles {
  hdf5::File file;
  std::array<hdf5::Id, column_count> datasets;
  std::size_t rows = 0;
  std::uint64_t version = 0;
  Bytes packed;
};

SealedRows::SealedRows(const std::filesystem::path& path) {
  const hdf5::Silence silence;
  auto handles = std::make_unique<Handles>();
  handles->file = open_hdf5(path);
  hdf5::read_attribute(handles->file, "rows", handles->rows);
  handles->version = version_of(handles->file);
  handles_ = std::move(handles);
}

SealedRows::~SealedRows() {
  const hdf5::Silence silence;
  handles_.reset();
}

std::size_t SealedRows::page_count() const { return (handles_->rows + page_rows - 1) / page_rows; }

void SealedRows::read(std::size_t page, ColumnSet columns, Unpacker& unpacker, EventTable& table) {
  const hdf5::Silence silence;
  Handles& h = *handles_;
  const hsize_t first = page * page_rows;
  table.resize(std::min(h.rows, page_rows), columns);
  for_each_column([&](unsigned number, const char* name, auto values, auto) {
    const std::span into(table.*values);
    if (into.empty()) return;
    if (!has_column(h.version, name)) {
      (table.*values).assign(into.size(), {});
      return;
    }
    hdf5::Id& dataset = h.datasets[number];
    if (dataset < 0) dataset = hdf5::open_dataset(h.file, std::string("events/") + name);
    hsize_t size = 0;
    hdf5::check(H5Dget_chunk_storage_size(dataset, &first, &size), name);
    if (size == 0 || size > 2 * into.size_bytes() + 1024) throw Corrupt("a column has an impossible size");
    h.packed.resize(std::max<std::size_t>(h.packed.size(), size));
    std::uint32_t skipped_filters = 0;
    hdf5::check(hdf5::read_chunk(dataset, &first, skipped_filters, std::span(h.packed).first(size)), name);
    unpacker.unpack(number, ByteView(h.packed).first(size), sizeof into[0], std::as_writable_bytes(into));
  });
  table.resize(std::min<std::size_t>(h.rows - first, page_rows), columns);
}

}  // namespace plenum::trace
