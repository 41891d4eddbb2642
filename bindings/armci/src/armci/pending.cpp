#include "armci/pending.hpp"

#include <algorithm>
#include <limits>

namespace plenum::armci {

void Pending::add(std::unique_ptr<dsm::Window::Request> request, int proc, armci_hdl_t* handle) {
  constexpr std::size_t most_under_way = 256;
  std::unique_lock lock(mutex_);
  if (handle != nullptr && (handle->ticket == 0 || std::ranges::count(gets_, handle->ticket, &Get::ticket) == 0))
    handle->ticket = last_ticket_ = last_ticket_ % std::numeric_limits<int>::max() + 1;
  gets_.push_back({std::move(request), proc, handle != nullptr ? handle->ticket : 0});
  any_ = true;
  if (gets_.size() <= most_under_way) return;
  const auto oldest = gets_.front().request;
  lock.unlock();
  finish([&](const Get& get) { return get.request == oldest; }, true);
}

bool Pending::finish(Choice is_chosen, bool waits) {
  if (!any_) return true;
  std::unique_lock lock(mutex_);
  std::vector<std::shared_ptr<dsm::Window::Request>> chosen;
  for (const Get& get : gets_) {
    if (is_chosen(get)) chosen.push_back(get.request);
  }
  lock.unlock();
  for (const auto& request : chosen) {
    if (waits) {
      request->wait();
    } else if (!request->is_done()) {
      return false;
    }
  }
  std::ranges::sort(chosen);
  lock.lock();
  std::erase_if(gets_, [&](const Get& get) { return std::ranges::binary_search(chosen, get.request); });
  any_ = !gets_.empty();
  return true;
}

bool Pending::is_done(const armci_hdl_t& handle) {
  return handle.ticket == 0 || finish([&](const Get& get) { return get.ticket == handle.ticket; }, false);
}

void Pending::wait(const armci_hdl_t& handle) {
  if (handle.ticket != 0) finish([&](const Get& get) { return get.ticket == handle.ticket; }, true);
}

void Pending::wait_for_proc(int proc) {
  finish([&](const Get& get) { return get.proc == proc; }, true);
}

void Pending::wait_for_all() {
  finish([](const Get&) { return true; }, true);
}

}  // namespace plenum::armci
