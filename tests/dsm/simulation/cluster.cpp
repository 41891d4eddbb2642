#include "dsm/simulation/cluster.hpp"

#include "dsm/server/server.hpp"
#include "dsm/simulation/fiber.hpp"
#include "dsm/simulation/plain_segment.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <list>

namespace plenum::test {

using namespace dsm;

class Cluster::State {
 public:
  /// Something that can happen next.
  struct Actor {
    virtual ~Actor() = default;
    /// Returns whether it can act again at once.
    virtual bool act() = 0;
    int slowness = 1;  // it is passed over all but once in so many times
    bool is_ready = false;
  };

  struct Domain final : Environment {
    Domain(State& whole, int number)
        : state(whole),
          segment(whole.spec.page, whole.spec.segment),
          server(*whole.job, number, segment, 0, board, {whole.spec.memory, whole.spec.cache}, *this) {}

    Scratch& scratch(int rank) override { return state.processes[rank]->scratch; }
    void wake() override {}
    void kill(int rank, const std::string&) override { state.kill(rank); }
    void report(const std::string& text) override { state.said.push_back(text); }
    void warn(const std::string& text) override { state.said.push_back(text); }

    State& state;
    Board board{};
    PlainSegment segment;
    std::vector<int> ranks;
    Clock::time_point due = Clock::time_point::max();
    std::uint64_t depth = 0;
    Server server;
  };

  struct Process;

  struct Thread final : Actor {
    Thread(State& whole, Process& owner, std::function<void()> body)
        : state(whole), process(owner), fiber(std::move(body)) {}
    bool act() override {
      if (process.dead || fiber.has_ended()) return false;
      resume();
      return !asleep && !fiber.has_ended();
    }
    void resume() {
      asleep = false;
      state.running = this;
      fiber.resume();
    }
    State& state;
    Process& process;
    Fiber fiber;
    Clock::time_point deadline = Clock::time_point::max();
    bool asleep = false;
  };

  struct Process {
    std::list<Thread> threads;
    Buffer input;
    Scratch scratch;
    bool dead = false, wants_calm = false;
  };

  /// One direction between two peers.
  struct Channel final : Actor {
    Channel(State& whole, Peer source, Peer target) : state(whole), from(source), to(target) {}
    bool act() override { return state.deliver(*this); }
    State& state;
    Peer from, to;
    Inbox inbox;
    std::list<std::uint64_t> depths;  // of the messages under way
  };

  struct Chores final : Actor {
    Chores(State& whole, int number) : state(whole), domain(number) {}
    bool act() override {
      if (queue.empty()) return false;
      queue.front()();
      queue.pop_front();
      state.batch(domain, [](Server&) {});
      return !queue.empty();
    }
    State& state;
    int domain;
    std::list<std::function<void()>> queue;
  };

  class RankLink final : public Link {
   public:
    RankLink(State& state, Peer self)
        : state_(state), self_(self), domain_(*state.domains[self.domain]), process_(*state.processes[self.rank]) {}

    Segment& segment() override { return domain_.segment; }
    Board& board() override { return domain_.board; }
    Scratch& scratch() override { return process_.scratch; }
    void send(Bytes bytes) override {
      if (!process_.dead) state_.send(self_, {self_.domain}, bytes);
      if (state_.random.one_in(4)) state_.running->fiber.yield();
    }
    bool has_input() override { return !process_.input.empty(); }
    void receive(Buffer& out) override {
      out.append(process_.input);
      process_.input.clear();
      if (process_.threads.size() > 1 && state_.random.one_in(4)) state_.running->fiber.yield();
    }
    bool wait(Condition ready, Clock::time_point deadline) override {
      while (!ready()) {
        if (state_.now >= deadline) return false;
        state_.running->asleep = true;
        state_.running->deadline = deadline;
        state_.running->fiber.yield();
      }
      return true;
    }
    bool spin(Condition ready) override {
      for (; !ready(); state_.running->fiber.yield()) {
        if (state_.random.one_in(2)) return false;
      }
      return true;
    }
    void wake_ranks() override { state_.wake_ranks(domain_); }
    void wake_threads() override { state_.wake(process_); }
    bool has_new_threads() override { return process_.threads.size() > 1; }
    Clock::time_point now() override { return state_.now; }
    int create_communicator(const std::vector<int>&) override { return 0; }
    void free_communicator(int) override {}

