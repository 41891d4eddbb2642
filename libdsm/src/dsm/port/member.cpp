#include "dsm/port/member.hpp"

#include "dsm/port/view_memory.hpp"
#include "dsm/rank/objects/array_view.hpp"
#include "dsm/rank/objects/team.hpp"

namespace plenum::dsm {

std::shared_ptr<void> keeper_of(const detail::OpenView& view) { return static_cast<const BackedView&>(view).keeper; }

Member::Member(const Group& group) : team_(std::static_pointer_cast<Team>(detail::Access::core(group))) {}

const Job& Member::job() const { return team_->session().job(); }
trace::Recorder& Member::recorder() const { return team_->session().recorder(); }

void Member::fence() const {
  const TracedState waiting(recorder(), trace::State::access);
  team_->session().releases().release_globally();
  recorder().since(waiting.started.time_ns, trace::Kind::fence, {});
}

void Member::wait_until(detail::FunctionRef<bool()> ready) const { team_->session().line().wait(ready); }

std::vector<Buffer> Member::allgather(const std::string& call, Bytes value) const {
  return team_->allgather(call, value);
}

Group Member::form_group(std::string_view name, std::vector<int> members,
                         detail::FunctionRef<std::uint64_t(std::uint64_t)> greatest) const {
  Session& session = team_->session();
  const GroupId id = greatest(Turn(session).new_id());
  auto team = std::make_shared<Team>(session.shared_from_this(), id, std::string(name) + '/', std::move(members));
  greatest(0);  // every member's server knows the group now
  return detail::Access::make<Group, detail::GroupCore>(std::move(team));
}

}  // namespace plenum::dsm
