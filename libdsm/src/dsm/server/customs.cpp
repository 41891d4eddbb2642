#include "dsm/server/customs.hpp"

namespace plenum::dsm {

void Customs::admit(Bytes stream, detail::FunctionRef<void(Envelope)> pass) {
  inbox_.stream().append(stream);
  // A header is checked before its body is waited for.
  while (const auto header = inbox_.coming()) {
    check(*header);
    const auto envelope = inbox_.next();
    if (!envelope) return;
    check(*envelope);
    pass(*envelope);
  }
  inbox_.stream();  // a huge message is not kept until the next one
}

void Customs::check(const Header& header) const {
  // All else is sent in pieces, of at least one element.
  constexpr std::uint64_t most_bytes = std::uint64_t{1} << 30;
  require(header.from == Peer::server && header.to == Peer::server, "a message is not for its server");
  require(header.size <= most_bytes, "a message is too long");
}

/// Each reply takes memory from the moment of its request. A thread has two batches of reads under way at most.
void Customs::expect_reply(std::uint64_t bytes) {
  constexpr std::uint64_t most_replies = 4096, most_bytes = std::uint64_t{512} << 20;
  require(awaited_replies_++ < most_replies && std::exchange(awaited_bytes_, awaited_bytes_ + bytes) < most_bytes,
          "too many requests are under way");
}

template <class Item>
void Customs::check_read(const message::ExactRead<Item>& read) {
  const Geometry& geometry = geometry_of(read.object);
  std::uint64_t total = 0;
  read.for_each(geometry, [&](const Item&, std::uint64_t bytes) { total += bytes; });
  require(std::ranges::count(geometry.domains(), read.home) > 0, "a read is not for a home");
  expect_reply(total);
}

void Customs::check(const Envelope& envelope) {
  using namespace message;
  switch (envelope.header.tag) {
    case tag_of<Sync>(): unseal<Sync>(envelope); return expect_reply();
    case tag_of<ForService>(): {
      const auto letter = unseal<ForService>(envelope);
      if (letter.service == service_) return static_cast<void>(++letters_);
      require(vet_ != nullptr, "a message is for another service");
      return vet_(letter);
    }
    case tag_of<Detach>(): {
      Known& dropped = known(unseal<Detach>(envelope).object);
      dropped.dropped_after = letters_;
      return require(dropped.handles-- > 0, "a handle is dropped twice");
    }
    case tag_of<Lookup>(): {
      const int domain = unseal<Lookup>(envelope).domain;
      expect_reply();
      return require(domain >= 0 && domain < job_.domains, "a search names a domain that the job lacks");
    }
    case tag_of<Write>(): {
      const auto write = unseal<Write>(envelope);
      require(!write.ops.empty(), "a write is empty");
      return check_ops(write.object, write.home, write.ops);
    }
    case tag_of<Read>(): return check_read(unseal<Read>(envelope));
    case tag_of<Gather>(): return check_read(unseal<Gather>(envelope));
    case tag_of<Atomic>(): {
      const auto atomic = unseal<Atomic>(envelope);
      const Geometry& geometry = geometry_of(atomic.object);
      geometry.check(Run{atomic.offset, 1});
      expect_reply();
      return require(geometry.home_at(atomic.offset) == atomic.home, "an atomic is not for its home");
    }
    case tag_of<VariableOp>(): {
      const auto op = unseal<VariableOp>(envelope);
      const Descriptor& object = known(op.object).object;
      require(object.kind == ObjectKind::variable && op.home == object.link() && !op.member,
              "a message is not for its variable");
      // Each reply is a copy of a value of any size, and a thread awaits one at most.
      constexpr std::uint64_t most_values = 256;
      require(awaited_values_++ < most_values, "too many requests are under way");
      expect_reply();
      return op.check_against(object.spec.type);
    }
    default: throw_corrupt("a message is not one that an outsider may send");
  }
}

void Customs::check_ops(ObjectId array, int home, Bytes ops) {
  const Geometry& geometry = geometry_of(array);
  for_each_whole_op(ops, geometry.element_bytes(), [&](const WriteOp& op, const std::byte* values) {
    require(std::uint64_t{op.count} * op.rows <= 2 * WriteOp::most_bytes, "a write is too long");
    if (op.is_scattered == 0) geometry.checked_hull(op);
    for_each_run(op, values, geometry.element_bytes(), [&](const WriteOp& run, const std::byte*) {
      geometry.check(Run{run.offset, run.count});
      geometry.for_each_piece(run.offset, run.count, [&](std::uint64_t block, auto...) {
        require(geometry.home_of(block) == home, "a write is not for its home");
      });
    });
  });
}

void Customs::check_log(Bytes held_writes) {
  for_each_held_op(held_writes, [this](const HeldOp& held, Bytes op) {
    require(!op.empty(), "a write is empty");
    check_ops(held.object, held.home, op);
  });
  // Until now the log could name an array whose last handle had gone.
  std::erase_if(objects_, [this](const auto& entry) {
    return entry.second.handles == 0 && entry.second.dropped_after <= delivered_;
  });
}

void Customs::check_touch(const Touch& touch) {
  const Known& touched = known(touch.object);
  if (touched.geometry) touched.geometry->check(Run{touch.offset, 1});
  require(touched.geometry ? touch.home == touched.geometry->home_at(touch.offset)
                           : touch.home == touched.object.link() && touch.offset == 0,
          "a change is not for its home");
}

void Customs::note_replies(Bytes stream) {
  while (!stream.empty()) {
    Header header{};
    unpack(stream, header);
    const Envelope reply{header, take(stream, header.size)};
    const bool is_piece = header.tag == tag_of<message::ReadPiece>();
    if (is_piece || header.tag == tag_of<message::ReadReply>())
      awaited_bytes_ -= std::min<std::uint64_t>(awaited_bytes_, header.size);
    if (!is_piece && header.tag != tag_of<message::ForService>() && awaited_replies_ > 0) --awaited_replies_;
    if (header.tag == tag_of<message::VariableReply>() && awaited_values_ > 0) --awaited_values_;
    if (header.tag != tag_of<message::Found>()) continue;
    const Descriptor object = unseal<message::Found>(reply).object;
    if (object.id == 0) continue;
    Known& found = objects_.try_emplace(object.id, Known{object}).first->second;
    if (object.kind == ObjectKind::array && !found.geometry) found.geometry.emplace(object);
    ++found.handles;
  }
}

Customs::Known& Customs::known(ObjectId id) {
  const auto entry = objects_.find(id);
  require(entry != objects_.end(), "a message is about an object that was never opened");
  return entry->second;
}

const Geometry& Customs::geometry_of(ObjectId array) {
  const std::optional<Geometry>& geometry = known(array).geometry;
  if (!geometry) throw_corrupt("a message takes something else for an array");
  return *geometry;
}

}  // namespace plenum::dsm
