#pragma once

#include <utility>

namespace plenum::dsm {

/// While it lives, the thread's MPI calls are Plenum's own, and a trace does not take them for the program's.
class OwnTraffic {
 public:
  OwnTraffic() : was_(std::exchange(flag(), true)) {}
  ~OwnTraffic() { flag() = was_; }
  OwnTraffic(const OwnTraffic&) = delete;
  OwnTraffic& operator=(const OwnTraffic&) = delete;

  static bool is_on() { return flag(); }

 private:
  static bool& flag() {
    [[gnu::tls_model("initial-exec")]] static constinit thread_local bool on = false;
    return on;
  }

  bool was_;
};

}  // namespace plenum::dsm
