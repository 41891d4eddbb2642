#include "dsm/runtime/station.hpp"

#include "dsm/common/unwatched.hpp"
#include "dsm/resuming/lanes.hpp"
#include "dsm/runtime/launcher.hpp"
#include "dsm/tracing/courier.hpp"
#include "dsm/tracing/trace_roles.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

namespace plenum::dsm {

using namespace std::chrono_literals;

namespace {

/// A barrier needs this domain's ranks too, so its messages are no reason to poll more often while they compute.
bool is_leisurely(const Header& header) {
  constexpr std::array tags{tag_of<message::Arrive>(),    tag_of<message::Push>(),
                            tag_of<message::FaceNews>(),  tag_of<message::InvalidateAck>(),
                            tag_of<message::Heartbeat>(), tag_of<message::ClockStamp>()};
  return std::ranges::find(tags, header.tag) != tags.end();
}

/// A second request often follows the first at once. After that, even rests give the shortest wait for the fewest
/// wake-ups, each of which takes some microseconds from a rank that computes.
Clock::duration rest_in(Clock::duration lull) {
  return std::clamp<Clock::duration>(std::max(std::min<Clock::duration>(lull / 2, 150us), lull / 128), 15us, 2ms);
}

}  // namespace

Station::Station(std::shared_ptr<const Job> job, int domain, Control control, Limits limits, Communicator servers,
                 bool spins, Supervisor supervisor, Reception reception)
    : job_(std::move(job)),
      domain_(domain),
      control_(std::move(control)),
      spins_(spins),
      supervisor_(supervisor),
      reception_(std::move(reception)),
      server_(*job_, domain, control_.segment(), Control::bytes(static_cast<int>(control_.desks().size())),
              control_.board(), limits, *this) {
  if (job_->domains > 1) transport_.emplace(std::move(servers));
  server_.set_express([this](int peer, Buffer& stream) {
    transport_->send(peer, stream);
    stream.clear();
  });
  for (int rank = 0; rank < job_->ranks(); ++rank) {
    const Seat& seat = job_->seats[rank];
    if (seat.domain != domain) continue;
    Line& line = lines_.emplace_back(Line{rank});
    line.lookout.emplace(control_.segment(), seat.local, control_.desks()[seat.local].heartbeat, *job_);
  }
}

void Station::trace(TraceRoles& roles) {
  roles.attach_server(server_.recorder());
  if (!roles.has_several_posts()) return;
  trace_clock_ = &roles.rings().clock();
  server_.add_service(ServiceId::tracing,
                      [&](ServiceHost& host) { return std::make_unique<Courier>(host, roles.plan(), roles.rings()); });
}

void Station::keep_state(keeper::Outset outset) {
  server_.add_service(ServiceId::keeper, [&](ServiceHost& host) {
    auto keeper = std::make_unique<keeper::Keeper>(host, std::move(outset), start_lanes(host), control_.board().saving,
                                                   warn_user);
    keeper_ = keeper.get();
    return keeper;
  });
}

/// The stamp goes first, so that the receiver's clock has caught up before anything acts on the messages.
void Station::send_stamped(int domain, Buffer& stream) {
  constexpr std::size_t longest_copied = 4096;
  stamped_.clear();
  seal(stamped_, message::ClockStamp{trace_clock_->now_ordered()});
  const bool joined = stream.size() <= longest_copied;
  if (joined) stamped_.append(stream);
  transport_->send(domain, stamped_);
  if (!joined) transport_->send(domain, stream);
}

void Station::wake() {
  woken_ = true;
  control_.server_bell().ring();
}

bool Station::has_local_work() const {
  return woken_ || std::ranges::any_of(control_.desks(), [](const Desk& desk) {
           return desk.to_server.has_data() || desk.to_rank.can_resume();
         });
}

void Station::open_batch() {
  if (batch_) return;
  batch_ = server_.recorder().begin(trace::State::serve);
  now_ = Clock::now();
  server_.begin_batch(now_);
}

void Station::close_batch() {
  const Clock::time_point due = server_.end_batch(now_, [this](Peer to, Buffer& stream) {
    note_release(&control_.board());
    if (to.is_server() && server_.membership().said_goodbye()) transport_->stop_beating();
    if (to.is_server())
      return trace_clock_ != nullptr ? send_stamped(to.domain, stream) : transport_->send(to.domain, stream);
    write_rank(job_->seats[to.rank].local, stream);
  });
  if (server_.take_wake_request()) control_.wake_ranks();
  server_.recorder().served(*std::exchange(batch_, std::nullopt));
  due_.store(std::min(due, next_look_), std::memory_order_relaxed);
}

bool Station::read_rank(std::size_t local) {
  Desk& desk = control_.desks()[local];
  if (!desk.to_server.has_data()) return false;
  Line& line = lines_[local];
  if (desk.to_server.read(line.inbox.stream())) desk.bell.ring();
  open_batch();
  while (const auto envelope = line.inbox.next()) server_.receive({domain_, line.rank}, *envelope);
  return true;
}

/// Sends the backlog and then `bytes`, and keeps what does not fit.
void Station::write_rank(std::size_t local, Bytes bytes) {
  Desk& desk = control_.desks()[local];
  Line& line = lines_[local];
  if (line.backlog.empty()) {
    line.backlog.append(bytes.subspan(desk.to_rank.write(bytes)));
  } else {
    line.backlog.append(bytes);
    line.backlog_sent += desk.to_rank.write(Bytes(line.backlog).subspan(line.backlog_sent));
    if (2 * line.backlog_sent >= line.backlog.size()) {
      line.backlog = Buffer(Bytes(line.backlog).subspan(std::exchange(line.backlog_sent, 0)));
    }
  }
  desk.bell.ring();
}

void Station::name_if_silent(Line& line) {
  if (line.lookout->is_first_to_miss() && !control_.board().doomed) warn(silence_of_rank(line.rank));
}

/// For the pulse, which gives the heartbeats that the loop is too busy to give. MPI can hang for good when a peer dies,
/// so a loop that is inside it gets no such help. The pulse also names frozen ranks, one of which may hold the loop up.
void Station::stand_in() {
  const Clock::time_point now = Clock::now();
  if (transport_ && now - pulse_period(*job_) > due_.load(std::memory_order_relaxed)) {
    const bool is_due = now - stood_in_at_ >= job_->lease / 8;
    if (is_due) stood_in_at_ = now;
    transport_->beat(is_due ? std::optional(server_.membership().successor()) : std::nullopt);
  }
  if (!job_->survive) std::ranges::for_each(lines_, [this](Line& line) { name_if_silent(line); });
  ++control_.server_heartbeat().count;
}

void Station::look_around() {
  next_look_ = now_ + pulse_period(*job_);
  ++control_.server_heartbeat().count;
  if (transport_ && transport_->has_heard_from(server_.membership().predecessor())) server_.hear_predecessor();
  for (std::size_t local = 0; job_->survive && local < lines_.size(); ++local) {
    Line& line = lines_[local];
    const auto fate = line.lookout->look();
    if (!fate || server_.has_left(line.rank)) continue;
    read_rank(local);
    server_.depart({.rank = line.rank, .how = Departure::lost, .reason = *fate});
  }
}

/// The server would only pass it on. With no batch open, nothing that came before is still in the server's hands.
bool Station::hand_over(const Envelope& envelope, Recipient& recipient) {
  const int host = job_->hosts[domain_].rank;
  if (batch_ || envelope.header.to != host || !lines_[job_->seats[host].local].backlog.empty()) return false;
  return !server_.has_left(host) && recipient.take_directly(envelope);
}

bool Station::work(Recipient* recipient) {
  at_leisure_ = false;
  bool busy = false;
  for (std::size_t local = 0; local < lines_.size(); ++local) {
    busy |= read_rank(local);
    if (!lines_[local].backlog.empty() && control_.desks()[local].to_rank.has_room()) {
      write_rank(local, {});
      busy = true;
    }
  }
  // Polling the network takes a system call, which a rank's request should not wait behind.
  if (transport_ && (!busy || ++turns_ % 8 == 0)) {
    std::optional<bool> only_leisurely;
    const bool moved = transport_->poll([&](int domain, const Envelope& envelope) {
      only_leisurely = only_leisurely.value_or(true) && is_leisurely(envelope.header);
      if (envelope.header.tag == tag_of<message::ClockStamp>())
        return trace_clock_->observe(unseal<message::ClockStamp>(envelope).time_ns);
      if (recipient != nullptr && hand_over(envelope, *recipient)) return;
      open_batch();
      server_.receive({domain}, envelope);
    });
    at_leisure_ = !busy && only_leisurely.value_or(transport_->has_sent_all());
    busy |= moved;
  }
  const Clock::time_point due = due_.load(std::memory_order_relaxed);
  // A rank that spins for an answer comes back at once, and the clock would take a fifth of each turn.
  const bool looks_at_clock = !batch_ && (recipient == nullptr || ++idle_turns_ % 16 == 0);
  if ((woken_ && woken_.exchange(false)) || (looks_at_clock && due != Clock::time_point::max() && Clock::now() >= due))
    open_batch();
  if (!batch_) return busy;
  if (now_ >= next_look_) look_around();
  close_batch();
  return busy;
}

bool Station::turn(Recipient* recipient) {
  if (done_) return false;
  bool busy = true;
  try {
    busy = work(recipient);
  } catch (const std::exception& error) {
    server_.abandon(fmt::format("the server of domain {} stopped: {}", domain_, error.what()));
    try {
      open_batch();
      close_batch();
    } catch (const std::exception&) {  // the other servers find out by its silence, or from the launcher
    }
  }
  if (server_.abandoned() || (server_.finished() && (!transport_ || transport_->has_sent_all()))) done_ = true;
  return busy;
}

bool Station::help(Recipient* recipient) {
  if (job_->domains == 1 && !has_local_work()) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const Clock::time_point due = due_.load(std::memory_order_relaxed);
  const bool busy = turn(recipient);
  if (done_ || due_.load(std::memory_order_relaxed) < due) wake_thread();
  return busy;
}

void Station::wake_thread() {
  roused_ = true;
  control_.server_bell().ring();
}

void Station::go_off_duty(bool sleeps) {
  helper_on_duty_ = false;
  if (job_->domains > 1) relief_.note_visit(Clock::now());
  if ((sleeps && job_->domains > 1) || has_local_work()) wake_thread();
}

/// Without the sleeping rank's core, one lull would leave all later requests to the slower polling, until it woke.
bool Station::may_spin() const {
  const Doorbell* bell = host_bell_;
  return spins_ || (transport_ && bell != nullptr && bell->has_sleeper());
}

/// MPI cannot wake a sleeper, so the network is polled: often after a message, and ever less so in a lull.
/// Yielding instead would hand a whole time slice to a rank on the same core.
void Station::rest(Clock::time_point last_work) {
  const Clock::time_point now = Clock::now();
  if (may_spin() && now - last_work < 500us) return relax();
  Clock::time_point until = due_.load(std::memory_order_relaxed);
  if (helper_on_duty_) until = std::max(until, now + 100us);
  if (transport_) until = std::min(until, now + std::max(rest_in(now - last_work), relief_.grant(now)));
  control_.server_bell().wait([this] { return roused_ || (!helper_on_duty_ && has_local_work()); }, until);
}

void Station::serve() {
  const int slack = prctl(PR_GET_TIMERSLACK);
  prctl(PR_SET_TIMERSLACK, 1000);  // the default, 50 µs, is longer than the shortest rest
  std::jthread pulse = start_pulse(*job_, [this] { stand_in(); });
  for (Clock::time_point last_work = Clock::now(); !done_;) {
    bool busy = false, pressed = roused_.exchange(false);
    if (!helper_on_duty_) {
      const std::scoped_lock lock(mutex_);
      busy = turn(nullptr);
      pressed |= busy && !at_leisure_;
    }
    if (pressed || (busy && spins_)) last_work = Clock::now();
    if (!busy && !done_) rest(last_work);
  }
  prctl(PR_SET_TIMERSLACK, slack);

  const std::scoped_lock lock(mutex_);
  server_.recorder().close(!server_.abandoned());
  Board& board = control_.board();
  if (keeper_ != nullptr && !server_.abandoned() && !board.doomed && board.status == 0) keeper_->remove_state();
  pulse = {};
  transport_.reset();
  if (board.unmet_loss) announce(Stage::unmet_loss);
  board.stopped = true;
  control_.wake_ranks();
  if (server_.abandoned() && board.doomed) supervisor_.end_soon(board.status);
  if (!board.doomed) see_ranks_out();
  control_.server_heartbeat().ended = true;
}

/// A rank that froze while it closed would keep the launcher waiting for ever.
void Station::see_ranks_out() {
  std::vector<Line*> inside;
  for (Line& line : lines_) {
    if (line.rank != job_->hosts[domain_].rank) inside.push_back(&line);
  }
  for (Clock::duration pause = 100us;; pause = std::min<Clock::duration>({2 * pause, 20ms, pulse_period(*job_)})) {
    const bool looks = Clock::now() >= next_look_;
    if (looks) next_look_ = Clock::now() + pulse_period(*job_);
    std::erase_if(inside, [&](Line* line) {
      if (looks && !job_->survive) name_if_silent(*line);
      return line->lookout->has_ended() || (looks && job_->survive && line->lookout->look());
    });
    if (inside.empty()) return;
    ++control_.server_heartbeat().count;
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace plenum::dsm
