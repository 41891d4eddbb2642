#include "dsm/resuming/lanes.hpp"

#include "base/background.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace plenum::dsm {
namespace {

class Lanes final : public keeper::Errands {
 public:
  explicit Lanes(ServiceHost& host) : host_(host) {
    for (Queue& queue : queues_)
      queue.thread = start_thread("plenum-keeper", [this, &queue](const std::stop_token& stop) { work(queue, stop); });
  }
  ~Lanes() override { Lanes::stop(); }
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;

  void run(keeper::Lane lane, std::function<void()> work, keeper::Then then) override {
    Queue& queue = queues_[static_cast<std::size_t>(lane)];
    {
      const std::scoped_lock lock(mutex_);
      queue.errands.push_back({std::move(work), std::move(then)});
    }
    queue.alarm.notify_one();
  }

  void poll() override {
    if (!has_done_) return;
    std::unique_lock lock(mutex_);
    const std::vector<Errand> done = std::exchange(done_, {});
    has_done_ = false;
    lock.unlock();
    for (const Errand& errand : done) errand.then(errand.fault);
  }

  void stop() override {
    for (Queue& queue : queues_) queue.thread = {};
  }

 private:
  struct Errand {
    std::function<void()> work;
    keeper::Then then;
    std::string fault{};
  };
  struct Queue {
    std::deque<Errand> errands;
    std::condition_variable_any alarm;
    std::jthread thread;
  };

  void work(Queue& queue, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (queue.alarm.wait(lock, stop, [&] { return !queue.errands.empty(); }) && !stop.stop_requested()) {
      Errand errand = std::move(queue.errands.front());
      queue.errands.pop_front();
      lock.unlock();
      try {
        std::exchange(errand.work, {})();
      } catch (const std::exception& error) {
        errand.fault = error.what();
      }
      lock.lock();
      done_.push_back(std::move(errand));
      if (!has_done_.exchange(true)) host_.wake();
    }
  }

  ServiceHost& host_;
  std::mutex mutex_;
  std::array<Queue, 2> queues_;
  std::vector<Errand> done_;
  std::atomic<bool> has_done_ = false;
};

}  // namespace

std::unique_ptr<keeper::Errands> start_lanes(ServiceHost& host) { return std::make_unique<Lanes>(host); }

}  // namespace plenum::dsm
