#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "trace/model/tally.hpp"
#include "trace/query/message.hpp"
#include "trace/query/query.hpp"

namespace plenum::trace {

/// Who supervises whom. Post m is manager m, and the relays follow the managers.
struct Supervision {
  RunInfo run;
  std::vector<std::int32_t> relay_managers;  // of each relay
  std::vector<RankInfo> ranks;               // of the whole job

  bool is_manager(std::int32_t post) const { return post < run.managers; }
  std::int32_t manager_of(std::int32_t post) const {
    return is_manager(post) ? post : relay_managers.at(post - run.managers);
  }
  std::set<std::int32_t> relays_of(std::int32_t post) const;
};

/// One post's side of live queries, as a state machine. A query goes to the managers of the ranks that it asks about.
/// Each has its relays flushed before it answers, so the reply holds every event recorded before the question.
class Exchange {
 public:
  using Time = std::chrono::nanoseconds;
  /// How long a silent manager is waited for. A silent relay gets half of it.
  static constexpr Time patience = std::chrono::seconds(10);

  class Host {
   public:
    virtual void send(Message message) = 0;
    virtual void reply(std::uint64_t client, const Summary& summary) = 0;
    /// Passes on what the rings hold: to the store, or in batches to the manager.
    virtual void flush() = 0;
    virtual Summary totals() = 0;

   protected:
    ~Host() = default;
  };

  Exchange(Host& host, const Supervision& supervision, std::int32_t post);

  void ask(std::uint64_t client, const Query& query, Time now);
  /// Takes query, answer, flush, flushed and farewell.
  void receive(const Message& message, Time now);
  void tick(Time now);

  /// Relays that have not said farewell.
  const std::set<std::int32_t>& relays() const { return relays_; }

 private:
  /// A client's question, waiting for managers.
  struct Question {
    std::uint64_t client = 0;
    Time deadline{};
    std::set<std::int32_t> awaited;
    std::vector<Summary> answers;
  };
  /// A post's query, waiting for this manager's relays.
  struct Errand {
    Message query;
    Time deadline{};
    std::set<std::int32_t> awaited;
  };

  void start_errand(Message query, Time now);
  void take_answer(const Message& answer);
  void finish(const Errand& errand);
  void finish(const Question& question);

  Host& host_;
  const Supervision& supervision_;
  std::int32_t post_;
  std::set<std::int32_t> relays_;
  std::uint64_t next_id_ = 0;
  std::map<std::uint64_t, Question> questions_;
  std::map<std::uint64_t, Errand> errands_;
};

}  // namespace plenum::trace
