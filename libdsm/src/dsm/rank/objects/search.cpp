#include "dsm/rank/objects/search.hpp"

#include "dsm/rank/objects/array_client.hpp"
#include "dsm/rank/objects/team.hpp"
#include "dsm/rank/objects/variable_client.hpp"

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

/// Asks each server that may know the path. The result, if any, comes with a handle.
std::optional<message::Found> search_once(Session& session, const std::string& path) {
  std::optional<message::Found> best;
  bool being_created = false;
  std::vector<int> servers{0};
  for (std::size_t next = 0; next < servers.size(); ++next) {
    std::optional found = session.line().call<message::Found>(message::Lookup{servers[next], path});
    being_created |= found->being_created;
    for (const int domain : found->referrals) {
      if (std::ranges::find(servers, domain) == servers.end()) servers.push_back(domain);
    }
    if (found->object.id == 0) continue;
    if (!best || found->object.stamp > best->object.stamp) std::swap(best, found);
    if (found) session.line().send(message::Detach{found->object.id});
  }
  if (!being_created) return best;
  if (best) session.line().send(message::Detach{best->object.id});
  return std::nullopt;
}

message::Found search(Session& session, const std::string& path, const std::string& subject) {
  using namespace std::chrono_literals;
  if (!session.is_open()) session.misuse(subject, "the runtime is closed; open it before close()");
  if (path.size() > Team::longest_path) session.misuse(subject, "the path is longer than any object's");
  const Clock::time_point deadline = session.link().now() + session.job().lease;
  for (Clock::duration pause = 50us;; pause = std::min<Clock::duration>(2 * pause, 20ms)) {
    if (const auto found = search_once(session, path)) return *found;
    const Clock::time_point now = session.link().now();
    if (now >= deadline) {
      session.misuse(subject,
                     "nothing has had this path for a lease; a path is \"name\" in the world and \"group/name\" "
                     "in a subgroup, and an object lasts only while some rank has a handle");
    }
    session.line().wait([] { return false; }, std::min(deadline, now + pause));
  }
}

std::string describe_use(ObjectKind kind, const detail::Type& type, std::size_t dimensions) {
  if (kind == ObjectKind::mutex) return "a mutex";
  if (kind == ObjectKind::variable) return "a variable of " + describe(type);
  return fmt::format("a {}-dimensional array of {}", dimensions, describe(type));
}

bool same_type(const detail::Type& a, const detail::Type& b) {
  return a.scalar == b.scalar && a.size == b.size && (a.name == b.name || a.name == 0 || b.name == 0);
}

template <class Client>
std::shared_ptr<Client> open_object(const std::shared_ptr<Session>& session, ObjectKind kind, std::string_view path,
                                    const detail::Type& type, std::size_t dimensions) {
  const std::string subject = fmt::format("{} '{}'", describe(kind), path.substr(0, 1024));
  const message::Found found = search(*session, std::string(path), subject);
  const Descriptor& object = found.object;
  const bool fits = object.kind == kind && same_type(object.spec.type, type) && object.spec.dimensions == dimensions;
  if (fits) {
    auto client = client_for<Client>({session, object, found.offset, found.group_rank});
    session->line().sync();  // another thread may just have dropped the object, with writes still on their way
    return client;
  }
  session->line().send(message::Detach{object.id});
  session->misuse(subject, fmt::format("it is {}, but was opened as {}",
                                       describe_use(object.kind, object.spec.type, object.spec.dimensions),
                                       describe_use(kind, type, dimensions)));
}

}  // namespace

std::shared_ptr<detail::ArrayCore> open_array(const std::shared_ptr<Session>& session, std::string_view path,
                                              const detail::Type& type, std::size_t dimensions) {
  auto array = open_object<ArrayClient>(session, ObjectKind::array, path, type, dimensions);
  const std::scoped_lock lock(session->latch());
  const auto team = session->teams.find(array->descriptor().group_id);
  if (team != session->teams.end() && array->team() == nullptr) array->set_team(team->second.lock());
  return array;
}

std::shared_ptr<detail::VariableCore> open_variable(const std::shared_ptr<Session>& session, std::string_view path,
                                                    const detail::Type& type) {
  return open_object<VariableClient>(session, ObjectKind::variable, path, type, 1);
}

}  // namespace plenum::dsm
