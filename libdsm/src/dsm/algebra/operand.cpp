#include "dsm/algebra/operand.hpp"

#include "dsm/rank/objects/team.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace plenum::dsm::algebra {
namespace {

/// A member's place among those of its domain.
struct Place {
  std::size_t number = 0, count = 0;
};

Place place_of(int rank, const std::vector<Stretch>& stretches, int domain) {
  Place place;
  int begin = 0;
  for (const Stretch& stretch : stretches) {
    if (stretch.domain == domain) {
      place.number += std::clamp(rank, begin, stretch.end) - begin;
      place.count += stretch.end - begin;
    }
    begin = stretch.end;
  }
  return place;
}

}  // namespace

void Operand::for_each_own(const Bounds& within, detail::FunctionRef<void(const Bounds&)> visit) const {
  const Region& region = array.region();
  const Descriptor& object = region.descriptor();
  if (region.is_whole() || object.spec.home == Home::tiled || is_cut_by_shares(object.spec)) {
    if (const Bounds own = intersection(part_in(array.local_box()), within); volume(own) > 0) visit(own);
    return;
  }
  // Homes do not follow shares here, so a domain's members take its small parts in turn, and split its large ones.
  constexpr std::uint64_t small_bytes = std::uint64_t{64} << 10;
  const Place place = place_of(array.team()->rank(), object.stretches, region.session().self().domain);
  std::size_t turn = 0;
  region.for_each_part(in_array(within), [&](const Bounds& at_home, const Slab& slab, int home) {
    if (!region.is_at_home(home)) return;
    Bounds part = part_in(at_home);
    if (slab.count() * type().size <= small_bytes) {
      if (turn++ % place.count == place.number) visit(part);
      return;
    }
    auto axis = std::ranges::find_if(slab.extents, [&](std::size_t extent) { return extent >= 4 * place.count; });
    if (axis == slab.extents.end()) axis = std::ranges::max_element(slab.extents);
    const std::size_t d = axis - slab.extents.begin();
    const EvenSplit split(*axis, place.count);
    part.end[d] = part.begin[d] + split.begin(place.number + 1);
    part.begin[d] += split.begin(place.number);
    if (volume(part) > 0) visit(part);
  });
}

bool Operand::is_in_place(const Bounds& part) const {
  const Region& region = array.region();
  if (!may_view_ || !region.is_member()) return false;
  const Bounds wanted = in_array(part);
  if (region.shares() != nullptr && !region.slab_of(wanted)) return false;
  bool is_at_home = true;
  if (!region.is_whole())
    region.for_each_part(wanted, [&](const Bounds&, const Slab&, int home) { is_at_home &= region.is_at_home(home); });
  return is_at_home;
}

std::string Operand::describe_point(Coordinates point) const {
  const std::size_t count = array.dimensions;
  std::array<std::int64_t, 4> numbers{};
  for (std::size_t d = 0; d < count; ++d)
    numbers[is_reversed ? count - 1 - d : d] = static_cast<std::int64_t>(point[d]);
  return fmt::format("{}{}{}", is_reversed ? '(' : '[', fmt::join(numbers.begin(), numbers.begin() + count, ", "),
                     is_reversed ? ')' : ']');
}

std::string Operand::name() const {
  std::string whole = describe(array.descriptor());
  if (box.begin == Coordinates{} && box.end == array.shape) return whole;
  return fmt::format("the patch from {} {} {} of {}", describe_point(is_reversed ? box_at(box.begin).end : box.begin),
                     is_reversed ? "to" : "up to", describe_point(box.end), whole);
}

std::string Operand::description() const { return fmt::format("{} of shape {}", name(), describe_point(extents)); }

}  // namespace plenum::dsm::algebra
