#include "dsm/keeper/intake.hpp"

namespace plenum::dsm::keeper {

void Intake::apply(RecordId record, Buffer log, const std::vector<Touch>& touches, std::function<void()> visible) {
  struct Parcel {
    Buffer log;
    std::vector<Touch> touches;
  };
  const Gathering all([visible = std::move(visible)](const std::string&) { visible(); });
  const auto send = [&](int home, Parcel& parcel) {
    office_.ask(home, Writes{0, record, parcel.log, std::exchange(parcel.touches, {})},
                [done = all.part()](const Receipt&) { done({}); });
    parcel.log.clear();
  };
  std::map<int, Parcel> parcels;
  for_each_held_op(log, [&](const HeldOp& held, Bytes op) {
    Parcel& parcel = parcels[held.home];
    pack(parcel.log, held);
    parcel.log.append(op);
    if (parcel.log.size() >= office_.pace().piece_bytes) send(held.home, parcel);
  });
  for (const Touch& touch : touches) {
    if (touch.home >= 0 && touch.home < office_.host.job().domains)
      parcels[static_cast<int>(touch.home)].touches.push_back(touch);
  }
  for (auto& [home, parcel] : parcels) {
    if (!parcel.log.empty() || !parcel.touches.empty()) send(home, parcel);
  }
  office_.host.apply(std::move(log), [done = all.part()] { done({}); });
  all.close();
}

/// Null if the array has been freed.
std::shared_ptr<const store::Positions> Intake::positions_of(ObjectId id) {
  std::shared_ptr<const store::Positions>& known = arrays_[id];
  const Descriptor* array = known ? nullptr : office_.host.descriptor(id);
  if (array != nullptr && array->kind == ObjectKind::array) known = std::make_shared<store::Positions>(*array);
  return known;
}

void Intake::on(Peer from, const Writes& writes) {
  std::map<ObjectId, Blob> by_array;
  for_each_held_op(writes.log, [&](const HeldOp& held, Bytes op) {
    Blob& ops = by_array[held.object];
    ops.insert(ops.end(), op.begin(), op.end());
  });
  for (auto& [id, ops] : by_array) {
    if (auto positions = positions_of(id)) shelf_.add_writes(writes.record, std::move(positions), std::move(ops));
  }
  if (!writes.touches.empty()) {
    std::vector<Touch>& touched = touched_[writes.record];
    touched.insert(touched.end(), writes.touches.begin(), writes.touches.end());
    office_.is_dirty = true;
  }
  unanswered_.emplace_back(from.domain, writes.ticket);
  catch_up();
}

void Intake::catch_up() {
  if (shelf_.is_congested()) return;
  for (const auto& [domain, ticket] : std::exchange(unanswered_, {})) office_.send(domain, Receipt{ticket});
}

void Intake::record_touched(RecordId record, std::vector<Touch>& touches) {
  std::ranges::sort(touches);
  touches.erase(std::unique(touches.begin(), touches.end()), touches.end());
  for (auto touch = touches.begin(); touch != touches.end();) {
    const ObjectId id = touch->object;
    Buffer ops;
    for (; touch != touches.end() && touch->object == id; ++touch) {
      const Blob value = office_.host.peek(id, touch->offset);
      if (!value.empty()) append_op(ops, {touch->offset, 1, Action::put}, value.data(), value.size());
    }
    if (auto positions = positions_of(id))
      shelf_.add_writes(record, std::move(positions), Blob(ops.data(), ops.data() + ops.size()));
  }
}

void Intake::on_seal() {
  for (auto& [record, touches] : std::exchange(touched_, {})) record_touched(record, touches);
  arrays_.clear();
}

void Intake::on(Peer from, const Sample& sample) {
  Receipt receipt{sample.ticket};
  if (sample.with_elements) {
    if (auto touched = touched_.extract(sample.record)) record_touched(sample.record, touched.mapped());
  }
  for (const ObjectId id : sample.variables) {
    const Descriptor* variable = office_.host.descriptor(id);
    if (variable == nullptr || variable->kind != ObjectKind::variable) continue;
    receipt.variables.emplace_back(store::stored_form(*variable)).value = office_.host.peek(id, 0);
  }
  office_.send(from.domain, std::move(receipt));
}

}  // namespace plenum::dsm::keeper
