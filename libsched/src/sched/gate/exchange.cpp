#include "sched/gate/exchange.hpp"

#include "sched/gate/gate.hpp"
#include "sched/late/named_jobs.hpp"
#include "sched/link/tls.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

namespace plenum::sched {
namespace {

/// Others wait in the kernel's queue. If none of these greets soon, the oldest has to go.
constexpr std::size_t most_strangers = 128;
constexpr Time time_in_a_crowd = std::chrono::seconds(2), longest_greeting = std::chrono::seconds(10);
/// Past the first a worker's requests are not read until it has taken the answers. Those under way may add to it.
constexpr std::size_t ample_unsent = std::size_t{4} << 20, most_unsent = std::size_t{1} << 30;

/// A quarter of the process's descriptors are left to the program.
std::size_t most_guests() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min<rlim_t>(files.rlim_cur / 4 * 3, 4096);
}

}  // namespace

void Exchange::accept() {
  network_.accept([this](const std::shared_ptr<Connection>& connection) {
    open(connection);
    strangers_.insert(last_id_);
    is_full_ = strangers_.size() >= most_strangers;
    is_full_ ? make_room(last_id_) : accept();
  });
}

/// Those that are there now have had their time by then.
void Exchange::make_room(Id newest) {
  network_.after(time_in_a_crowd, [this, newest] {
    if (!is_full_) return;
    while (!strangers_.empty() && *strangers_.begin() <= newest) end(*strangers_.begin(), {"did not greet in time"});
  });
}

void Exchange::leave_strangers(Id id) {
  if (strangers_.erase(id) > 0 && std::exchange(is_full_, false)) accept();
}

void Exchange::adopt(const std::shared_ptr<Connection>& connection, int guest) {
  open(connection).spawned_as = guest;
  guests_[guest] = last_id_;
}

Exchange::Visit& Exchange::open(const std::shared_ptr<Connection>& connection) {
  const Id id = ++last_id_;
  Visit& visit = visits_.emplace(id, Visit{connection}).first->second;
  connection->start({.secured = [&visit] { visit.is_secured = true; },
                     .received = [this, id](base::Bytes bytes) { receive(id, bytes); },
                     .drained = [this, &visit] { pace(visit); },
                     .broken =
                         [this, id, &visit](const std::string& conduct) {
                           const bool is_cut = visit.frames.is_within_frame();
                           // A worker tries several addresses at once, and drops all but the first that works.
                           const bool is_news = is_cut || conduct != Connection::hung_up || !strangers_.contains(id);
                           end(id, {is_cut ? conduct + " within a frame" : conduct}, is_news);
                         }});
  if (!std::exchange(is_looking_, true)) network_.after(lease_ / beats_per_lease, [this] { look(); });
  return visit;
}

void Exchange::receive(Id id, base::Bytes bytes) {
  Visit& visit = visits_.at(id);
  try {
    visit.frames.add(bytes);
    while (const std::optional<base::Bytes> body = visit.frames.next()) {
      visit.guest == stranger ? greet(id, visit, read_hello(*body)) : take(visit, *body);
      if (!visits_.contains(id)) return;
    }
    pace(visit);
  } catch (const base::Corrupt& fault) {
    const bool has_greeted = visit.guest != stranger;
    end(id, {has_greeted ? sent_nonsense(fault) : fmt::format("was declined: {}", fault.what()), Ending::refused});
  }
}

void Exchange::greet(Id id, Visit& visit, Hello hello) {
  const auto earlier = std::ranges::find_if(
      visits_, [&](const auto& other) { return other.second.guest != stranger && other.second.token == hello.token; });
  if (earlier != visits_.end()) end(earlier->first, {"has come again on a new connection"});
  if (visit.spawned_as == stranger && guests_.size() >= most_guests()) {
    return end(id, {fmt::format("was declined: the job has {} late workers, and takes 4096 at most, or 3/4 of its "
                                "ulimit -n",
                                guests_.size()),
                    Ending::refused});
  }
  visit.token = hello.token;
  visit.guest = visit.spawned_as != stranger ? hello.guest = visit.spawned_as : owner_.admit(hello);
  visit.silence = 0;
  guests_[visit.guest] = id;
  leave_strangers(id);
  owner_.tell({visit.guest, std::move(hello)});
}

