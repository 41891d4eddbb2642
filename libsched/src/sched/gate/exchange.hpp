#pragma once

#include "sched/gate/switchboard.hpp"
#include "sched/link/network.hpp"

#include <map>
#include <set>

namespace plenum::sched {

/// A job's connections, from the handshake to the last frame. It lives on the network's thread.
class Exchange {
 public:
  class Owner {
   public:
    /// False if so much is waiting that no more should be read until go_on().
    virtual bool tell(News) = 0;
    /// The guest's number: the one that it names if that is still expected, or else a new one, and then it names none.
    virtual int admit(Hello&) = 0;

   protected:
    ~Owner() = default;
  };

  Exchange(Network& network, Time lease, Owner& owner) : network_(network), lease_(lease), owner_(owner) {}

  /// Takes those that come where the network listens.
  void accept();
  /// A spawned worker's.
  void adopt(const std::shared_ptr<Connection>&, int guest);
  void send(int guest, const std::vector<base::Buffer>& bodies);
  void brief(int guest, const std::string& job, const Plugin& plugin);
  void hang_up(int guest, const Ending&);
  void go_on();
  void close();

 private:
  static constexpr int stranger = -1;
  using Id = std::uint64_t;

  struct Visit {
    std::shared_ptr<Connection> connection;
    int guest = stranger, spawned_as = stranger;
    std::uint64_t token = 0;
    FrameReader frames{};
    bool is_secured = false, awaits_owner = false;
    int silence = 0;
    const base::Buffer* offered = nullptr;
    base::Bytes unshipped{};
  };

  Visit& open(const std::shared_ptr<Connection>&);
  void make_room(Id newest);
  void receive(Id, base::Bytes);
  void greet(Id, Visit&, Hello);
  void take(Visit&, base::Bytes body);
  void pace(Visit&);
  void look();
  void end(Id, const Ending&, bool is_news = true);
  void leave_strangers(Id);

  Network& network_;
  const Time lease_;
  Owner& owner_;
  std::map<Id, Visit> visits_;
  std::map<int, Id> guests_;
  std::set<Id> strangers_;                       // accepted, and yet to greet
  std::map<std::string, base::Buffer> plugins_;  // by hash
  Id last_id_ = 0;
  bool is_looking_ = false, is_full_ = false;
};

}  // namespace plenum::sched
