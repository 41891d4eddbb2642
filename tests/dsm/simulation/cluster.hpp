#pragma once

#include "dsm/rank/objects/search.hpp"
#include "dsm/rank/objects/team.hpp"
#include "dsm/simulation/random.hpp"

#include <plenum/dsm/group.hpp>

#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

namespace plenum::dsm {
class Server;
}

namespace plenum::test {

struct ClusterSpec {
  std::vector<int> domains;  ///< of each rank; rank 0 is in domain 0, and no domain is empty
  std::uint64_t cache = 1 << 20;
  std::uint64_t memory = 1 << 20;
  std::size_t page = 64;
  std::size_t segment = 32 << 10;
  bool survive = false;
  std::size_t fan_out = dsm::Job().fan_out;
  bool even_network = false;  ///< no link is slower than another
};

inline ClusterSpec one_rank_each(int domains) {
  ClusterSpec spec{.domains = std::vector<int>(domains), .even_network = true};
  std::iota(spec.domains.begin(), spec.domains.end(), 0);
  return spec;
}

class Cluster;

/// A simulated rank, with what Runtime offers a real one.
class Rank {
 public:
  Rank(Cluster& cluster, std::shared_ptr<dsm::Session> session)
      : cluster_(cluster), session_(std::move(session)), world_(dsm::Team::world(session_)) {}

  int number() const { return session_->self().rank; }
  Group world() const { return detail::Access::make<Group, detail::GroupCore>(world_); }
  void release() const { session_->releases().release_globally(); }
  void acquire() const { session_->releases().acquire(); }
  template <class T, std::size_t N = 1>
  Array<T, N> open_array(std::string_view path) const {
    return detail::Access::make<Array<T, N>>(dsm::open_array(session_, path, detail::type_of<T>(), N));
  }
  template <class T>
  Variable<T> open_variable(std::string_view path) const {
    return detail::Access::make<Variable<T>>(dsm::open_variable(session_, path, detail::type_of<T>()));
  }

  /// Runs body(k) in `count` threads of this rank, of which the caller is the first, and waits for all. Throws what one
  /// threw.
  void in_threads(int count, const std::function<void(int)>& body) const;
  /// For a condition that another thread of this rank makes true, and then calls wake_threads().
  void wait_for_thread(dsm::Condition ready) const { session_->line().wait(ready); }
  void wake_threads() const { session_->link().wake_threads(); }
  /// Lets anything else happen first.
  void pause() const;
  /// Returns once every message has arrived and every other rank waits. It sends nothing.
  void await_calm() const;
  /// Time passes only while nothing else can happen.
  void sleep(std::chrono::nanoseconds) const;

 private:
  Cluster& cluster_;
  std::shared_ptr<dsm::Session> session_;
  std::shared_ptr<dsm::Team> world_;
};

/// The real servers and ranks of a job, joined by an in-memory network. A seed picks what happens next: any rank may
/// run, and the oldest message of any link may arrive, which is every order that MPI and the rings allow. A rank that
/// waits runs again only if it is woken.
class Cluster {
 public:
  Cluster(const ClusterSpec&, std::uint64_t seed);
  ~Cluster();

  /// Runs the job to its end. Returns the first exception of a rank, or how the job hung, or nothing.
  std::string run(const std::function<void(Rank&)>& body);
  /// Stops a rank dead once this many more things have happened. Its server finds out some time later.
  void kill_after(std::uint64_t steps, int rank);
  /// For the rank itself. It throws when the simulation clears up, and never returns.
  [[noreturn]] void kill_now(const Rank&);
  bool is_dead(int rank) const;
  /// Like kill_now(), but ends the whole simulation. In a real ending every server writes to every other.
  [[noreturn]] void stop(const Rank&);

  /// Ends the whole simulation once so many things have happened, and calls `at_once` before any rank unwinds.
  void stop_after(std::uint64_t steps, std::function<void()> at_once);
  std::uint64_t steps() const;

  // For fitting out the job before it runs.
  dsm::Server& server(int domain);
  dsm::Board& board(int domain);
  void on_session(std::function<void(dsm::Session&)> fit_out);
  /// Has this done at some later time, after all that was put in the same queue. The domain's server then ticks.
  void defer(int domain, int queue, std::function<void()> work);

  /// Shows each message to `tamper` as it arrives, which may change its body. What a server then throws ends the run.
  void tamper_with(std::function<void(dsm::Peer to, std::uint8_t tag, base::Buffer& body)> tamper);

  /// What the servers have told the user, and the status that each gives the job.
  const std::vector<std::string>& said() const;
  std::vector<int> statuses() const;

  /// Messages sent so far, by the domains that they go from and to. Those within a domain are not counted.
  const std::map<std::pair<int, int>, std::uint64_t>& traffic() const;
  std::uint64_t messages() const;
  /// The same in bytes, by the domain that they go to.
  const std::map<int, std::uint64_t>& bytes_received() const;
  /// The longest chain of messages between domains so far.
  std::uint64_t depth() const;
  void reset_counts();
  /// Over all servers.
  std::size_t live_objects() const;

 private:
  friend class Rank;
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace plenum::test
