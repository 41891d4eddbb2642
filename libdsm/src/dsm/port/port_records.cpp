// How a rank's work and objects are known from one launch of a job to the next.

#include "dsm/keeper/replays.hpp"
#include "dsm/port/port.hpp"
#include "dsm/rank/objects/team.hpp"

#include <fmt/format.h>

namespace plenum::dsm {
namespace {

using Clients = std::vector<std::shared_ptr<ObjectClient>>;

/// A rank's arrays and variables by path, with the newest first.
std::map<std::string_view, Clients> clients_by_path(Session& session) {
  std::map<std::string_view, Clients> paths;
  for (const auto& attendee : session.attendees()) {
    auto client = std::dynamic_pointer_cast<ObjectClient>(attendee);
    if (client && !client->descriptor().is_internal && client->descriptor().kind != ObjectKind::mutex)
      paths[client->descriptor().path].push_back(client);
  }
  for (auto& entry : paths)
    std::ranges::sort(entry.second, std::greater(), [](const auto& client) { return client->descriptor().stamp; });
  return paths;
}

}  // namespace

bool Port::keeps_state() const { return session_.vault != nullptr; }
std::uint64_t Port::stamp() const { return session_.stamp; }

WorkName Port::next_work_name() {
  Lineage& lineage = team_->lineage();
  return {lineage.name, lineage.step, lineage.works++};
}

std::vector<Namesake> Port::namesakes() const {
  std::vector<Namesake> older;
  for (const auto& entry : clients_by_path(session_)) {
    for (std::size_t age = 1; age < entry.second.size(); ++age)
      older.push_back({entry.second[age]->descriptor().id, age});
  }
  return older;
}

Port::Resolution Port::resolve(const std::vector<StoredObject>& objects) {
  const auto paths = clients_by_path(session_);
  keeper::Resolution found;
  Clients clients;
  for (const StoredObject& object : objects) {
    const std::string then = fmt::format("its tasks wrote to '{}', {}", object.path, store::describe(object));
    const auto known = paths.find(object.path);
    std::shared_ptr<ObjectClient> client;
    try {
      if (known != paths.end() && object.age < known->second.size()) {
        client = known->second[object.age];
      } else if (object.age == 0 && object.shape.empty()) {
        client = std::dynamic_pointer_cast<ObjectClient>(open_variable(object.path, store::type_of(object)));
      } else if (object.age == 0) {
        client = std::dynamic_pointer_cast<ObjectClient>(
            open_array(object.path, store::type_of(object), object.shape.size()));
      }
    } catch (const UsageError&) {  // reported below
    }
    if (!client) throw UsageError(then + ", and there is none now");
    if (const StoredObject now = store::stored_form(client->descriptor()); !store::is_alike(object, now))
      throw UsageError(fmt::format("{}, which is now {}", then, store::describe(now)));
    found.emplace_back(object.id, client->descriptor());
    clients.push_back(client);
  }
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (auto* variable = dynamic_cast<detail::VariableCore*>(clients[i].get())) variable->store(objects[i].value);
  }
  release();
  Resolution resolution{{}, {clients.begin(), clients.end()}};
  Encoder<Form::plain, Blob>{resolution.objects}(found);
  return resolution;
}

}  // namespace plenum::dsm
