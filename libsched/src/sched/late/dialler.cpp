#include "sched/late/dialler.hpp"

#include <fmt/format.h>

namespace plenum::sched {

void Dialler::dial(const std::vector<Address>& addresses) {
  for (const Address& name : addresses) {
    const std::vector<Address> numeric = network_.resolve(name);
    if (numeric.empty()) note(name.text(), "is no known host");
    untried_.insert(untried_.end(), numeric.begin(), numeric.end());
  }
  network_.post([this] { try_next(); });
}

void Dialler::try_next() {
  if (untried_.empty()) {
    if (under_way_.empty() && !winner_) handlers_.broken(failures_);
    return;
  }
  attempt(network_.dial(untried_.front()));
  untried_.pop_front();
  network_.after(std::chrono::milliseconds(250), [this] {
    if (!untried_.empty()) try_next();
  });
}

void Dialler::attempt(const std::shared_ptr<Connection>& connection) {
  Connection::Handlers handlers = handlers_;
  handlers.secured = [this, own = connection.get()] {
    winner_ = under_way_.extract(own).mapped();
    give_up();
    handlers_.secured();
  };
  handlers.broken = [this, own = connection.get()](const std::string& conduct) {
    if (own == winner_.get()) return handlers_.broken(conduct);
    note(own->peer(), conduct);
    under_way_.erase(own);
    try_next();
  };
  under_way_[connection.get()] = connection;
  connection->start(std::move(handlers));
}

void Dialler::note(const std::string& address, const std::string& conduct) {
  // Loopback is among the addresses, and on another machine that refuses whatever has become of the job.
  (conduct == Connection::not_listening ? is_refused_ : is_unanswered_) = true;
  failures_ += fmt::format("{}{} {}", failures_.empty() ? "" : "; ", address, conduct);
}

std::string Dialler::give_up() {
  untried_.clear();
  for (const auto& [own, connection] : std::exchange(under_way_, {})) {
    note(own->peer(), "does not answer");
    own->close();
  }
  return failures_;
}

}  // namespace plenum::sched