   private:
    State& state_;
    Peer self_;
    Domain& domain_;
    Process& process_;
  };

  State(ClusterSpec given, std::uint64_t seed) : spec(std::move(given)), random(seed) {
    Job made{{}, std::ranges::max(spec.domains) + 1, spec.survive};
    made.fan_out = spec.fan_out;
    std::vector<int> seated(made.domains);
    for (const int domain : spec.domains) made.seats.push_back({domain, domain / 2, domain, seated[domain]++});
    made.hosts.resize(made.domains);
    job = std::make_shared<const Job>(std::move(made));
    for (int domain = 0; domain < job->domains; ++domain) domains.push_back(std::make_unique<Domain>(*this, domain));
    for (int rank = 0; rank < job->ranks(); ++rank) {
      domains[spec.domains[rank]]->ranks.push_back(rank);
      processes.push_back(std::make_unique<Process>());
    }
  }

  void make_ready(Actor& actor) {
    if (!std::exchange(actor.is_ready, true)) ready.push_back(&actor);
  }
  void wake(Process& process) {
    for (Thread& thread : process.threads) {
      if (thread.asleep) make_ready(thread);
    }
  }
  void wake_ranks(const Domain& domain) {
    for (const int rank : domain.ranks) wake(*processes[rank]);
  }
  void start_thread(int rank, std::function<void()> body) {
    make_ready(processes[rank]->threads.emplace_back(*this, *processes[rank], std::move(body)));
  }

  void send(Peer from, Peer to, Bytes bytes) {
    const auto number = [](Peer peer) {
      return static_cast<std::uint32_t>(peer.is_server() ? -1 - peer.domain : peer.rank);
    };
    Channel& channel =
        channels.try_emplace(std::uint64_t{number(from)} << 32 | number(to), *this, from, to).first->second;
    // A link's speed changes now and then, so that a message can be overtaken by a long chain of others.
    if (channel.depths.empty() && !spec.even_network)
      channel.slowness = random.one_in(6) ? 1 << random.between(2, 6) : 1;
    channel.inbox.stream().append(bytes);
    for (; !bytes.empty(); bytes = bytes.subspan(sizeof(Header) + unpacked<Header>(bytes).size)) {
      const bool crosses = from.domain != to.domain;
      channel.depths.push_back(domains[from.domain]->depth + (crosses ? 1 : 0));
      if (!crosses) continue;
      ++traffic[{from.domain, to.domain}];
      bytes_received[to.domain] += sizeof(Header) + unpacked<Header>(bytes).size;
    }
    make_ready(channel);
  }

  template <class F>
  void batch(int number, F work) {
    Domain& domain = *domains[number];
    domain.server.begin_batch(now);
    work(domain.server);
    domain.due = domain.server.end_batch(now, [&](Peer to, Buffer& stream) { send({number}, to, stream); });
    if (domain.server.take_wake_request()) wake_ranks(domain);
  }

  bool deliver(Channel& channel) {
    Domain& domain = *domains[channel.to.domain];
    const auto next = [&] {
      domain.depth = std::max(domain.depth, channel.depths.front());
      channel.depths.pop_front();
      Envelope envelope = *channel.inbox.next();
      if (!tamper) return envelope;
      tampered.assign(envelope.body);
      tamper(channel.to, envelope.header.tag, tampered);
      envelope.header.size = tampered.size();
      return Envelope{envelope.header, tampered};
    };
    if (channel.to.is_server()) {
      batch(channel.to.domain, [&](Server& server) {
        do {
          server.receive(channel.from, next());
        } while (!channel.depths.empty() && random.one_in(2));
      });
    } else {
      Process& process = *processes[channel.to.rank];
      const Envelope envelope = next();
      pack(process.input, envelope.header);
      process.input.append(envelope.body);
      wake(process);
    }
    return !channel.depths.empty();
  }

  /// The news travels behind the rank's last message, as it does through a real station.
  void kill(int rank) {
    if (std::exchange(processes[rank]->dead, true)) return;
    Buffer news;
    seal(news, message::Depart{.rank = rank, .how = Departure::lost, .reason = "died"});
    send(job->peer(rank), {job->seats[rank].domain}, news);
  }

