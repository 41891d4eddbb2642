#pragma once

#include "sched/link/network.hpp"

#include <deque>
#include <map>

namespace plenum::sched {

/// Finds the one of a job's addresses that works. It tries them in order, but does not wait long before it adds the
/// next.
class Dialler {
 public:
  /// The winner gets `handlers`, and `secured` is called once connection() is set. If all fail, `broken` has why.
  Dialler(Network& network, Connection::Handlers handlers) : network_(network), handlers_(std::move(handlers)) {}

  void dial(const std::vector<Address>& addresses);
  void adopt(base::Descriptor socket) { attempt(network_.adopt(std::move(socket))); }
  /// Gives up those that are under way, and returns what came of each address.
  std::string give_up();

  Connection* connection() const { return winner_.get(); }
  /// Whether some machine has said that no one listens, and none was silent.
  bool is_job_gone() const { return is_refused_ && !is_unanswered_; }

 private:
  void try_next();
  void attempt(const std::shared_ptr<Connection>&);
  void note(const std::string& address, const std::string& conduct);

  Network& network_;
  Connection::Handlers handlers_;
  std::deque<Address> untried_;
  std::map<Connection*, std::shared_ptr<Connection>> under_way_;
  std::shared_ptr<Connection> winner_;
  std::string failures_;
  bool is_refused_ = false, is_unanswered_ = false;
};

}  // namespace plenum::sched
