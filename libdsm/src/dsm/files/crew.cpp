#include "dsm/files/crew.hpp"

#include "base/even_split.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm::files {

std::vector<Item> items_of(const std::vector<Dataset>& datasets) {
  std::vector<Item> items;
  for (const Dataset& dataset : datasets) {
    const detail::DatasetCore& core = detail::Access::core(dataset);
    if (const auto* array = std::get_if<0>(&core.object)) {
      items.push_back({core.name, array->get(), nullptr, &dynamic_cast<ObjectClient&>(**array).descriptor()});
    } else {
      detail::VariableCore* variable = std::get<1>(core.object).get();
      items.push_back({core.name, nullptr, variable, &dynamic_cast<ObjectClient&>(*variable).descriptor()});
    }
  }
  return items;
}

Crew::Crew(const Group& group, std::string_view action, const std::string& file, const std::vector<Item>& items,
           std::string_view manner)
    : team_(static_cast<Team&>(*detail::Access::core(group))),
      failure_prefix_(fmt::format("cannot {} '{}': ", action, file)) {
  if (const char* diversion = team_.session().detour().name())
    team_.misuse(fmt::format("{}{} cannot make a collective call", failure_prefix_, diversion));
  if (team_.session().writable_views > 0) team_.misuse(failure_prefix_ + "a writable view is open; close it first");
  std::string call = fmt::format("{} '{}'{}", action, file, manner);
  for (const Item& item : items)
    call += fmt::format(", '{}' as {} #{}", item.name, describe(*item.object), item.object->id);
  std::string leaders_call = call;
  share(leaders_call);
  together([&] {
    if (call != leaders_call) {
      throw UsageError(fmt::format(
          "the group's rank 0 asks to {}, but its rank {} asks to {}; all members must give the same arguments",
          leaders_call, team_.rank(), call));
    }
    if (file.empty() || file.find('\0') != std::string::npos) throw UsageError("that is not the name of a file");
  });
}

bool Crew::is_beside_leader() const {
  const Session& session = team_.session();
  return session.job().seats[team_.members().front()].node == session.seat().node;
}

std::vector<std::byte> Crew::broadcast(Bytes value, int root) {
  return team_.broadcast({0, detail::hash("array file"), detail::Scalar::serialised}, value, root);
}

void Crew::together(detail::FunctionRef<void()> step) {
  constexpr char usage = 'U', resource = 'R';
  std::string failure;
  try {
    step();
  } catch (const RankLost&) {
    throw;
  } catch (const std::exception& error) {
    failure = (dynamic_cast<const UsageError*>(&error) != nullptr ? usage : resource) + std::string(error.what());
  }
  int first = failure.empty() ? team_.size() : team_.rank();
  team_.allreduce(detail::type_of<int>(), &first, Op::min);
  if (first == team_.size()) return;
  if (first != team_.rank()) failure.clear();
  const std::vector<std::byte> told = broadcast(std::as_bytes(std::span(failure)), first);
  failure.assign(reinterpret_cast<const char*>(told.data()), told.size());
  if (failure.front() == usage) throw UsageError(failure_prefix_ + failure.substr(1));
  throw ResourceError(failure_prefix_ + failure.substr(1));
}

void Crew::enrol(bool has_file) {
  if (has_file) served_ = {team_.rank()};
  int absent = has_file ? 0 : 1;
  team_.allreduce(detail::type_of<int>(), &absent, Op::sum);
  constexpr int width = 64;
  for (int first = 0; absent > 0; first += width) {
    const bool in_word = team_.rank() >= first && team_.rank() < first + width;
    std::uint64_t word = in_word && !has_file ? std::uint64_t{1} << (team_.rank() - first) : 0;
    team_.allreduce(detail::type_of<std::uint64_t>(), &word, Op::bit_or);
    for (; word != 0; word &= word - 1, --absent) {
      if (leads()) served_.push_back(first + std::countr_zero(word));
    }
  }
}

std::vector<Range> Crew::shares(std::size_t rows) const {
  const EvenSplit split(rows, team_.size());
  std::vector<Range> ranges;
  for (const int rank : served_) {
    if (ranges.empty() || ranges.back().end != split.begin(rank)) ranges.emplace_back(split.begin(rank), 0);
    ranges.back().end = split.begin(rank + 1);
  }
  return ranges;
}

}  // namespace plenum::dsm::files
