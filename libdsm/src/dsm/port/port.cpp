#include "dsm/port/port.hpp"

#include "dsm/rank/objects/search.hpp"
#include "dsm/rank/objects/team.hpp"

namespace plenum::dsm {

Port::Port(std::shared_ptr<detail::GroupCore> group, ServiceId service)
    : team_(std::static_pointer_cast<Team>(std::move(group))),
      owner_(team_->session().shared_from_this()),
      session_(*owner_),
      service_(service) {
  check_open();
}

Port::Port(std::shared_ptr<Session> guest, ServiceId service)
    : owner_(std::move(guest)), session_(*owner_), service_(service) {}

void Port::check_open() const {
  if (team_) team_->check_open();
}

std::shared_ptr<detail::ArrayCore> Port::open_array(std::string_view path, const detail::Type& type,
                                                    std::size_t dimensions) {
  return dsm::open_array(owner_, path, type, dimensions);
}

std::shared_ptr<detail::VariableCore> Port::open_variable(std::string_view path, const detail::Type& type) {
  return dsm::open_variable(owner_, path, type);
}

const Job& Port::job() const { return session_.job(); }
Peer Port::self() const { return session_.self(); }
const std::vector<int>& Port::members() const { return team_->members(); }
const std::string& Port::group_path() const { return team_->path(); }
std::uint64_t Port::group_id() const { return team_->id(); }
std::uint64_t Port::next_serial() { return team_->next_serial(); }
Scratch& Port::scratch() { return session_.link().scratch(); }
trace::Recorder* Port::recorder() { return session_.recorder().attached() ? &session_.recorder() : nullptr; }
Clock::time_point Port::now() const { return session_.link().now(); }
void Port::restore() noexcept { session_.detour().end(); }
void Port::release() { session_.releases().release_globally(); }
void Port::acquire() { session_.releases().acquire(); }

void Port::expect_guests(bool may_come) { session_.expects_guests = may_come; }

void Port::pass_milestone(std::uint64_t serial) {
  expect_guests(false);
  ++session_.milestones;
  if (job().survive) session_.line().notify(message::Milestone{group_id(), serial + 1});
}

void Port::send(Bytes message) {
  check_open();
  session_.line().notify(message::ForService{service_, message});
}

std::optional<Buffer> Port::poll() {
  check_open();
  session_.line().check_doom();
  return session_.line().service_message(service_, std::nullopt);
}

Buffer Port::receive() { return *receive(Clock::time_point::max()); }

std::optional<Buffer> Port::receive(Clock::time_point deadline) {
  check_open();
  return session_.line().service_message(service_, deadline);
}

void Port::publish(const std::string& call) {
  check_open();
  team_->check_views(call);
  session_.releases().publish();
}

std::shared_ptr<void> Port::take_turn(std::string_view if_nested) {
  auto turn = std::make_shared<Turn>(session_);
  if (!turn->is_first()) team_->misuse(if_nested);
  return turn;
}

void Port::meet(const std::string& call) { team_->meet_the_living(call); }

void Port::divert(Diversion& diversion) {
  check_open();
  session_.detour().begin(diversion);
}

}  // namespace plenum::dsm
