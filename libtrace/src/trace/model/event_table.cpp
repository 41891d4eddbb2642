#include "trace/model/event_table.hpp"

namespace plenum::trace {

Event EventTable::row(std::size_t i) const {
  Event event;
  for_each_column([&](unsigned, const char*, auto values, auto field) {
    if (!(this->*values).empty()) event.*field = (this->*values)[i];
  });
  return event;
}

void EventTable::push_back(const Event& event) {
  for_each_column([&](unsigned, const char*, auto values, auto field) { (this->*values).push_back(event.*field); });
  ++rows;
}

void EventTable::append(const EventTable& other, std::size_t first, std::size_t n) {
  for_each_column([&](unsigned, const char*, auto values, auto) {
    const auto* from = (other.*values).data() + first;
    (this->*values).insert((this->*values).end(), from, from + n);
  });
  rows += n;
}

void EventTable::resize(std::size_t n, ColumnSet columns) {
  for_each_column([&](unsigned number, const char*, auto values, auto) {
    (this->*values).resize((columns >> number & 1) != 0 ? n : 0);
  });
  rows = n;
}

}  // namespace plenum::trace
