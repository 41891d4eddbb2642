#pragma once

#include "sched/broker/broker.hpp"
#include "sched/broker/outbox.hpp"
#include "sched/broker/provisioner.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace plenum::sched {

/// How the agency reaches machines. No call may call the agency back.
class Recruiter {
 public:
  /// The machines that could serve this job. It adds to `notes` why others cannot.
  virtual std::vector<Machine> discover(const Hiring&, std::vector<std::string>& notes) = 0;
  /// Asks for one worker, and returns the address that it will have. Sooner or later that worker departs.
  virtual Endpoint request(const Machine&, const Hiring&) = 0;
  /// Makes it depart soon.
  virtual void dismiss(Endpoint guest, const std::string& reason) = 0;

 protected:
  ~Recruiter() = default;
};

/// Finds late workers for a broker's runs of named jobs, and moves them from one run to the next.
class Agency {
 public:
  static constexpr Time answer_time = std::chrono::seconds(5), joining_time = std::chrono::seconds(20);

  Agency(Broker& broker, Outbox& out, Recruiter& recruiter) : broker_(broker), out_(out), recruiter_(recruiter) {}

  /// Its machine has acknowledged the request.
  void accepted(Endpoint guest, Time now);
  /// It has joined, or has finished a run.
  void available(Endpoint guest);
  /// At any stage. The reason names its machine.
  void departed(Endpoint guest, const std::string& reason);
  /// Acts on all that has happened, and returns when it should next be called if nothing else does.
  Time tick(Time now);

 private:
  using Search = std::shared_ptr<Provisioner>;
  struct Guest {
    Machine machine;
    Search search;  // until it has joined
    Time deadline;
    std::string job, plugin;  // that it was hired for
    bool idle = false;
    std::set<std::uint64_t> runs{};  // of those still open, the ones that it has been in
  };
  struct Retry {
    Search last;
    std::uint64_t tasks_done = 0, tries = 0;  // since that many were done
  };
  struct Wish {
    std::uint64_t spawned = 0, from_daemons = 0;  // the numbers that have been searched for
    std::vector<Search> searches;
    std::map<std::string, Retry> retries;  // by label
  };

  static bool knows(const Guest& guest, const Run& run);
  static bool suits(const Guest& guest, const Run& run);
  static bool is_awaited(const Guest& guest, const Run& run);
  void place(Endpoint endpoint, Guest& guest, Time now);
  void provision(std::uint64_t run, Time now);
  Search search(const Hiring& hiring, bool spawns, std::uint64_t wanted, const std::string& label);
  void retry(std::uint64_t run, const std::string& label, Time now);
  void send_requests(const Search& search, const Hiring& hiring, Time now);
  bool may_come(std::uint64_t run, const std::string& label) const;

  Broker& broker_;
  Outbox& out_;
  Recruiter& recruiter_;
  std::map<Endpoint, Guest> guests_;
  std::map<std::uint64_t, Wish> wishes_;  // by run
};

}  // namespace plenum::sched
