#pragma once

#include "dsm/server/array_sites.hpp"

namespace plenum::dsm {

/// Does the arithmetic on windows (port/window.hpp). They have no copies, so there is nothing to invalidate.
class Windows {
 public:
  Windows(Context& context, ArraySites& sites) : context_(context), sites_(sites) {}

  void on(Peer from, const message::AddAs& add) {
    if (add.home != context_.domain) return context_.fence.send_write(add.home, add);
    const detail::Type type = add.type();
    if (const ArraySite* site = window(add.object)) {
      for_each_whole_op(add.ops, 1, [&](const WriteOp& op, const std::byte* values) {
        require(op.action == Action::sum && op.is_scattered == 0 && op.count % type.size == 0,
                "a sum is not of whole numbers");
        site->geometry.checked_hull(op);
        site->elements.add_as(type, op.offset, values, op.plane(), context_.board.misfits_lock);
      });
    }
    if (from.is_server()) context_.fence.acknowledge(from, message::WriteAck{});
  }

  void on(Peer from, const message::WordAtomic& atomic) {
    if (atomic.home != context_.domain) return context_.post.forward(from, atomic.home, atomic);
    const ArraySite* site = window(atomic.object);
    if (site == nullptr) return;
    const WordOp& op = atomic.op;
    require((op.bytes == 4 || op.bytes == 8) && op.offset % op.bytes == 0, "an atomic is not on a word");
    site->geometry.check(Run{op.offset, op.bytes});
    context_.post.send(from, message::AtomicReply{op.apply_to(site->elements)});
    if (op.kind != WordAction::swap) return;
    std::atomic_thread_fence(std::memory_order_seq_cst);
    context_.post.wake_ranks = true;
  }

 private:
  const ArraySite* window(ObjectId id) {
    const ArraySite* site = sites_.find(id);
    require(site == nullptr || site->type.size == 1, "a message takes something else for a window");
    return site;
  }

  Context& context_;
  ArraySites& sites_;
};

}  // namespace plenum::dsm
