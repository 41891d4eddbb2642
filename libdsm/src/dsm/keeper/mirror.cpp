#include "dsm/keeper/mirror.hpp"

namespace plenum::dsm::keeper {
namespace {

using store::FileName;

constexpr std::size_t most_under_way = 16;

Lane lane_of(const FileName& name) { return name.kind == FileName::segment ? Lane::journal : Lane::bulk; }

}  // namespace

void place_among(Outset& outset, int domain, const std::vector<store::Survey>& surveys) {
  std::map<int, std::vector<int>> sharers;
  for (int other = 0; std::cmp_less(other, surveys.size()); ++other) sharers[surveys[other].disk].push_back(other);
  const auto own = sharers.find(surveys[domain].disk);
  outset.sweeps = own->second.front() == domain;
  if (sharers.size() == 1) return;
  const std::vector<int>& next = (std::next(own) != sharers.end() ? std::next(own) : sharers.begin())->second;
  outset.twin = next[(std::ranges::find(own->second, domain) - own->second.begin()) % next.size()];
}

void Mirror::copy(const FileName& name, store::FileHandle file, store::Extent part, Copy::Ending ending, Then then) {
  if (!office_.outset.twin) return then({});
  const Lane lane = lane_of(name);
  queues_[static_cast<std::size_t>(lane)].transfers.push_back(
      {name, std::move(file), part, ending, Gathering(std::move(then))});
  pump(lane);
}

void Mirror::discard(std::vector<FileName> names) {
  if (office_.outset.twin) office_.send(*office_.outset.twin, Discard{std::move(names)});
}

bool Mirror::is_idle() const {
  return std::ranges::all_of(queues_, [](const Queue& queue) { return queue.under_way == 0; });
}

void Mirror::pump(Lane lane) {
  Queue& queue = queues_[static_cast<std::size_t>(lane)];
  for (; !queue.transfers.empty() && queue.under_way < most_under_way; ++queue.under_way) {
    Transfer& transfer = queue.transfers.front();
    const std::uint64_t size = std::min(transfer.rest.size, office_.pace().piece_bytes);
    const bool is_last = size == transfer.rest.size;
    const Copy piece{0, transfer.name, transfer.rest.offset, is_last ? transfer.ending : Copy::none};
    transfer.rest = {transfer.rest.offset + size, transfer.rest.size - size};

    const auto done = [this, lane, &queue, arrived = transfer.pieces.part()](const std::string& fault) {
      --queue.under_way;
      pump(lane);
      arrived(fault);
    };
    const auto bytes = std::make_shared<Buffer>();
    office_.errands->run(
        lane,
        [=, file = transfer.file] {
          store::read_exactly(*file, piece.offset, {bytes->grow(size), size});
        },
        [this, piece, bytes, done](const std::string& fault) {
          if (!fault.empty()) return done(fault);
          Copy filled = piece;
          filled.bytes = *bytes;
          office_.ask(*office_.outset.twin, filled, [done](const Receipt& receipt) { done(receipt.fault); });
        });
    if (!is_last) continue;
    transfer.pieces.close();
    queue.transfers.pop_front();
  }
}

void Mirror::on(Peer from, const Copy& piece) {
  const auto store = [this, name = piece.name, offset = piece.offset, ending = piece.ending,
                      bytes = std::make_shared<Buffer>(piece.bytes)] {
    store::Disk& disk = office_.disk();
    if (name.kind == FileName::segment) {
      store::FileHandle& file = segments_[name];
      if (offset == 0) file = disk.create(name.text());
      require(file != nullptr, "the start of a copy is missing");
      file->write(offset, *bytes);
      if (ending != Copy::none) file->sync();
      if (offset == 0) disk.sync_names();
      return;
    }
    if (offset == 0) drafts_.try_emplace(name, disk, name.text());
    auto draft = drafts_.extract(name);  // so that a failure removes it
    require(!draft.empty() && draft.mapped().file()->size() == offset, "the start of a copy is missing");
    draft.mapped().file()->write(offset, *bytes);
    ending == Copy::commit ? draft.mapped().commit() : static_cast<void>(drafts_.insert(std::move(draft)));
  };
  office_.errands->run(lane_of(piece.name), store, [this, from, ticket = piece.ticket](const std::string& fault) {
    office_.send(from.domain, Receipt{ticket, fault});
  });
}

void Mirror::on(Peer, const Discard& discard) {
  for (const FileName& name : discard.names) {
    const auto remove = [this, name] {
      if (name.kind == FileName::segment) segments_.erase(name);
      office_.disk().remove(name.text());
    };
    office_.errands->run(lane_of(name), remove, [](const std::string&) {});
  }
}

}  // namespace plenum::dsm::keeper