  void step() {
    std::size_t pick = random.below(ready.size());
    while (ready.size() > 1 && !random.one_in(ready[pick]->slowness)) pick = random.below(ready.size());
    Actor& actor = *std::exchange(ready[pick], ready.back());
    ready.pop_back();
    actor.is_ready = false;
    try {
      if (actor.act()) make_ready(actor);
    } catch (const std::exception& error) {
      if (failure.empty()) failure = fmt::format("a server stopped: {}", error.what());
      stopped = true;
    }
    if (const auto victim = victims.find(steps++); victim != victims.end()) kill(victim->second);
    if (steps != last_step || stopped) return;
    stopped = true;
    on_stop();
  }

  /// With nothing left to happen, wakes a rank that waits for that, or else lets time pass. False if the job hangs.
  bool pass_time() {
    Clock::time_point next = Clock::time_point::max();
    for (const auto& process : processes) {
      if (std::exchange(process->wants_calm, false)) wake(*process);
      for (const Thread& thread : process->threads) {
        if (thread.asleep && !process->dead) next = std::min(next, thread.deadline);
      }
    }
    if (!ready.empty()) return true;
    for (const auto& domain : domains) next = std::min(next, domain->due);
    if (next - Clock::time_point() > 3 * job->lease) return false;
    now = next;
    for (const auto& process : processes) {
      for (Thread& thread : process->threads) {
        if (thread.asleep && thread.deadline <= now) make_ready(thread);
      }
    }
    for (int number = 0; number < job->domains; ++number) {
      if (domains[number]->due <= now) batch(number, [](Server&) {});
    }
    return true;
  }

  void run_rank(Cluster& cluster, int number, const std::function<void(Rank&)>& body) {
    const auto session =
        std::make_shared<Session>(job, number, std::make_unique<RankLink>(*this, job->peer(number)), spec.cache);
    if (on_session) on_session(*session);
    std::optional<Rank> rank;
    try {
      body(rank.emplace(cluster, session));
      session->depart({.rank = number});
    } catch (const std::exception& error) {
      if (failure.empty() && !processes[number]->dead) failure = error.what();
      session->depart({.rank = number, .how = Departure::failed, .status = 1, .reason = error.what()});
    }
  }

  /// Lets the fibers of dead or stuck ranks unwind.
  void clear_up() {
    for (const auto& domain : domains) {
      domain->board.doom("the simulation is over");
      domain->board.stopped = true;
    }
    for (const auto& process : processes) {
      process->dead = true;
      // The first thread outlasts the others, and any may wait for another.
      while (!process->threads.front().fiber.has_ended()) {
        for (Thread& thread : process->threads) {
          if (!thread.fiber.has_ended()) thread.resume();
        }
      }
    }
  }

