#pragma once

#include "dsm/port/window.hpp"

#include <armci.h>

#include <deque>
#include <mutex>

namespace plenum::armci {

/// The non-blocking gets that are under way. Puts and accumulates are done with their sources at once, and so never
/// are. A handle holds a ticket that its gets share. One that was never initialised can only make a wait longer.
class Pending {
 public:
  void add(std::unique_ptr<dsm::Window::Request>, int proc, armci_hdl_t* handle);

  bool is_done(const armci_hdl_t&);
  void wait(const armci_hdl_t&);
  void wait_for_proc(int proc);
  void wait_for_all();

 private:
  struct Get {
    std::shared_ptr<dsm::Window::Request> request;
    int proc, ticket;
  };
  using Choice = detail::FunctionRef<bool(const Get&)>;

  /// Returns whether all the chosen ones are done. They stay listed until they are, for other threads to see.
  bool finish(Choice, bool waits);

  std::mutex mutex_;
  std::deque<Get> gets_;
  std::atomic<bool> any_ = false;
  int last_ticket_ = 0;
};

}  // namespace plenum::armci
