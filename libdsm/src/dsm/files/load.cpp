#include "dsm/files/crew.hpp"
#include "dsm/files/encoding.hpp"
#include "dsm/files/parts.hpp"
#include "dsm/files/tiles.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

namespace plenum {
namespace dsm::files {
namespace {

/// A dataset on its way into an array or a variable.
class Transfer {
 public:
  /// Throws UsageError unless the shapes match and the types might.
  Transfer(hid_t file, const Item& item) : item_(item), source_(file, item.name) {
    if (!types_match()) refuse("their types differ");
    if (item.corner) {
      check_parts(source_, go_to_corner());
    } else {
      if (!shapes_match()) refuse(advice_on_shapes());
      check_parts(source_);
    }
    if (from_ != nullptr && to_ != nullptr) encoding_ = Encoding(source_.id(), item.name, *from_, *to_);
  }

  /// Throws if the data is damaged, or a number would change. It touches no object.
  void rehearse(const Crew& crew) {
    Room room;
    if (item_.array == nullptr) {
      if (!crew.leads()) return;
      const Bytes value = read(item_.corner ? std::optional(Bounds{}) : std::nullopt, room);
      value_.assign(value.begin(), value.end());
    } else if (converts() && (encoding_.changes_values() || !always_fits(*from_, *to_))) {
      for_my_tiles(crew, [&](const Bounds& box) { read(box, room); });
    } else if (source_.may_hide_damage()) {
      for_my_tiles(crew, [&](const Bounds& box) { source_.read(box, room.stored); });
    }
  }

  void perform(const Crew& crew) const {
    if (item_.array == nullptr) {
      if (crew.leads()) item_.variable->store(value_);
      return;
    }
    Room room;
    for_my_tiles(crew, [&](const Bounds& box) {
      item_.array->put(translated(box, origin_, item_.box.begin), read(box, room).data(), volume(box),
                       detail::Action::put);
    });
  }

 private:
  struct Room {
    std::vector<std::byte> stored, converted;
  };

  const detail::Type& stored() const { return *source_.type(); }
  bool converts() const { return from_ != nullptr && (from_ != to_ || encoding_.changes_values()); }
  bool is_serialised() const { return item_.type().scalar == detail::Scalar::serialised; }

  bool types_match() const {
    if (!source_.type()) return false;
    if (from_ != nullptr) return to_ != nullptr;
    const detail::Type& wanted = item_.type();
    return stored().scalar == wanted.scalar && stored().size == wanted.size &&
           (!is_serialised() || stored().name == wanted.name);
  }

  bool shapes_match() const {
    const std::vector<std::size_t>& shape = source_.shape();
    if (item_.array != nullptr) {
      if (shape.empty()) return volume(item_.box) == 1;
      return std::ranges::equal(shape, std::span(extents_).first(item_.dimensions()));
    }
    return is_serialised() ? shape.size() == 1
                           : std::ranges::all_of(shape, [](std::size_t extent) { return extent == 1; });
  }

  const char* advice_on_shapes() const {
    const std::vector<std::size_t>& shape = source_.shape();
    const bool has_room = !is_serialised() && shape.size() >= item_.dimensions() &&
                          std::ranges::equal(std::span(extents_).first(item_.dimensions()),
                                             std::span(shape).last(item_.dimensions()), std::less_equal());
    return has_room ? "their shapes differ; to load a part of the dataset, give the corner that it is at"
                    : "their shapes differ";
  }

  /// Returns the part of the dataset that is wanted.
  Selection go_to_corner() {
    const std::vector<std::size_t>&shape = source_.shape(), &corner = *item_.corner;
    if (is_serialised()) refuse("a serialised value has no parts, so leave out the corner");
    if (shape.size() < item_.dimensions()) refuse("the dataset has too few dimensions");
    if (corner.size() != shape.size()) {
      refuse(fmt::format("the corner {} must have an index for each of the dataset's {} dimensions",
                         describe_corner(item_), shape.size()));
    }
    const std::size_t leading = shape.size() - item_.dimensions();
    Selection wanted{corner, std::vector<std::size_t>(leading, 1)};
    wanted.extents.insert(wanted.extents.end(), extents_.begin(), extents_.begin() + item_.dimensions());
    for (std::size_t d = 0; d < shape.size(); ++d) {
      if (corner[d] > shape[d] || wanted.extents[d] > shape[d] - corner[d])
        refuse(fmt::format("from the corner {} it would reach outside the dataset", describe_corner(item_)));
    }
    source_.hold(std::span(corner).first(leading));
    std::ranges::copy(std::span(corner).subspan(leading), origin_.begin());
    return wanted;
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw UsageError(fmt::format(
        "{} does not fit {} ({}, {}): {}", source_.description(), describe_object(item_), describe(item_.type()),
        item_.array != nullptr ? "shape " + describe(extents_, item_.dimensions()) : "one value", problem));
  }

