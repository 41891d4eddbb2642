#pragma once

#include "sched/broker/broker.hpp"
#include "sched/broker/outbox.hpp"
#include "sched/broker/provisioner.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace plenum::sched {

/// How the agency reaches machines. No call may call the agency back.
class Recruiter {
 public:
  /// Whether discover() can answer now. If not, that is being seen to, and a tick will follow.
  virtual bool is_informed(const Hiring&) = 0;
  /// The machines that could serve this job. It adds to `notes` why others cannot.
  virtual std::vector<Machine> discover(const Hiring&, std::vector<std::string>& notes) = 0;
  /// Asks for one worker, and returns the address that it will have. Sooner or later that worker departs.
  virtual Endpoint request(const Machine&, const Hiring&) = 0;
  /// Asks an idle worker that came unasked whether it can run this job. Agency::briefed() has the answer.
  virtual void brief(Endpoint guest, const Hiring&) = 0;
  /// Makes it depart soon.
  virtual void dismiss(Endpoint guest, const std::string& reason) = 0;

 protected:
  ~Recruiter() = default;
};

/// Finds late workers for a broker's runs of named jobs, and moves them from one run to the next.
class Agency {
 public:
  static constexpr Time answer_time = std::chrono::seconds(5), joining_time = std::chrono::seconds(20);
  /// It may have to fetch a large plugin over a slow link.
  static constexpr Time briefing_time = std::chrono::minutes(10);

  /// If workers may come unasked, a run that cannot go on without one waits for `hope` before it fails.
  Agency(Broker& broker, Outbox& out, Recruiter& recruiter, Time hope = {})
      : broker_(broker), out_(out), recruiter_(recruiter), hope_(hope) {}

  /// It has come unasked.
  void arrived(Endpoint guest, Machine machine, Time now);
  /// `refusal` names its machine, or is empty.
  void briefed(Endpoint guest, const std::string& refusal);
  /// Its machine has acknowledged the request.
  void accepted(Endpoint guest, Time now);
  /// It was asked for and has come, and now gets the job's code.
  void connected(Endpoint guest, Time now);
  /// It has joined, or has finished a run.
  void available(Endpoint guest);
  /// At any stage. The reason names its machine.
  void departed(Endpoint guest, const std::string& reason);
  /// Acts on all that has happened, and returns when it should next be called if nothing else does.
  Time tick(Time now);

 private:
  using Search = std::shared_ptr<Provisioner>;
  using Skill = std::pair<std::string, Plugin>;  // of a job
  struct Guest {
    Machine machine;
    Search search;  // until it has joined
    Time deadline;
    std::optional<Skill> hired_for;
    bool idle = false;
    std::set<std::uint64_t> runs{};  // of those still open, the ones that it has been in
    std::optional<Skill> learning{};
    std::map<Skill, std::string> answers{};  // as briefed() has them
  };
  struct Retry {
    Search last;
    std::uint64_t tasks_done = 0, tries = 0;  // since that many were done
  };
  struct Wish {
    std::uint64_t spawned = 0, from_daemons = 0;  // the numbers that have been searched for
    std::vector<Search> searches;
    std::map<std::string, Retry> retries;  // by label
    std::map<std::string, Time> hopes;     // until when; likewise, with none for a run that is held
  };

  static Skill skill_for(const Hiring& hiring) { return {hiring.call.name, hiring.plugin}; }
  static bool knows(const Guest& guest, const Run& run);
  static bool suits(const Guest& guest, const Run& run);
  static bool is_awaited(const Guest& guest, const Run& run);
  void place(Endpoint endpoint, Guest& guest, Time now);
  void provision(std::uint64_t run, Time now);
  Search search(const Hiring& hiring, bool spawns, std::uint64_t wanted, const std::string& label);
  void retry(std::uint64_t run, const std::string& label, Time now);
  void send_requests(const Search& search, const Hiring& hiring, Time now);
  bool still_hopes(std::uint64_t run, const std::string& label, Time now);
  std::string why_no_one_came(const Run& run) const;
  bool may_come(std::uint64_t run, const std::string& label) const;

  Broker& broker_;
  Outbox& out_;
  Recruiter& recruiter_;
  const Time hope_;
  std::map<Endpoint, Guest> guests_;
  std::map<std::uint64_t, Wish> wishes_;  // by run
};

}  // namespace plenum::sched
