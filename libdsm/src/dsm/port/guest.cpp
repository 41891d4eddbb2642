#include "dsm/port/guest.hpp"

#include "dsm/rank/session/session.hpp"

#include <condition_variable>
#include <stdexcept>

namespace plenum::dsm {
namespace {

/// Nothing can wake a thread that waits on the line, so one does that for a short while at a time, and the rest doze.
class GuestLink final : public Link {
 public:
  GuestLink(GuestLine& line, Scratch& scratch) : line_(line), scratch_(scratch) {}

  Board& board() override { return board_; }
  Scratch& scratch() override { return scratch_; }
  void send(Bytes bytes) override { line_.send(bytes); }
  bool has_input() override {
    const std::scoped_lock lock(mutex_);
    if (input_.empty() && !is_listening_) line_.receive(input_, {});
    return !input_.empty();
  }
  void receive(Buffer& out) override {
    const std::scoped_lock lock(mutex_);
    out.append(input_);
    input_.clear();
  }
  bool wait(Condition ready, Clock::time_point deadline) override {
    using namespace std::chrono_literals;
    for (std::uint64_t news = news_; !ready(); news = news_) {
      if (now() >= deadline) return false;
      std::unique_lock lock(mutex_);
      if (news != news_) continue;
      if (is_listening_) {
        dozing_.wait_until(lock, std::min(deadline, now() + 20ms), [&] { return news != news_; });
        continue;
      }
      is_listening_ = true;
      lock.unlock();
      Buffer arrived;
      line_.receive(arrived, std::min(deadline, now() + (was_interrupted_ ? 1ms : 20ms)));
      lock.lock();
      input_.append(arrived);
      is_listening_ = false;
      ++news_;
      dozing_.notify_all();
    }
    return true;
  }
  void wake_threads() override {
    const std::scoped_lock lock(mutex_);
    if (is_listening_) was_interrupted_ = true;
    ++news_;
    dozing_.notify_all();
  }
  bool has_new_threads() override { refuse(); }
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
  std::mutex mutex_;
  std::condition_variable dozing_;
  Buffer input_;
  bool is_listening_ = false;
  std::atomic<bool> was_interrupted_ = false;
  std::atomic<std::uint64_t> news_ = 0;
};

// Written while the program loads, like the table of services.
NurseryStarter& nursery_starter() {
  static NurseryStarter function = nullptr;
  return function;
}

}  // namespace

std::shared_ptr<Session> open_guest_session(const Job& job, int guest, GuestLine& line, Scratch& scratch) {
  auto session =
      std::make_shared<Session>(std::make_shared<Job>(job), guest, std::make_unique<GuestLink>(line, scratch), 0);
  session->releases().kept = std::make_unique<KeptPages>();
  return session;
}

trace::Recorder& guest_recorder(Session& session) { return session.threads().first_recorder(); }

bool register_nursery(NurseryStarter function) {
  nursery_starter() = function;
  return true;
}

base::Descriptor start_nursery() { return nursery_starter() != nullptr ? nursery_starter()() : base::Descriptor(); }

}  // namespace plenum::dsm
