#include "dsm/service/guest.hpp"

#include "dsm/rank/session.hpp"

#include <cstdlib>
#include <stdexcept>

namespace plenum::dsm {
namespace {

class GuestLink final : public Link {
 public:
  GuestLink(GuestLine& line, Scratch& scratch) : line_(line), scratch_(scratch) {}

  Board& board() override { return board_; }
  Scratch& scratch() override { return scratch_; }
  void send(Bytes bytes) override { line_.send(bytes); }
  bool has_input() override {
    if (input_.empty()) line_.receive(input_, {});
    return !input_.empty();
  }
  void receive(Buffer& out) override {
    out.append(input_);
    input_.clear();
  }
  bool wait(Condition ready, Clock::time_point deadline) override {
    while (!ready()) {
      if (now() >= deadline) return false;
      line_.receive(input_, deadline);
    }
    return true;
  }
  bool spin(Condition ready) override { return ready(); }
  Clock::time_point now() override { return Clock::now(); }

  Segment& segment() override { refuse(); }
  void wake_ranks() override { refuse(); }
  int create_communicator(const std::vector<int>&) override { refuse(); }
  void free_communicator(int) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("a guest has acted as the member of a group"); }

  GuestLine& line_;
  Scratch& scratch_;
  Board board_{};
  Buffer input_;
};

// Written while the program loads, like the table of services.
GuestMain& guest_main() {
  static GuestMain function = nullptr;
  return function;
}

}  // namespace

std::shared_ptr<Session> open_guest_session(const Job& job, int guest, GuestLine& line, Scratch& scratch) {
  return std::make_shared<Session>(std::make_shared<Job>(job), guest, std::make_unique<GuestLink>(line, scratch), 0);
}

bool register_guest_main(GuestMain function) {
  guest_main() = function;
  return true;
}

void divert_if_guest() {
  if (guest_main() != nullptr && std::getenv(guest_variable) != nullptr) guest_main()();
}

}  // namespace plenum::dsm
