#include "simulation.hpp"

#include "platform.hpp"
#include "sched/broker/broker.hpp"
#include "sched/worker/agenda.hpp"

#include <plenum/error.hpp>

#include <simgrid/s4u.hpp>

#include <cmath>
#include <deque>
#include <map>
#include <optional>

namespace plenum::sim {
namespace {

namespace s4u = simgrid::s4u;
using namespace sched;

constexpr std::uint64_t message_bytes = 96;

double now() { return s4u::Engine::get_clock(); }
Time to_time(double seconds) { return Time(std::llround(seconds * 1e9)); }
void sleep_until(double moment) {
  if (moment > now()) s4u::this_actor::sleep_until(moment);
}

/// Messages to one actor. They flow as soon as they are sent, and are taken in the order of sending, as the protocol
/// needs.
template <class Message>
class Inbox {
 public:
  explicit Inbox(const std::string& name) : mailbox_(s4u::Mailbox::by_name(name)) {}
  void open(const s4u::ActorPtr& owner) { mailbox_->set_receiver(owner); }

  void send(Message message) {
    contents_.push_back(std::move(message));
    mailbox_->put_init(this, message_bytes)->detach();
  }
  bool has_mail() const { return !contents_.empty() && mailbox_->ready(); }
  Message take() {
    mailbox_->get<Inbox>();
    Message message = std::move(contents_.front());
    contents_.pop_front();
    return message;
  }

 private:
  s4u::Mailbox* mailbox_;
  std::deque<Message> contents_;
};

/// What reaches the broker's server.
struct Post {
  enum class Kind { message, arrival, loss, alarm } kind;
  Endpoint worker = 0;
  ToBroker message{};
};

class Simulation final : private Outbox {
 public:
  Simulation(const Experiment& experiment, const Platform& platform, const Conclusion& conclude)
      : experiment_(experiment),
        fates_(draw_fates(experiment, platform.speeds)),
        conclude_(conclude),
        spec_{.tasks = experiment.tasks, .settings = experiment.pool, .job = "simulated"},
        host_(platform.broker) {
    posts_.open(s4u::Actor::create("broker", host_, [this] { serve(); }));
    for (Endpoint worker = 0; worker < fates_.size(); ++worker) {
      Inbox<ToWorker>& inbox = inboxes_.emplace_back(std::to_string(worker));
      inbox.open(s4u::Actor::create("worker", platform.workers[worker], [this, worker] { live(worker); }));
    }
  }

 private:
  void live(Endpoint worker) {
    const Fate& fate = fates_[worker];
    sleep_until(fate.arrives);
    if (worker < experiment_.workers) {
      posts_.send({Post::Kind::message, worker, Join{.members = {{0, experiment_.workers}}, .spec = spec_}});
    } else {
      posts_.send({Post::Kind::arrival, worker});
    }
    if (fate.dies != forever) {
      s4u::Actor::create("lease", host_, [this, worker] { announce_loss(worker); });
    }
    work(worker, fate);
    s4u::this_actor::suspend();
  }

  /// The loop of a real worker, until it dies.
  void work(Endpoint worker, const Fate& fate) {
    Inbox<ToWorker>& inbox = inboxes_[worker];
    for (Agenda agenda(spec_); now() < fate.dies;) {
      if (inbox.has_mail() || !(agenda.report_due() || agenda.has_work())) {
        ToWorker message = inbox.take();
        lend_core();
        if (auto* grant = std::get_if<Grant>(&message)) agenda.take(*grant);
        if (const auto* recall = std::get_if<Recall>(&message)) agenda.recall(*recall);
      } else if (agenda.report_due()) {
        posts_.send({Post::Kind::message, worker, agenda.report()});
        lend_core();
      } else {
        const Interval tasks = agenda.next();
        double busy = 0;
        for (std::uint64_t task = tasks.begin; task < tasks.end; ++task) {
          busy += experiment_.time_of(task) / fate.speed;
          if (now() + busy >= fate.dies) return void(died_in_.try_emplace(worker, task));
        }
        sleep_until(now() + busy);
        agenda.ran(tasks.size(), to_time(busy));
      }
    }
  }

  void lend_core() const {
    if (experiment_.shares_cores) sleep_until(now() + experiment_.message_cost);
  }

  void announce_loss(Endpoint worker) {
    sleep_until(fates_[worker].dies + experiment_.lease);
    if (const auto task = died_in_.find(worker); task != died_in_.end()) {
      posts_.send({Post::Kind::message, worker, Crashed{task->second}});
    }
    posts_.send({Post::Kind::loss, worker});
  }

