#include "base/hdf5.hpp"
#include "dsm/files/checksum.hpp"
#include "dsm/files/crew.hpp"
#include "dsm/files/skeleton.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum {
namespace dsm::files {
namespace {

/// What rank 0 tells the others of the draft.
struct Plan {
  std::string path;
  FileIdentity identity;
  Places places;

  auto fields() { return std::tie(path, identity, places); }
};

void refuse_corner(const Item& item) {
  if (!item.corner) return;
  throw UsageError(
      fmt::format("'{}' has the corner {}, but a save writes whole datasets; give each part a name of its own",
                  item.name, describe_corner(item)));
}

Slot slot_for(const Item& item) {
  if (item.array != nullptr)
    return {item.name, item.type(), item.dimensions(), extents_of(item.box), {}, item.attributes};
  constexpr std::size_t room_in_header = 60'000;
  const Bytes value = item.variable->load();
  const bool is_serialised = item.type().scalar == detail::Scalar::serialised;
  return {item.name,
          item.type(),
          is_serialised || value.size() > room_in_header ? 1U : 0U,
          {is_serialised ? value.size() : 1, 1, 1, 1},
          {value.begin(), value.end()},
          item.attributes};
}

/// Writes the chunks that begin in `rows`. fetch(box, out) gives a chunk's elements, and returns the end of them.
template <class F>
void write_chunks(const Draft& draft, const Chunks& chunks, const std::vector<std::uint64_t>& places, Range rows,
                  F fetch) {
  const Range numbers = chunks.beginning_in(rows);
  std::vector<std::byte> chunk(chunks.bytes_each() + sizeof(Checksum));
  std::byte* const end = chunk.data() + chunks.bytes_each();
  for (std::size_t number = numbers.begin; number < numbers.end; ++number) {
    std::fill(fetch(chunks.box_of(number), chunk.data()), end, std::byte{});
    std::ranges::copy(fletcher32({chunk.data(), end}), end);
    draft.write(places[number], chunk);
  }
}

/// Writes everything but the arrays' elements.
Plan start_draft(const Draft& draft, const std::vector<Item>& items, Existing existing) {
  std::vector<Slot> slots;
  std::ranges::transform(items, std::back_inserter(slots), slot_for);
  Places places = write_skeleton(draft, slots, existing);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Slot& slot = slots[i];
    if (items[i].array != nullptr || slot.dimensions == 0) continue;
    const std::size_t size = std::max<std::size_t>(slot.type.size, 1);
    write_chunks(draft, slot.chunks(), places[i], {0, slot.shape[0]}, [&](const Bounds& box, std::byte* out) {
      return std::copy_n(&slot.value[box.begin[0] * size], volume(box) * size, out);
    });
  }
  return {draft.path(), FileIdentity::of(draft.path()), std::move(places)};
}

void write_rows(const Draft& draft, const std::vector<std::uint64_t>& places, const Item& item, Range rows) {
  const std::size_t size = item.type().size;
  write_chunks(draft, Chunks(extents_of(item.box), size), places, rows, [&](const Bounds& box, std::byte* out) {
    item.array->get(translated(box, {}, item.box.begin), out, volume(box));
    return out + volume(box) * size;
  });
}

void write_and_commit(Crew& crew, std::optional<Draft>& draft, const std::string& file, const std::vector<Item>& items,
                      Existing existing) {
  Plan plan;
  crew.together([&] {
    std::ranges::for_each(items, refuse_corner);
    if (crew.leads()) plan = start_draft(draft.emplace(Draft::Start{}, file), items, existing);
  });
  crew.share(plan);
  // Not every network file system keeps two nodes' writes to one page apart.
  if (!crew.leads() && crew.is_beside_leader()) draft.emplace(plan.path, plan.identity);
  const bool writes = draft && draft->is_open();
  crew.enrol(writes);
  crew.together([&] {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (items[i].array == nullptr) continue;
      for (const Bounds& share : crew.shares(items[i]))
        write_rows(*draft, plan.places[i], items[i], {share.begin[0], share.end[0]});
    }
    if (writes) draft->sync();
  });
  crew.together([&] {
    if (crew.leads()) draft->commit();
    draft.reset();
  });
}

}  // namespace
}  // namespace dsm::files

void save(const Group& group, const std::string& file, const std::vector<Dataset>& datasets, Existing existing) {
  using namespace dsm::files;
  const DefaultArithmetic arithmetic;
  const std::vector<Item> items = items_of(datasets);
  Crew crew(group, "save", file, items, existing == Existing::keep ? "" : " with Existing::replace");
  std::optional<Draft> draft;
  try {
    write_and_commit(crew, draft, file, items, existing);
  } catch (const RankLost&) {
    throw;
  } catch (const Error&) {
    crew.together([&] { draft.reset(); });  // so that no rank goes on to find it in the way
    throw;
  }
}

}  // namespace plenum
