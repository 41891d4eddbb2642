#include <libdeflate.h>

#include <cstring>

#include "base/hdf5.hpp"
#include "base/replacement.hpp"
#include "trace/store/journal.hpp"
#include "trace/store/schema.hpp"
#include "trace/store/sealed_file.hpp"

namespace plenum::trace {
namespace {

void write_event_column(hid_t group, const char* name, hid_t type, std::size_t rows, const std::vector<Page>& pages,
                        unsigned number) {
  const hdf5::Id properties(H5Pcreate(H5P_DATASET_CREATE), name);
  if (rows > 0) {
    const hsize_t extent = std::min(rows, page_rows);
    hdf5::check(H5Pset_chunk(properties, 1, &extent), name);
    hdf5::check(H5Pset_shuffle(properties), name);
    hdf5::check(H5Pset_deflate(properties, 1), name);
  }
  const hdf5::Id dataset = hdf5::create_dataset(group, name, type, rows, properties);
  for (std::size_t i = 0; i < pages.size(); ++i) {
    const hsize_t first = i * page_rows;
    const Bytes& packed = pages[i].columns[number];
    hdf5::check(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, packed.size(), packed.data()), name);
  }
}

template <class Enum>
void write_names(hid_t group, const char* name, Enum last) {
  struct Name {
    std::string text;
  };
  std::vector<Name> names;
  for (unsigned value = 0; value <= static_cast<unsigned>(last); ++value)
    names.push_back({std::string(name_of(static_cast<Enum>(value)))});
  hdf5::write_field(group, name, names, &Name::text);
}

void write_contents(hid_t file, const Segment& segment, const std::vector<Page>& pages) {
  hdf5::write_attribute(file, "format_version", format_version);
  schema::attributes(segment, [&](const char* name, const auto& value) { hdf5::write_attribute(file, name, value); });

  std::vector<PageTimes> times(pages.size());
  for (std::size_t i = 0; i < pages.size(); ++i) times[i] = pages[i].times;
  schema::tables(segment, times, [&](const char* table, const auto& rows) {
    const hdf5::Id group = hdf5::create_group(file, table);
    schema::columns(rows, [&](const char* name, auto field) { hdf5::write_field(group, name, rows, field); });
  });

  const hdf5::Id names = hdf5::create_group(file, "names");
  write_names(names, "kind", last_kind);
  write_names(names, "reach", Reach::inter_group);
  write_names(names, "mode", Mode::exact);
  write_names(names, "type", ObjectType::counter);
  write_names(names, "home", HomePolicy::window);

  const hdf5::Id events = hdf5::create_group(file, "events");
  for_each_column([&]<class T>(unsigned number, const char* name, auto, T Event::*) {
    write_event_column(events, name, hdf5::Mapping<T>::type(), segment.summary.rows, pages, number);
  });
}

/// HDF5 never touches the disk, since it cannot recover from a full one.
Bytes build_image(const std::filesystem::path& path, const Segment& segment, const std::vector<Page>& pages) {
  const hdf5::Silence silence;
  const hdf5::Id access(H5Pcreate(H5P_FILE_ACCESS), "file properties");
  hdf5::check(H5Pset_fapl_core(access, std::size_t{1} << 20, false), "file properties");
  hdf5::check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST), "file properties");
  const hdf5::Id file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "a file in memory");
  write_contents(file, segment, pages);
  hdf5::check(H5Fflush(file, H5F_SCOPE_LOCAL), "a file in memory");

  const auto size = static_cast<std::size_t>(hdf5::check(H5Fget_file_image(file, nullptr, 0), "a file's image"));
  schema::Seal seal;
  Bytes image(size + sizeof seal);
  hdf5::check(H5Fget_file_image(file, image.data(), size), "a file's image");
  seal.checksum = libdeflate_crc32(0, image.data(), size);
  std::memcpy(image.data() + size, &seal, sizeof seal);
  return image;
}

}  // namespace

bool hdf5_is_thread_safe() {
  const hdf5::Silence silence;  // its calls start HDF5
  hbool_t safe = false;
  return H5is_library_threadsafe(&safe) >= 0 && safe;
}

std::uint64_t seal_segment(const std::filesystem::path& folder, const Segment& segment,
                           const std::vector<Page>& pages) {
  const std::filesystem::path path = sealed_path(folder, segment.sequence);
  const Bytes image = build_image(path, segment, pages);
  publish_file(path, image, Durability::machine);
  // A journal that stays does no harm: readers prefer the sealed file.
  std::error_code ignored;
  std::filesystem::remove(journal_path(folder, segment.sequence), ignored);
  return image.size();
}

std::uint64_t seal_journal(const std::filesystem::path& journal) {
  JournalReader reader(journal);
  SegmentTotals totals = reader.start();
  Packer packer;
  for (Batch batch; reader.next(column::all, batch);) {
    totals.add(batch);
    packer.add(batch.rows);
  }
  return seal_segment(journal.parent_path(), totals.take(), packer.take());
}

}  // namespace plenum::trace
