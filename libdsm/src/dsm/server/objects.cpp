#include "dsm/server/objects.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

namespace plenum::dsm {

void Objects::create(Object& object) {
  const Descriptor& descriptor = object.descriptor;
  if (context_.recorder.attached() && !descriptor.is_internal)
    object.handle = context_.recorder.define(trace_info(descriptor));
  if (descriptor.kind == ObjectKind::variable) {
    object.offset = keepers_.variables.create(descriptor);
  } else if (descriptor.kind == ObjectKind::mutex) {
    object.offset = keepers_.mutexes.create(descriptor);
  } else {
    const Geometry geometry(descriptor);
    const std::uint64_t bytes = geometry.home_bytes(context_.domain);
    if (bytes > spare_memory_) {
      throw ResourceError(fmt::format(
          "domain {} would need {} MiB for its part, but has {} MiB of memory left; use a smaller array or more nodes",
          context_.domain, bytes >> 20, spare_memory_ >> 20));
    }
    object.offset = keepers_.arrays.add(descriptor, geometry, object.handle);
    spare_memory_ -= object.home_bytes = bytes;
    keepers_.copies.pump();  // evicts what no longer fits
    if (bytes > 0 && !descriptor.is_internal)
      context_.recorder.instant(trace::Kind::home_alloc, object.handle, {.bytes = bytes});
  }
}

void Objects::on(Peer from, const message::Attach& attach) {
  require(attach.object.id != 0, "an object has no id");
  for (const Stretch& stretch : attach.object.stretches)
    require(stretch.domain >= 0 && stretch.domain < context_.job.domains, "a group names a domain that the job lacks");
  const auto [entry, is_new] = objects_.try_emplace(attach.object.id, Object{attach.object, true});
  Object& object = entry->second;
  if (is_new) {
    object.weight = 1;
    if (attach.object.link() == context_.domain) {
      object.references = domains_of(attach.object.stretches).size();
      if (!attach.object.is_internal) names_.announce(attach.object);
    }
    try {
      create(object);
    } catch (const ResourceError& error) {
      object.error = error.what();
    }
  }
  if (attach.object.kind == ObjectKind::variable && attach.group_rank == 0 && object.error.empty()) {
    keepers_.variables.initialise(attach.object.id, attach.initial);
  }
  object.group_ranks[from.rank] = attach.group_rank;
  ++object.handles[from.rank];
  context_.post.send(from, message::Attached{object.offset, object.error});
}

/// Each domain tells the link server, whose own members may all have died by now.
void Objects::on(Peer, const message::Publish& publish) {
  Object* object = find_in(objects_, publish.object);
  if (object == nullptr || std::exchange(object->is_published, true)) return;
  if (object->descriptor.link() == context_.domain) return names_.publish(object->descriptor);
  context_.post.send({object->descriptor.link()}, publish);
}

void Objects::on(Peer, const message::Cancel& cancel) {
  const Object* object = find_in(objects_, cancel.object);
  if (object == nullptr) return;
  const int link = object->descriptor.link();
  context_.fence.send_write(link, message::Drop{cancel.object, message::Drop::all});
  if (link != context_.domain) destroy(cancel.object);  // the link server may never have heard of it
}

/// A member that dies during the creation must not take the domain's reference from those yet to come.
bool Objects::have_all_attached(const Object& object) const {
  std::size_t members = 0;
  int begin = 0;
  for (const Stretch& stretch : object.descriptor.stretches) {
    if (stretch.domain == context_.domain) members += stretch.end - begin;
    begin = stretch.end;
  }
  return object.group_ranks.size() == members;
}

void Objects::let_go(Object& object, int rank) {
  const ObjectId id = object.descriptor.id;
  if (object.descriptor.kind == ObjectKind::mutex && object.is_member && object.error.empty()) {
    keepers_.mutexes.abandon(id, rank);
  }
  object.handles.erase(rank);
  if (!object.handles.empty() || !have_all_attached(object)) return;
  if (object.weight > 0) context_.fence.send_write(object.descriptor.link(), message::Drop{id, object.weight});
  object.weight = 0;
  if (!object.is_member) objects_.erase(id);
}

void Objects::on(Peer from, const message::Detach& detach) {
  Object* object = find_in(objects_, detach.object);
  if (object != nullptr && --object->handles[from.rank] <= 0) let_go(*object, from.rank);
}

void Objects::on_departure(int rank) {
  if (!context_.job.is_guest(rank)) context_.heap.retire_offsets();  // it may still have views open
  std::vector<Object*> held;
  for (auto& entry : objects_) {
    if (entry.second.handles.contains(rank)) held.push_back(&entry.second);
  }
  for (Object* object : held) let_go(*object, rank);
}

void Objects::on(Peer from, const message::Drop& drop) {
  Object* object = find_in(objects_, drop.object);
  if (object != nullptr && (object->references -= std::min(drop.weight, object->references)) == 0) {
    if (!object->descriptor.is_internal) names_.withdraw(object->descriptor);
    for (const int domain : domains_of(object->descriptor.stretches)) {
      context_.fence.send_invalidation(domain, message::Free{drop.object});
    }
  }
  context_.fence.acknowledge(from, message::WriteAck{});
}

void Objects::on(Peer from, const message::Free& free) {
  context_.post.send(from, message::InvalidateAck{free.ticket});
  destroy(free.object);
}

void Objects::destroy(ObjectId id) {
  const Object* object = find_in(objects_, id);
  if (object == nullptr) return;
  if (object->descriptor.kind == ObjectKind::array) {
    if (const ArraySite* site = keepers_.arrays.find_used(id)) keepers_.copies.forget(*site);
    keepers_.arrays.erase(id);
    keepers_.copies.pump();
  }
  keepers_.variables.free(id);
  keepers_.mutexes.free(id);
  if (object->home_bytes > 0 && !object->descriptor.is_internal) {
    context_.recorder.instant(trace::Kind::home_free, object->handle, {.bytes = object->home_bytes});
  }
  context_.recorder.forget(object->handle);
  spare_memory_ += object->home_bytes;
  objects_.erase(id);
}

void Objects::on(Peer from, const message::Refer& refer) {
  if (refer.link != context_.domain) return context_.fence.send_write(refer.link, refer);
  names_.refer(refer);
  if (from.is_server()) context_.fence.acknowledge(from, message::WriteAck{});
}

void Objects::on(Peer from, const message::Lookup& lookup) {
  if (lookup.domain != context_.domain) return context_.post.forward(from, lookup.domain, lookup);
  message::Found found{.asker = from};
  if (Object* object = find_in(objects_, names_.find(lookup.path, found))) {
    ++object->references;
    found.object = object->descriptor;
  }
  context_.post.send({from.domain}, found);
}

void Objects::on(Peer, const message::Found& answer) {
  message::Found found = answer;
  if (found.object.id != 0) {
    Object& object = objects_.try_emplace(found.object.id, Object{found.object}).first->second;
    ++object.weight;
    const int rank = found.asker.rank;
    ++object.handles[rank];
    found.offset = object.offset;
    if (const int* group_rank = find_in(object.group_ranks, rank)) found.group_rank = *group_rank;
    if (context_.has_left(rank)) let_go(object, rank);
  }
  context_.post.send(found.asker, found);
}

const Descriptor* Objects::descriptor(ObjectId id) const {
  const Object* object = find_in(objects_, id);
  return object != nullptr && object->is_member && object->error.empty() ? &object->descriptor : nullptr;
}

std::vector<std::byte> Objects::peek(ObjectId id, std::uint64_t offset) const {
  const Descriptor* object = descriptor(id);
  if (object == nullptr || object->kind == ObjectKind::mutex) return {};
  if (object->kind == ObjectKind::variable) return keepers_.variables.value_of(id);
  const ArraySite& site = keepers_.arrays.at(id);
  if (offset >= site.geometry.elements() || site.geometry.home_at(offset) != context_.domain) return {};
  std::vector<std::byte> value(site.type.size);
  const Unwatched pass{};
  site.copy_out(offset, value.data());
  return value;
}

}  // namespace plenum::dsm
