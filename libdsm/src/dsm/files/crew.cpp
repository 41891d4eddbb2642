#include "dsm/files/crew.hpp"

#include "base/even_split.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm::files {

Crew::Crew(const Group& group, std::string_view action, const std::string& file, const std::vector<Item>& items,
           std::string_view manner)
    : team_(static_cast<Team&>(*detail::Access::core(group))),
      failure_prefix_(fmt::format("cannot {} '{}': ", action, file)) {
  if (const char* diversion = team_.session().detour().name())
    team_.misuse(fmt::format("{}{} cannot make a collective call", failure_prefix_, diversion));
  std::string call = fmt::format("{} '{}'{}", action, file, manner);
  for (const Item& item : items) call += ", " + describe_request(item);
  std::string leaders_call = call;
  share(leaders_call);
  together([&] {
    if (call != leaders_call) {
      throw UsageError(fmt::format(
          "the group's rank 0 asks to {}, but its rank {} asks to {}; all members must give the same arguments",
          leaders_call, team_.rank(), call));
    }
    if (team_.session().writable_views > 0) throw UsageError("a writable view is open; close it first");
    if (file.empty() || file.find('\0') != std::string::npos) throw UsageError("that is not the name of a file");
    std::ranges::for_each(items, check_patch);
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

std::vector<Bounds> Crew::shares(const Item& item) const {
  const EvenSplit split(item.array->shape[0], team_.size());
  std::vector<Range> ranges;
  for (const int rank : served_) {
    if (ranges.empty() || ranges.back().end != split.begin(rank)) ranges.emplace_back(split.begin(rank), 0);
    ranges.back().end = split.begin(rank + 1);
  }
  std::vector<Bounds> parts;
  for (const Range rows : ranges) {
    Bounds part = item.box;
    part.begin[0] = std::max(part.begin[0], rows.begin);
    part.end[0] = std::min(part.end[0], rows.end);
    if (part.begin[0] < part.end[0]) parts.push_back(translated(part, item.box.begin, {}));
  }
  return parts;
}

}  // namespace plenum::dsm::files