void Exchange::take(Visit& visit, base::Bytes body) {
  const Frame frame = read_from_worker(body);
  if (const auto* beat = std::get_if<Beat>(&frame)) {
    visit.connection->send(encode_frame(Echo{beat->sent}));
  } else if (std::holds_alternative<Fetch>(frame)) {
    base::require(visit.offered != nullptr, "a plugin is asked for that was not offered");
    visit.unshipped = *std::exchange(visit.offered, nullptr);
  } else {
    visit.awaits_owner |= !owner_.tell({visit.guest, base::Buffer(body)});
  }
}

/// Sends what there is room for of a plugin, and reads on if there is room for that.
void Exchange::pace(Visit& visit) {
  while (!visit.unshipped.empty() && visit.connection->unsent() < 4 * largest_frame) {
    const std::size_t size = std::min(visit.unshipped.size(), Stream::most_bytes);
    visit.connection->send(encode_frame(Piece{base::take(visit.unshipped, size)}));
  }
  visit.connection->hold_input(visit.awaits_owner || visit.connection->unsent() > ample_unsent);
}

void Exchange::go_on() {
  for (auto& [id, visit] : visits_) {
    if (std::exchange(visit.awaits_owner, false)) pace(visit);
  }
}

void Exchange::send(int guest, const std::vector<base::Buffer>& bodies) {
  const auto id = guests_.find(guest);
  if (id == guests_.end()) return;
  Connection& connection = *visits_.at(id->second).connection;
  if (connection.unsent() > most_unsent) return end(id->second, {"does not read what it has asked for"});
  for (const base::Buffer& body : bodies) connection.send(body);
}

void Exchange::brief(int guest, const std::string& job, const Plugin& plugin) {
  const auto id = guests_.find(guest);
  if (id == guests_.end()) return;
  Visit& visit = visits_.at(id->second);
  Brief brief{job, build_name(), architecture(), plugin.path, plugin.hash};
  if (!plugin.hash.empty() && visit.spawned_as == stranger) {
    base::Buffer& kept = plugins_[plugin.hash];
    std::optional<base::Buffer> read = kept.empty() ? read_plugin(plugin.path) : std::nullopt;
    if (read && hash_of(*read) == plugin.hash) kept = std::move(*read);
    visit.offered = &kept;
    brief.size = kept.size();
  }
  visit.connection->send(encode_frame(brief));
}

void Exchange::look() {
  const base::Buffer beat = encode_frame(Beat{});
  const Time period = lease_ / beats_per_lease;
  for (auto next = visits_.begin(); next != visits_.end();) {
    auto& [id, visit] = *next++;
    ++visit.silence;
    if (visit.guest != stranger) {
      if (visit.connection->take_sign_of_life()) visit.silence = 0;
      if (visit.connection->unsent() == 0) visit.connection->send(beat);
      if (visit.silence >= beats_per_lease) end(id, {"was silent for a lease"});
    } else if (strangers_.contains(id) &&
               (visit.silence - 1) * period >= std::clamp(lease_, time_in_a_crowd, longest_greeting)) {
      end(id, {"did not greet in time"});
    }
  }
  is_looking_ = !visits_.empty();
  if (is_looking_) network_.after(period, [this] { look(); });
}

void Exchange::end(Id id, const Ending& ending, bool is_news) {
  const Visit visit = std::move(visits_.extract(id).mapped());
  if (visit.is_secured) visit.connection->send(encode_frame(ending));
  visit.connection->close();
  leave_strangers(id);
  const int guest = std::max(visit.guest, visit.spawned_as);
  guests_.erase(guest);
  if (!is_news) return;
  if (guest != stranger) return static_cast<void>(owner_.tell({guest, ending}));
  owner_.tell({guest, News::Warning{fmt::format("a connection from {} {}", visit.connection->peer(), ending.reason)}});
}

void Exchange::hang_up(int guest, const Ending& ending) {
  if (const auto id = guests_.find(guest); id != guests_.end()) end(id->second, ending, false);
}

void Exchange::close() {
  is_full_ = false;
  while (!visits_.empty()) end(visits_.begin()->first, {"the job is over", Ending::left}, false);
}

}  // namespace plenum::sched
