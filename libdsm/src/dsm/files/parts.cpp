#include "dsm/files/parts.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace plenum::dsm::files {
namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Id;

/// For the HDF5 calls that fill a buffer with text, and return its length.
template <class F>
std::string text_from(F get) {
  std::string text(check(get(nullptr, 0), "a name"), '\0');
  check(get(text.data(), text.size() + 1), "a name");
  return text;
}

/// Undoes the escapes in the name of a source. A name with a block number has none: its series ends where the files do.
std::optional<std::string> literal_name(const std::string& pattern) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '%' && pattern[++i] == 'b') return std::nullopt;
    name += pattern[i];
  }
  return name;
}

/// Looks for a source's file where H5Pset_virtual() says that HDF5 does.
fs::path find_source_file(hid_t dataset, fs::path name) {
  if (name.is_absolute() && exists(name)) return name;
  fs::path given = name;
  if (name.is_absolute()) name = name.filename();
  std::vector<fs::path> folders;
  const char* listed = std::getenv("HDF5_VDS_PREFIX");
  std::istringstream list(listed != nullptr ? listed : "");
  for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder);
  const Id access(H5Dget_access_plist(dataset), "a dataset's properties");
  const std::string prefix = text_from([&](char* out, std::size_t n) { return H5Pget_virtual_prefix(access, out, n); });
  if (!prefix.empty()) folders.emplace_back(prefix);
  const fs::path parent = text_from([&](char* out, std::size_t n) { return H5Fget_name(dataset, out, n); });
  folders.insert(folders.end(), {parent.parent_path(), ".", weakly_canonical(parent).parent_path()});
  for (const fs::path& folder : folders) {
    if (exists(folder / name)) return folder / name;
  }
  return given;
}

bool holds_selection(const Source& source, hid_t properties, std::size_t mapping) {
  const char* what = "a virtual dataset's mapping";
  const Id into(H5Pget_virtual_vspace(properties, mapping), what);
  const hssize_t count = H5Sget_select_npoints(into);
  if (count <= 0) return true;  // an unlimited mapping ends where its source does
  const Id from(H5Pget_virtual_srcspace(properties, mapping), what), whole(H5Dget_space(source.id()), what);
  if (H5Sget_select_type(from) == H5S_SEL_ALL) return H5Sget_simple_extent_npoints(whole) == count;
  std::array<hsize_t, H5S_MAX_RANK> first{}, last{};
  check(H5Sget_select_bounds(from, first.data(), last.data()), what);
  return std::ranges::equal(std::span(last).first(H5Sget_simple_extent_ndims(from)), source.shape(), std::less());
}

void check_external_files(const Source& source) {
  const char* what = "an external file";
  const Id access(H5Dget_access_plist(source.id()), what), type(H5Dget_type(source.id()), what);
  const fs::path prefix = text_from([&](char* out, std::size_t n) { return H5Pget_efile_prefix(access, out, n); });
  hsize_t left = H5Sget_simple_extent_npoints(Id(H5Dget_space(source.id()), what)) * H5Tget_size(type);
  for (int i = 0; i < H5Pget_external_count(source.properties()) && left > 0; ++i) {
    std::string name(PATH_MAX, '\0');
    off_t offset = 0;
    hsize_t size = 0;
    check(H5Pget_external(source.properties(), i, name.size() - 1, name.data(), &offset, &size), what);
    size = std::min(size, left);
    left -= size;
    const fs::path path = prefix / name.c_str();
    if (is_regular_file(path) && file_size(path) >= offset + size) continue;
    throw UsageError(fmt::format("{} takes data from '{}', which is missing or has fewer than {} bytes",
                                 source.description(), path.string(), offset + size));
  }
}

bool may_supply(hid_t properties, std::size_t mapping, const Selection& wanted) {
  const char* what = "a virtual dataset's mapping";
  const Id into(H5Pget_virtual_vspace(properties, mapping), what);
  if (H5Sget_select_type(into) != H5S_SEL_HYPERSLABS || H5Sget_select_npoints(into) <= 0) return true;
  std::array<hsize_t, H5S_MAX_RANK> first{}, last{};
  check(H5Sget_select_bounds(into, first.data(), last.data()), what);
  for (std::size_t d = 0; d < wanted.corner.size(); ++d) {
    if (last[d] < wanted.corner[d] || first[d] >= wanted.corner[d] + wanted.extents[d]) return false;
  }
  return true;
}

void check_parts_within(const Source& whole, const std::optional<Selection>& wanted, int levels) {
  const hid_t properties = whole.properties();
  whole.check_filters();
  if (H5Pget_external_count(properties) > 0) check_external_files(whole);
  if (H5Pget_layout(properties) != H5D_VIRTUAL) return;
  if (levels == 0) throw UsageError(whole.description() + " is its own source");
  std::size_t mappings = 0;
  check(H5Pget_virtual_count(properties, &mappings), "a virtual dataset");
  for (std::size_t i = 0; i < mappings; ++i) {
    if (wanted && !may_supply(properties, i, *wanted)) continue;
    const auto file = literal_name(
        text_from([&](char* out, std::size_t n) { return H5Pget_virtual_filename(properties, i, out, n); }));
    const auto name = literal_name(
        text_from([&](char* out, std::size_t n) { return H5Pget_virtual_dsetname(properties, i, out, n); }));
    if (!file || !name) continue;
    const auto cause = [&](const Error& error) {
      return fmt::format("{} takes data from '{}' in '{}': {}", whole.description(), *name, *file, error.what());
    };
    try {
      const hdf5::File opened = *file == "." ? hdf5::File(Id(H5Iget_file_id(whole.id()), "the file"))
                                             : open_to_read(find_source_file(whole.id(), *file));
      const Source part(opened, *name);
      if (!holds_selection(part, properties, i)) throw UsageError(part.description() + " has not the shape for that");
      check_parts_within(part, std::nullopt, levels - 1);
    } catch (const UsageError& error) {
      throw UsageError(cause(error));
    } catch (const Error& error) {
      throw ResourceError(cause(error));
    }
  }
}

}  // namespace

void check_parts(const Source& source, const std::optional<Selection>& wanted) {
  constexpr int most_levels = 8;
  check_parts_within(source, wanted, most_levels);
}

}  // namespace plenum::dsm::files
