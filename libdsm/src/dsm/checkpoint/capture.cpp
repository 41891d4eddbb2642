#include "dsm/checkpoint/capture.hpp"

#include "base/wire_variant.hpp"
#include "dsm/checkpoint/outline.hpp"
#include "dsm/checkpoint/vault.hpp"
#include "dsm/files/tiles.hpp"

#include <sys/mman.h>

namespace plenum::dsm::snapshot {
namespace {

/// Null if there is none to be had. Faults on small pages would take several times as long as filling it does.
std::shared_ptr<std::byte> fresh_memory(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [bytes](std::byte* start) { munmap(start, bytes); }};
}

/// place(offset, bytes) says where some of the piece's bytes go, and took(bytes) follows once they are there.
template <class Place, class Took>
void fetch(const Items& items, const store::Piece& piece, Place place, Took took) {
  const files::Item& item = items[piece.object];
  if (item.array == nullptr) {
    const Bytes value = item.variable->load();
    require(value.size() == piece.bytes, "a variable was changed during offer()");
    std::ranges::copy(value, place(0, piece.bytes));
    return took(piece.bytes);
  }
  for_each_stretch(piece, item.type().size, files::tile_bytes, [&](const Bounds& box, std::uint64_t offset) {
    const std::uint64_t bytes = volume(box) * item.type().size;
    item.array->get(box, place(offset, bytes), volume(box));
    took(bytes);
  });
}

void report(Session& session, keeper::Part part, detail::FunctionRef<void()> work) {
  try {
    work();
  } catch (const std::exception& error) {
    part.fault = error.what();
  }
  Buffer message;
  pack_variant(message, keeper::Message(std::move(part)));
  session.line().notify(message::ForService{ServiceId::keeper, message});
}

}  // namespace

void capture(Session& session, const Items& items, store::Contents contents, const keeper::Part& part) {
  Vault& vault = *session.vault;
  const auto outline = std::make_shared<Outline>(
      std::move(contents), store::FileName{store::FileName::snapshot, vault.choice.launch, part.step, part.part},
      part.parts);
  const std::vector<store::Piece>& pieces = outline->contents().pieces;
  const std::uint64_t size = outline->contents().bytes;
  const std::uint64_t ranks = std::ranges::count(session.job().seats, session.self().domain, &Seat::domain);
  const auto copy = size <= vault.room(session.spare_memory(), ranks) ? fresh_memory(size) : nullptr;
  if (!copy) {
    Blob room;
    const auto place = [&](std::uint64_t, std::uint64_t bytes) { return room.resize(bytes), room.data(); };
    return report(session, part, [&] {
      outline->save(*vault.disk, vault.head, [&](std::size_t number, Outline::Sink sink) {
        fetch(items, pieces[number], place, [&](std::uint64_t) { sink(room); });
      });
    });
  }
  for (const store::Piece& piece : pieces) {
    fetch(
        items, piece, [&](std::uint64_t offset, std::uint64_t) { return copy.get() + piece.offset + offset; },
        [](std::uint64_t) {});
  }
  vault.start([&session, &vault, &pieces, outline, copy, part] {
    report(session, part, [&] {
      outline->save(*vault.disk, vault.head, [&](std::size_t number, Outline::Sink sink) {
        for (Bytes rest(copy.get() + pieces[number].offset, pieces[number].bytes); !rest.empty();)
          sink(take(rest, std::min(rest.size(), files::tile_bytes)));
      });
    });
  });
}

}  // namespace plenum::dsm::snapshot
