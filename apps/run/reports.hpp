#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace plenum::launcher {

/// The number of ranks on each.
using Hosts = std::map<std::string, std::uint64_t>;

struct Result {
  int status = 0;
  std::vector<int> lost;  ///< MPI ranks
  std::string reason;     ///< of a failure that the status alone does not explain

  bool was_interrupted = false;
  bool is_own_fault = false;         ///< the program failed, and no loss is known to have caused that
  Hosts hosts;                       ///< on which ranks started
  std::set<std::string> gone_hosts;  ///< as the launcher has said
};

/// Passes the job's standard error on, without the supervisors' reports, and adds up what it all says.
class Reports {
 public:
  explicit Reports(bool survives) : survives_(survives) {}

  void read(std::string_view text);
  void explain(const std::string& reason);

  std::uint64_t count = 0, succeeded = 0;  ///< of the ranks that have ended
  bool fatal = false, unmet = false;
  bool has_silence = false, has_saved = false, has_finished = false;
  Result result;

 private:
  void pass_on(std::size_t size);
  void overhear(std::string_view line);
  void add(const std::string& report);
  void note_fatal_loss();

  const bool survives_;
  std::string pending_, line_;
  bool has_fatal_loss_ = false;
  bool has_crash_ = false;  // a rank that was lost through its own fault
};

}  // namespace plenum::launcher
