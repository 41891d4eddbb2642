#include "trace/manage/post.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "trace/store/sealed_file.hpp"

namespace plenum::trace {
namespace {

using namespace std::chrono_literals;

/// Bounds what a kill of the manager loses, and how well folded runs are dated.
constexpr auto collection_period = 20ms;
/// All servers end at about the same time, so one that is this late has been lost.
constexpr auto ending_patience = 5s;

/// The program's signals go to the program's threads, and a file size limit becomes an error of write().
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

std::chrono::nanoseconds exchange_time() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace

Post::Post(const RingMemory& memory, const std::vector<RankInfo>& producers, const Settings& settings,
           Supervision supervision, std::int32_t number, std::function<void(const std::string&)> warn)
    : rings_(memory.rings()),
      supervision_(std::move(supervision)),
      number_(number),
      warn_(std::move(warn)),
      collector_(memory, producers, settings),
      exchange_(*this, supervision_, number),
      listener_(std::in_place, supervision_.run.name, number),
      jitter_(std::random_device{}()) {
  const RunInfo& run = supervision_.run;
  if (supervision_.is_manager(number)) {
    std::vector<RankInfo> ranks = supervision_.ranks;
    std::erase_if(ranks, [number](const RankInfo& rank) { return rank.manager != number; });
    // The program may change its working directory later.
    store_.emplace(
        std::filesystem::absolute(settings.directory) / run.name, run, number, ranks,
        LogPolicy{.budget_bytes = settings.budget_bytes, .seal_in_background = hdf5_is_thread_safe(), .warn = warn_});
  }
  for (const RankInfo& producer : producers) servers_ += is_server(producer.rank) ? 1 : 0;
  if (run.mode == Mode::sample) next_sample_ = Clock::now();
  const SignalsBlocked blocked;
  thread_ = std::thread([this] { this->run(); });
}

Post::~Post() {
  stop_.store(true);
  finish();
}

void Post::finish() {
  if (!thread_.joinable()) return;

  rings_.wake_collector();
  thread_.join();
  if (!store_ || failed_) return;
  // The program's thread waits here, so any build of HDF5 is safe to call.
  const SignalsBlocked blocked;
  std::thread([this] { store_->finish(); }).join();
}

void Post::run() {
  pthread_setname_np(pthread_self(), "plenum-trace");
  // So the rank that rings the doorbell keeps its core. A sampler, though, must run when it is due.
  const sched_param no_priority{};
  if (supervision_.run.mode != Mode::sample) pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
  try {
    serve();
  } catch (const std::exception& error) {
    failed_ = true;
    warn_(fmt::format("tracing has stopped on this node: {}", error.what()));
  }
  listener_.reset();
  clients_.clear();
  link_.reset();
}

bool Post::is_done(Clock::time_point now) {
  const std::size_t ended = rings_.ended_servers();
  if (ended > 0) give_up_at_ = std::min(give_up_at_, now + ending_patience);
  return (ended == servers_ && exchange_.relays().empty()) || now >= give_up_at_ || stop_.load();
}

void Post::serve() {
  for (Clock::time_point next_collection;;) {
    const Clock::time_point now = Clock::now();
    if (is_done(now)) break;
    const Clock::time_point next_sample = sample_if_due(now);
    bool more = false;
    if (supervision_.run.mode != Mode::sample || now >= next_collection) {
      next_collection = now + collection_period;
      // A server's ring is drained without credit, because the credit would have to come through that server.
      const bool may_collect = store_ || credit_ > 0;
      if (may_collect) rings_.beat();
      more = pass_on_batch(may_collect ? Collector::Rings::all : Collector::Rings::servers);
      attend_clients();
      attend_link();
      exchange_.tick(exchange_time());
      more = more || (!may_collect && credit_ > 0);
    }
    const bool talking = !clients_.empty() || (link_ && link_->busy());
    if (talking) next_collection = now + 1ms;
    // Each wake-up interrupts a rank, so a collection waits for a sample that is soon to follow.
    const bool samples_next = next_sample < next_collection + (talking ? 0ms : collection_period / 2);
    if (!more) rings_.sleep_collector((samples_next ? next_sample : next_collection) - Clock::now());
  }
  flush();
  if (!store_) say_farewell();
}

Post::Clock::time_point Post::sample_if_due(Clock::time_point now) {
  if (now >= next_sample_) {
    collector_.sample();
    // Uneven gaps keep the samples from falling in step with a periodic program.
    const std::int64_t interval = supervision_.run.sample_interval_ns;
    const std::chrono::nanoseconds gap(std::uniform_int_distribution(interval / 2, interval + interval / 2)(jitter_));
    next_sample_ = now - next_sample_ < gap ? next_sample_ + gap : now + gap;
  }
  return next_sample_;
}

bool Post::pass_on_batch(Collector::Rings which) {
  const bool more = collector_.collect(batch_, which);
  if (batch_.empty()) return more;
  if (store_) {
    store_->add(number_, batch_);
  } else {
    Message message{Message::Type::batch, number_, supervision_.manager_of(number_)};
    message.body = encode(batch_.retired);
    encode_batch(batch_, message.body);
    send(std::move(message));
    --credit_;
  }
  return more;
}

void Post::flush() {
  for (std::size_t left = collector_.batches_to_empty(); left > 0 && pass_on_batch(Collector::Rings::all);) --left;
}

void Post::attend_clients() {
  while (std::optional<Connection> client = listener_->accept()) clients_.emplace(next_client_++, std::move(*client));
  for (auto entry = clients_.begin(); entry != clients_.end();) {
    Connection& client = entry->second;
    bool keep = false;
    try {
      const std::optional<Message> message = client.receive();
      keep = client.open() && (!message || message->type == Message::Type::ask);
      if (message && keep) exchange_.ask(entry->first, decode<Query>(message->body), exchange_time());
      if (message && message->type == Message::Type::link && !link_) {
        link_ = std::move(client);
        for (const Message& waiting : std::exchange(awaiting_link_, {})) link_->send(waiting);
      }
    } catch (const Corrupt&) {
      keep = false;
    }
    entry = keep ? std::next(entry) : clients_.erase(entry);
  }
}

void Post::attend_link() {
  // Relays must not keep the manager from its own rings.
  constexpr int messages_per_round = 16;
  for (int taken = 0; link_ && taken < messages_per_round; ++taken) {
    const std::optional<Message> message = link_->receive();
    if (!message) return;
    if (message->type == Message::Type::batch) {
      Decoder body(message->body);
      body(batch_.retired);
      decode_batch(body.rest(), store_->objects_of(message->from), column::all, batch_);
      store_->add(message->from, batch_);
      send({Message::Type::credit, number_, message->from});
      give_up_at_ = Clock::time_point::max();
    } else if (message->type == Message::Type::credit) {
      ++credit_;
    } else {
      exchange_.receive(*message, exchange_time());
    }
    rings_.wake_collector();  // another round follows at once
  }
}

void Post::say_farewell() {
  send({Message::Type::farewell, number_, supervision_.manager_of(number_)});
  const Clock::time_point deadline = Clock::now() + ending_patience;
  while ((!link_ || (link_->open() && link_->sending())) && Clock::now() < deadline && !stop_.load()) {
    attend_clients();
    while (link_ && link_->receive()) {
    }
    rings_.sleep_collector(1ms);
  }
}

void Post::send(Message message) {
  if (link_) {
    link_->send(message);
  } else {
    awaiting_link_.push_back(std::move(message));
  }
}

void Post::reply(std::uint64_t client, const Summary& summary) {
  if (const auto found = clients_.find(client); found != clients_.end()) {
    found->second.send({Message::Type::reply, number_, 0, 0, encode(summary)});
  }
}

std::unique_ptr<RunningPost> start_post(const RingMemory& memory, const std::vector<RankInfo>& producers,
                                        const Settings& settings, Supervision supervision, std::int32_t number,
                                        std::function<void(const std::string&)> warn) {
  return std::make_unique<Post>(memory, producers, settings, std::move(supervision), number, std::move(warn));
}

}  // namespace plenum::trace