  const ClusterSpec spec;
  Random random;
  std::shared_ptr<const Job> job;
  std::vector<std::unique_ptr<Domain>> domains;
  std::vector<std::unique_ptr<Process>> processes;
  std::unordered_map<std::uint64_t, Channel> channels;
  std::map<std::pair<int, int>, Chores> chores;
  std::function<void(Session&)> on_session;
  std::function<void()> on_stop;
  std::uint64_t last_step = 0;
  std::vector<Actor*> ready;
  Thread* running = nullptr;
  Clock::time_point now;
  std::uint64_t steps = 0;
  std::map<std::uint64_t, int> victims;
  std::map<std::pair<int, int>, std::uint64_t> traffic;
  std::string failure;
  std::vector<std::string> said;
  std::map<int, std::uint64_t> bytes_received;
  std::function<void(Peer, std::uint8_t, Buffer&)> tamper;
  Buffer tampered;
  bool stopped = false;
};

Cluster::Cluster(const ClusterSpec& spec, std::uint64_t seed) : state_(std::make_unique<State>(spec, seed)) {}
Cluster::~Cluster() = default;

std::string Cluster::run(const std::function<void(Rank&)>& body) {
  constexpr std::uint64_t most_steps = 2'000'000;
  State& state = *state_;
  for (int rank = 0; rank < state.job->ranks(); ++rank) {
    state.start_thread(rank, [&, rank] { state.run_rank(*this, rank, body); });
  }
  const auto finished = [&] {
    return state.stopped ||
           std::ranges::all_of(state.domains, [](const auto& domain) { return domain->server.finished(); });
  };
  bool hangs = false;
  do {
    while (!state.ready.empty() && !state.stopped && state.steps < most_steps) state.step();
  } while (!finished() && !(hangs = state.steps == most_steps || !state.pass_time()));
  if (hangs && state.failure.empty()) state.failure = fmt::format("the job hangs after {} steps", state.steps);
  state.clear_up();
  return state.failure;
}

void Cluster::kill_after(std::uint64_t steps, int rank) { state_->victims[state_->steps + steps] = rank; }

void Cluster::stop_after(std::uint64_t steps, std::function<void()> at_once) {
  state_->last_step = state_->steps + steps;
  state_->on_stop = std::move(at_once);
}

std::uint64_t Cluster::steps() const { return state_->steps; }
Server& Cluster::server(int domain) { return state_->domains[domain]->server; }
Board& Cluster::board(int domain) { return state_->domains[domain]->board; }
void Cluster::on_session(std::function<void(Session&)> fit_out) { state_->on_session = std::move(fit_out); }

void Cluster::defer(int domain, int queue, std::function<void()> work) {
  State::Chores& chores = state_->chores.try_emplace({domain, queue}, *state_, domain).first->second;
  if (chores.queue.empty()) chores.slowness = state_->random.one_in(6) ? 1 << state_->random.between(2, 6) : 1;
  chores.queue.push_back(std::move(work));
  state_->make_ready(chores);
}

void Cluster::kill_now(const Rank& rank) {
  state_->kill(rank.number());
  rank.pause();
  throw RankLost("the rank was killed");
}

const std::map<std::pair<int, int>, std::uint64_t>& Cluster::traffic() const { return state_->traffic; }

const std::map<int, std::uint64_t>& Cluster::bytes_received() const { return state_->bytes_received; }

void Cluster::tamper_with(std::function<void(Peer, std::uint8_t, Buffer&)> tamper) {
  state_->tamper = std::move(tamper);
}

bool Cluster::is_dead(int rank) const { return state_->processes[rank]->dead; }

const std::vector<std::string>& Cluster::said() const { return state_->said; }

std::vector<int> Cluster::statuses() const {
  std::vector<int> all;
  all.reserve(state_->domains.size());
  for (const auto& domain : state_->domains) all.push_back(domain->board.status);
  return all;
}

std::uint64_t Cluster::messages() const {
  std::uint64_t total = 0;
  for (const auto& link : state_->traffic) total += link.second;
  return total;
}

void Cluster::stop(const Rank& rank) {
  state_->stopped = true;
  kill_now(rank);
}

void Cluster::reset_counts() {
  state_->traffic.clear();
  state_->bytes_received.clear();
  for (const auto& domain : state_->domains) domain->depth = 0;
}

std::uint64_t Cluster::depth() const {
  std::uint64_t depth = 0;
  for (const auto& domain : state_->domains) depth = std::max(depth, domain->depth);
  return depth;
}

std::size_t Cluster::live_objects() const {
  std::size_t total = 0;
  for (const auto& domain : state_->domains) total += domain->server.object_count();
  return total;
}

void Rank::pause() const { cluster_.state_->running->fiber.yield(); }

void Rank::in_threads(int count, const std::function<void(int)>& body) const {
  Cluster::State& state = *cluster_.state_;
  std::exception_ptr failure;
  int unfinished = count;
  const auto run = [&](int thread) {
    try {
      body(thread);
    } catch (const std::exception& error) {
      // The others may wait for this one for ever, and the failure must not pass for that hang.
      if (state.failure.empty() && !state.processes[number()]->dead) state.failure = error.what();
      if (!failure) failure = std::current_exception();
    }
    --unfinished;
    wake_threads();
  };
  for (int thread = 1; thread < count; ++thread) state.start_thread(number(), [&run, thread] { run(thread); });
  run(0);
  session_->link().wait([&] { return unfinished == 0; }, Clock::time_point::max());
  if (failure) std::rethrow_exception(failure);
}

void Rank::sleep(std::chrono::nanoseconds time) const {
  session_->line().wait([] { return false; }, session_->link().now() + time);
}

void Rank::await_calm() const {
  auto& process = *cluster_.state_->processes[number()];
  process.wants_calm = true;
  session_->line().wait([&] { return !process.wants_calm; });
}

}  // namespace plenum::test
