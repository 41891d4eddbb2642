#include "dsm/algebra/access.hpp"

namespace plenum::dsm::algebra {

Rooms::Loan::Loan(Rooms& rooms, const Coordinates& extents, std::size_t element_bytes) : rooms_(rooms) {
  const std::size_t size = volume({.end = extents}) * element_bytes;
  auto& free = rooms.free_;
  if (const auto fit = std::ranges::find_if(free, [&](const Room& room) { return room.size >= size; });
      fit != free.end()) {
    room_.splice(room_.end(), free, fit);
  } else {
    if (!free.empty()) free.pop_back();  // so there are never more than were in use at once
    room_.push_back({std::make_unique_for_overwrite<std::byte[]>(size), size});
  }
  values = {room_.front().bytes.get(), strides_of(extents)};
}

Rooms::Loan::~Loan() { rooms_.free_.splice(rooms_.free_.begin(), room_); }

Input::Input(const Operand& operand, const Bounds& part, Rooms& rooms, Fetch fetch)
    : array_(operand.array), box_(operand.in_array(part)) {
  if (operand.is_in_place(part)) return;
  room_.emplace(rooms, extents_of(part), array_.type.size);
  if (fetch == Fetch::early) get_ = array_.start_get(box_, room_->values);
}

Source Input::values() {
  if (!room_) {
    view_ = array_.view(box_, detail::ViewMode::read);
    return {static_cast<const std::byte*>(view_->data), view_->strides};
  }
  if (get_) {
    get_->finish();
  } else {
    array_.get(box_, room_->values.data, volume(box_));
  }
  return as_source(room_->values);
}

Output::Output(const Operand& operand, const Bounds& part, Rooms& rooms, bool reads)
    : array_(operand.array), box_(operand.in_array(part)) {
  if (operand.is_in_place(part)) {
    view_ = array_.view(box_, reads ? detail::ViewMode::update : detail::ViewMode::write);
    return;
  }
  room_.emplace(rooms, extents_of(part), array_.type.size);
  if (reads) array_.start_get(box_, room_->values)->finish();
}

void Output::commit() const {
  if (room_) array_.put(box_, room_->values.data, volume(box_), Action::put, nullptr);
}

}  // namespace plenum::dsm::algebra