  void serve() {
    for (;;) {
      Post post = posts_.take();
      const auto* report = std::get_if<Report>(&post.message);
      const Time busy = report != nullptr ? report->busy : Time();
      const std::uint64_t committed_before = committed_;
      busy_until_ = std::max(busy_until_, now());
      const Time time = to_time(busy_until_);
      switch (post.kind) {
        case Post::Kind::message: broker_.receive(post.worker, std::move(post.message), time); break;
        case Post::Kind::arrival:
          broker_.admit(*broker_.open_to_guests().begin(), post.worker, {}, time);
          broker_.receive(post.worker, Report{.wants_more = true}, time);
          break;
        case Post::Kind::loss: broker_.depart(post.worker, true, time); break;
        case Post::Kind::alarm: break;
      }
      if (committed_ > committed_before) useful_ += in_seconds(busy);
      set_alarm(broker_.tick(time));

      if (post.kind != Post::Kind::alarm) spend_message_cost();
      // Only what leaves the broker has to wait for the simulated clock.
      if (outcome_) {
        sleep_until(busy_until_);
        return conclude_(measurements());
      }
      for (auto& [worker, message] : std::exchange(outgoing_, {})) {
        spend_message_cost();
        sleep_until(busy_until_);
        inboxes_[worker].send(std::move(message));
      }
    }
  }

  void spend_message_cost() {
    ++messages_;
    busy_until_ += experiment_.message_cost;
  }

  void set_alarm(Time deadline) {
    if (deadline >= alarm_) return;
    alarm_ = deadline;
    s4u::Actor::create("alarm", host_, [this, deadline] {
      sleep_until(in_seconds(deadline + Time(2)));
      if (alarm_ != deadline) return;
      alarm_ = never;
      posts_.send({Post::Kind::alarm});
    });
  }

  Measurements measurements() const {
    double lived = 0;
    std::uint64_t lost = 0;
    for (const Fate& fate : fates_) {
      lived += std::max(0.0, std::min(now(), fate.dies) - fate.arrives);
      lost += fate.dies <= now() ? 1 : 0;
    }
    const PoolStats& stats = outcome_->stats;
    return {.completed = committed_,
            .failed = Failures(outcome_->failures).size(),
            .chunks = stats.chunks,
            .duplicates = stats.duplicates,
            .lost = lost,
            .joined = stats.workers_joined,
            .messages = messages_,
            .seconds = now(),
            .efficiency = lived > 0 ? useful_ / lived : 0,
            .broker_load = now() > 0 ? static_cast<double>(messages_) * experiment_.message_cost / now() : 0};
  }

  void send(Endpoint worker, ToWorker message) override { outgoing_.emplace_back(worker, std::move(message)); }
  void finish(std::span<const Endpoint>, const std::shared_ptr<const Outcome>& outcome) override { outcome_ = outcome; }
  void expel(Endpoint, std::string_view) override { throw Error("the broker of a single run has expelled a worker"); }
  void note(Event event, const Spec&, Interval tasks, Endpoint) override {
    if (event == Event::committed) committed_ += tasks.size();
  }

  const Experiment& experiment_;
  const std::vector<Fate> fates_;
  const Conclusion& conclude_;
  const Spec spec_;
  s4u::Host* host_;
  Broker broker_{*this};
  Inbox<Post> posts_{"broker"};
  std::deque<Inbox<ToWorker>> inboxes_;
  std::vector<std::pair<Endpoint, ToWorker>> outgoing_;
  std::map<Endpoint, std::uint64_t> died_in_;
  Time alarm_ = never;
  std::shared_ptr<const Outcome> outcome_;
  std::uint64_t committed_ = 0, messages_ = 0;
  double useful_ = 0, busy_until_ = 0;
};

}  // namespace

void simulate(const Experiment& experiment, const Conclusion& conclude) {
  s4u::Engine engine("plenum-sim");
  xbt_log_control_set("root.threshold:error");
  // The default model's corrections are for wide-area TCP. Guard pages would use up the kernel's limit on mappings.
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "contexts/stack-size:64", "contexts/guard-size:0"}) {
    s4u::Engine::set_config(setting);
  }
  Simulation simulation(experiment, make_platform(engine, experiment), conclude);
  engine.run();
}

}  // namespace plenum::sim
