#pragma once

#include "sched/broker/agency.hpp"
#include "sched/gate/scout.hpp"
#include "sched/gate/switchboard.hpp"

#include <map>

namespace plenum::sched {

/// How the reason begins for which such a worker is dropped.
inline constexpr std::string_view nonsense_mark = "sent nonsense: ";
inline std::string sent_nonsense(const base::Corrupt& fault) { return std::string(nonsense_mark) + fault.what(); }

/// A server's way to its late workers. It has no clock, thread or socket: those are the switchboard's.
class Gate final : public Recruiter {
 public:
  using Warn = std::function<void(const std::string&)>;

  Gate(dsm::ServiceHost& host, std::unique_ptr<Switchboard> board, Warn warn)
      : host_(host), board_(std::move(board)), scout_(std::move(warn)) {}

  /// Passes on what they have sent, and dismisses those that have gone.
  void poll(Time now, Agency& agency);
  void deliver(Endpoint guest, base::Bytes stream);

  bool is_informed(const Hiring& hiring) override;
  std::vector<Machine> discover(const Hiring& hiring, std::vector<std::string>& notes) override;
  Endpoint request(const Machine& machine, const Hiring& hiring) override;
  void brief(Endpoint guest, const Hiring& hiring) override;
  void dismiss(Endpoint guest, const std::string& reason) override;

 private:
  struct Line {
    std::string machine;
    std::string job{};  // that it was hired for
    Plugin plugin{};
    bool has_spoken = false, owes_answer = false, is_traced = false;
  };
  struct Look {
    std::optional<News::Survey> survey;  // empty while it is under way
    Time taken{};
  };

  void take(News& news, Agency& agency);
  void welcome(int guest, const Hello& hello, Agency& agency);
  void read(int guest, Line& line, base::Bytes body, Agency& agency);
  void record(int guest, Line& line, const Rows& rows);
  void end(int guest, const Ending& ending);

  dsm::ServiceHost& host_;
  std::unique_ptr<Switchboard> board_;
  std::map<int, Line> lines_;
  std::map<std::string, Look> looks_;  // by registry
  Scout scout_;
  Time now_{};
};

}  // namespace plenum::sched
