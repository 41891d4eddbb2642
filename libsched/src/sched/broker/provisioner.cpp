#include "sched/broker/provisioner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace plenum::sched {

bool has_label(const Machine& machine, const std::string& label) {
  return label.empty() || std::ranges::count(machine.labels, label) > 0;
}

Provisioner::Provisioner(std::uint64_t wanted, const std::string& label, std::vector<Machine> machines,
                         std::vector<std::string> notes)
    : wanted_(wanted), machines_(std::move(machines)), notes_(std::move(notes)) {
  std::erase_if(machines_, [&](const Machine& machine) { return !has_label(machine, label); });
  std::ranges::stable_sort(machines_, std::greater(), &Machine::speed);
  if (best() < machines_.size()) return;
  notes_.push_back(label.empty() ? "no machine in the registry has a free worker"
                                 : fmt::format("no machine with the label '{}' has a free worker", label));
}

std::size_t Provisioner::best() const {
  return std::ranges::find_if(machines_, [](const Machine& machine) { return machine.free > 0; }) - machines_.begin();
}

const Machine* Provisioner::next() {
  if (pending_ + joined_ == wanted_ || best() == machines_.size()) return nullptr;
  Machine& machine = machines_[best()];
  --machine.free;
  ++pending_;
  return &machine;
}

void Provisioner::joined() {
  --pending_;
  ++joined_;
}

void Provisioner::failed(const std::string& machine, const std::string& reason) {
  --pending_;
  std::ranges::find(machines_, machine, &Machine::name)->free = 0;
  if (std::ranges::count(notes_, reason) == 0) notes_.push_back(reason);
}

std::string Provisioner::shortfall() const { return fmt::format("{}", fmt::join(notes_, "; ")); }

}  // namespace plenum::sched
