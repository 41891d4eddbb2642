#pragma once

#include "dsm/server/context.hpp"

#include <list>
#include <map>
#include <set>

namespace plenum::dsm {

/// Variables. The link server keeps the value, and lets no one see a write until every other domain that may read the
/// old value from memory has been stopped. A direct variable is a word that members use without the server.
class Variables {
 public:
  explicit Variables(Context& context) : context_(context) {}

  /// Returns the offset of the variable's cell.
  std::uint64_t create(const Descriptor&);
  void initialise(ObjectId, Bytes value);
  void free(ObjectId);
  /// At its home.
  std::vector<std::byte> value_of(ObjectId) const;

  void on(Peer from, const message::VariableOp&);
  void on(Peer from, const message::VariableReply&);
  void on(Peer from, const message::VariableInvalidate&);
  void on(Peer from, const message::VariableAck&);
  void on(Peer from, const message::VariableChanged&);
  /// A rank may die between writing a direct variable and saying so.
  void on_loss();

  /// Counts up whenever a stall begins or ends here.
  std::uint64_t stall_epoch() const { return epoch_; }
  std::vector<int> stalled_ranks() const;
  /// Ends the stalls whose variable a member has changed in memory, even if word of that has yet to come.
  void review_stalls();
  /// Ends those that began by `epoch`, in vain.
  void break_stalls(std::uint64_t epoch, message::DeadEnd);

 private:
  struct Call {
    Peer from;
    message::VariableOp op;
    Buffer value;             // what op.value points to
    std::uint64_t stall = 0;  // the epoch at which it began, if it is one
  };
  struct Variable {
    Heap::Piece memory;
    detail::Type type;
    bool direct = false;
    int writes_under_way = 0;  // from this domain, which the home will drop from the sharers without a word
    // At the home:
    Buffer value{};
    std::uint64_t version = 1;
    std::set<int> sharers{};
    std::size_t awaited_acks = 0;
    std::list<Call> calls{}, watchers{};

    VariableCell& cell() const { return *reinterpret_cast<VariableCell*>(memory.data()); }
  };

  void serve(Variable&);
  void carry_out(Variable&, const Call&);
  void carry_out_direct(Variable&, const Call&);
  void answer_watchers(Variable&);
  void end_stall(const Call&);
  std::set<ObjectId> stalled_on() const;
  void reply(const Call&, std::uint64_t version, Bytes value, bool replaced = false);

  Context& context_;
  std::unordered_map<ObjectId, Variable> variables_;
  std::map<std::uint64_t, const Call*> stalls_;  // among the watchers
  std::uint64_t epoch_ = 0;
};

}  // namespace plenum::dsm
