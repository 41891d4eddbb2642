#include "sched/worker/bindings.hpp"

#include "base/wire.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace plenum::sched {
namespace {

Binding binding_to(const Place& place, const std::vector<int>& members, const dsm::Job& job) {
  if (place.kind == Place::Kind::labelled) return {{}, {}, fmt::format("the label '{}'", place.label), place.label};
  const bool is_member = place.number >= 0 && std::cmp_less(place.number, members.size());
  if (place.kind == Place::Kind::rank) {
    return {{}, is_member ? endpoints({members[place.number]}) : Intervals(), fmt::format("rank {}", place.number)};
  }
  int node = place.number;
  if (place.kind == Place::Kind::node_of) node = is_member ? job.seats[members[place.number]].node : -1;
  std::vector<int> ranks;
  std::ranges::copy_if(members, std::back_inserter(ranks), [&](int rank) { return job.seats[rank].node == node; });
  return {{},
          endpoints(std::move(ranks)),
          fmt::format("{} {}", place.kind == Place::Kind::node ? "node" : "the node of rank", place.number)};
}

}  // namespace

Intervals endpoints(std::vector<int> ranks) {
  std::ranges::sort(ranks);
  Intervals list;
  for (const std::uint64_t rank : ranks) extend(list, {rank, rank + 1});
  return list;
}

void bind_tasks(Join& join, const std::function<Place(std::size_t)>& place, const std::vector<int>& members,
                const dsm::Job& job) {
  std::map<std::tuple<Place::Kind, int, std::string>, std::size_t> positions;
  for (std::uint64_t task = 0; task < join.spec.tasks; ++task) {
    const Place wanted = place(task);
    if (wanted.kind == Place::Kind::anywhere) continue;
    const auto [position, fresh] =
        positions.try_emplace({wanted.kind, wanted.number, wanted.label}, join.bindings.size());
    if (fresh) join.bindings.push_back(binding_to(wanted, members, job));
    extend(join.bindings[position->second].tasks, {task, task + 1});
  }
  if (join.bindings.empty()) return;
  base::Buffer bytes;
  base::pack(bytes, join.bindings);
  join.spec.bindings = detail::hash({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace plenum::sched
