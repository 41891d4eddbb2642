#pragma once

#include "dsm/server/context.hpp"

#include <list>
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
  void free(ObjectId object) { variables_.erase(object); }

  void on(Peer from, const message::VariableOp&);
  void on(Peer from, const message::VariableReply&);
  void on(Peer from, const message::VariableInvalidate&);
  void on(Peer from, const message::VariableAck&);
  void on(Peer from, const message::VariableChanged&);
  /// A rank may die between writing a direct variable and saying so.
  void on_loss();

 private:
  struct Call {
    Peer from;
    message::VariableOp op;
    Buffer value;  // what op.value points to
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
  void reply(const Call&, std::uint64_t version, Bytes value, bool replaced = false);

  Context& context_;
  std::unordered_map<ObjectId, Variable> variables_;
};

}  // namespace plenum::dsm