  /// Calls visit(box) for boxes of the dataset.
  template <class F>
  void for_my_tiles(const Crew& crew, F visit) const {
    const std::size_t elements = source_.prefers_grains() ? 1 : tile_bytes / std::max(stored().size, item_.type().size);
    for (const Bounds& share : crew.shares(item_))
      for_each_tile(translated(share, {}, origin_), source_.grain(), elements, visit);
  }

  /// The elements in the object's type.
  Bytes read(const std::optional<Bounds>& box, Room& room) const {
    const Bytes bytes = source_.read(box, room.stored);
    if (!converts()) return bytes;
    const std::size_t count = bytes.size() / stored().size;
    room.converted.resize(count * item_.type().size);
    const auto misfit = convert(*from_, bytes.data(), encoding_, *to_, room.converted.data(), count);
    if (misfit)
      refuse(fmt::format("the value {}{} would change; load it into a wider type", misfit->value,
                         box ? place(*box, misfit->position) : ""));
    return room.converted;
  }

  std::string place(const Bounds& box, std::size_t position) const {
    Coordinates index{};
    for (std::size_t d = 4; d-- > 0;) {
      index[d] = box.begin[d] + position % (box.end[d] - box.begin[d]);
      position /= box.end[d] - box.begin[d];
    }
    std::vector<std::size_t> whole = item_.corner.value_or(std::vector<std::size_t>(item_.dimensions()));
    std::copy_n(index.begin(), item_.dimensions(), whole.end() - item_.dimensions());
    return fmt::format(" at {}", whole);
  }

  const Item& item_;
  const Coordinates extents_ = extents_of(item_.box);
  Coordinates origin_{};  // where the item begins in the dataset's last dimensions
  Source source_;
  const NumberKind* from_ = source_.type() ? kind_of_number(stored()) : nullptr;
  const NumberKind* to_ = kind_of_number(item_.type());
  Encoding encoding_;
  std::vector<std::byte> value_;
};

/// Opens rank 0's file there, and on every other rank that sees the same one.
std::optional<hdf5::File> open_together(Crew& crew, const std::string& file) {
  std::optional<hdf5::File> opened;
  std::string path;
  FileIdentity identity;
  crew.together([&] {
    if (!crew.leads()) return;
    path = std::filesystem::absolute(file);
    identity = FileIdentity::of(path);
    opened = open_to_read(path);
    if (FileIdentity::of(path) != identity) path.clear();  // a save has replaced it meanwhile, so rank 0 reads alone
  });
  crew.share(path);
  crew.share(identity);
  if (!crew.leads() && FileIdentity::of(path) == identity) {
    try {
      opened = open_to_read(path);
    } catch (const Error&) {  // rank 0 reads this rank's share
    }
    if (FileIdentity::of(path) != identity) opened.reset();  // a save has replaced it meanwhile
  }
  crew.enrol(opened.has_value());
  return opened;
}

}  // namespace
}  // namespace dsm::files

void load(const Group& group, const std::string& file, const std::vector<Dataset>& datasets) {
  using namespace dsm::files;
  const hdf5::Silence silence;
  const std::vector<Item> items = items_of(datasets);
  Crew crew(group, "load", file, items);
  std::optional<hdf5::File> opened = open_together(crew, file);
  std::vector<Transfer> transfers;
  crew.together([&] {
    if (!opened) return;
    for (const Item& item : items) transfers.emplace_back(*opened, item);
    for (Transfer& transfer : transfers) transfer.rehearse(crew);
  });
  crew.together([&] {
    for (const Transfer& transfer : transfers) transfer.perform(crew);
    transfers.clear();
    opened.reset();
  });
}

std::vector<std::size_t> saved_shape(const Group& group, const std::string& file, const std::string& dataset) {
  using namespace dsm::files;
  const DefaultArithmetic arithmetic;
  Crew crew(group, fmt::format("examine '{}' in", dataset), file, {});
  std::vector<std::size_t> shape;
  crew.together([&] {
    if (!crew.leads()) return;
    const hdf5::Silence silence;
    const hdf5::File opened = open_to_read(file);
    shape = Source(opened, dataset).shape();
  });
  crew.share(shape);
  return shape;
}

}  // namespace plenum
