#include "dsm/rank/objects/butterfly.hpp"

namespace plenum::dsm {

Butterfly::Butterfly(const Party& party, const detail::Type& type, Action action)
    : party_(party), type_(type), action_(action) {
  int power = 1;
  while (party.size / power > radix) power *= radix;
  seats_ = party.size / power * power;
  pairs_ = party.size - seats_;
  seat_ = party.rank < 2 * pairs_ ? party.rank / 2 : party.rank - pairs_;
  is_seated_ = member_at(seat_) == party.rank;
}

bool Butterfly::has_values(int first_member, int end) const {
  return party_.source == everyone || (party_.source >= first_member && party_.source < end);
}

const std::byte* Butterfly::meet() {
  party_.meet();
  return party_.trays.own(party_.meetings);
}

void Butterfly::run(std::span<std::byte> values) {
  if (pairs_ == 0) return exchange(values, 1);
  const int rank = party_.rank;
  const bool leads_pair = is_seated_ && seat_ < pairs_;
  if (!is_seated_ && has_values(rank, rank + 1)) leave(rank - 1, 0, values);
  const std::byte* tray = meet();
  if (leads_pair && has_values(rank + 1, rank + 2))
    perform(type_, action_, values.data(), tray, values.size() / type_.size);
  exchange(is_seated_ ? values : values.first(0), 1);
  if (leads_pair) leave(rank + 1, 0, values);
  tray = meet();
  if (!is_seated_) std::memcpy(values.data(), tray, values.size());
}

/// `values` stand for `distance` consecutive seats, and the others in this stage for those next to them.
void Butterfly::exchange(std::span<std::byte> values, int distance) {
  if (distance == seats_) return;
  const int ways = std::min(radix, seats_ / distance), own = seat_ / distance % ways;
  const auto seat_of = [&](int way) { return seat_ + (way - own) * distance; };
  const auto brings_values = [&](int way) {
    const int first = seat_of(way) - seat_ % distance;
    return has_values(member_at(first), member_at(first + distance));
  };
  const std::size_t width = divide_up(values.size() / type_.size, ways) * type_.size;
  const auto part_of = [&](int way) {
    const std::size_t begin = std::min(way * width, values.size());
    return values.subspan(begin, std::min(width, values.size() - begin));
  };
  const std::span<std::byte> mine = part_of(own);

  // The first two can be combined in place, in either order. A later one has to wait for its turn in its own tray.
  const bool waits = own > 1 && party_.source == everyone;
  for (int way = 0; way < ways && brings_values(own); ++way) {
    if (way != own || waits) leave(member_at(seat_of(way)), own * width, part_of(way));
  }
  const std::byte* tray = meet();
  for (int way = 0; way < ways && !mine.empty(); ++way) {
    if (!brings_values(way) || (way == own && !waits)) continue;
    perform(type_, way == 0 && waits ? Action::put : action_, mine.data(), tray + way * width,
            mine.size() / type_.size);
  }

  exchange(mine, distance * ways);

  for (int way = 0; way < ways; ++way) {
    if (way != own && member_at(seat_of(way)) != party_.source) leave(member_at(seat_of(way)), own * width, mine);
  }
  tray = meet();
  for (int way = 0; way < ways && party_.rank != party_.source; ++way) {
    if (way != own) std::copy_n(tray + way * width, part_of(way).size(), part_of(way).data());
  }
}

}  // namespace plenum::dsm
