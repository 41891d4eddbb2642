#include "sched/gate/switchboard.hpp"

#include "base/background.hpp"
#include "sched/gate/exchange.hpp"
#include "sched/late/nursery.hpp"
#include "sched/late/registry.hpp"

#include <fmt/format.h>

#include <atomic>
#include <mutex>

namespace plenum::sched {
namespace {

class ThreadedSwitchboard final : public Switchboard, private Exchange::Owner {
 public:
  ThreadedSwitchboard(const dsm::Job& job, int domain, dsm::Reception reception, std::function<void()> wake)
      : job_(job),
        domain_(domain),
        is_first_(job.seats.at(0).domain == domain),
        doorway_(std::move(reception.listen)),
        wake_(std::move(wake)),
        nursery_(std::move(reception.nursery)) {
    if (reception.invite.empty() || !is_first_) return;
    prepare();
    listen();
    invitation_.emplace(reception.invite, ticket_);
    start();
  }
  ~ThreadedSwitchboard() override {
    if (!thread_.joinable()) return;
    network_->post([this] {
      invitation_.reset();
      requests_.clear();
      exchange_->close();
      network_->stop();
    });
    thread_.join();
  }

  std::vector<News> take_news() override {
    if (!has_news_.load(std::memory_order_acquire)) return {};
    const std::scoped_lock lock(mutex_);
    has_news_ = false;
    if (std::exchange(news_bytes_, 0) > most_news_bytes) network_->post([this] { exchange_->go_on(); });
    return std::exchange(news_, {});
  }

  void survey(const std::string& registry) override {
    const auto list = [this, registry] {
      News::Survey found{registry};
      for (Listing& listing : Registry(registry).list(found.notes))
        found.machines.push_back(std::move(listing.machine));
      tell({0, std::move(found)});
    };
    attempt(list, [this, registry](const char* why) { tell({0, News::Survey{registry, {}, {why}}}); });
  }

  int hire(const std::string& machine, const Hiring& hiring) override {
    const int guest = new_guest();
    const auto ask = [this, guest, machine, job = hiring.call.name, registry = hiring.growth.registry] {
      if (machine.empty()) return exchange_->adopt(network_->adopt(nursery_.spawn(guest, ticket_.key)), guest);
      listen();
      requests_.try_emplace(guest, Registry(registry), machine, job, guest, ticket_);
      await_reply(guest);
    };
    attempt(ask, [this, guest](const char* why) {
      tell({guest, Ending{fmt::format("could not be started: {}", why)}});
    });
    return guest;
  }

  void send(int guest, std::vector<base::Buffer> bodies) override {
    auto shared = std::make_shared<std::vector<base::Buffer>>(std::move(bodies));
    network_->post([this, guest, shared] { exchange_->send(guest, *shared); });
  }
  void brief(int guest, const std::string& job, const Plugin& plugin) override {
    network_->post([this, guest, job, plugin] { exchange_->brief(guest, job, plugin); });
  }
  void hang_up(int guest, Ending ending) override {
    if (!network_) return;
    network_->post([this, guest, ending = std::move(ending)] {
      requests_.erase(guest);
      exchange_->hang_up(guest, ending);
    });
  }

 private:
  static constexpr std::size_t most_news_bytes = std::size_t{4} << 20;

  // On the server's thread.

  void prepare() {
    ticket_.key = random_key();
    exchange_.emplace(network_.emplace(Side::job, ticket_.key), job_.lease, static_cast<Owner&>(*this));
  }
  void start() {
    thread_ = base::start_thread("plenum-gate", [this] {
      // Whatever fails here, such as a lack of memory, costs the job some workers at most.
      for (bool is_done = false; !is_done;) {
        try {
          network_->run();
          is_done = true;
        } catch (const std::exception& error) {
          tell({0, News::Warning{fmt::format("a late worker's connection has failed: {}", error.what())}});
        }
      }
    });
  }
  /// Runs `work` on the network's thread, which it may have to start.
  void attempt(const std::function<void()>& work, const std::function<void(const char*)>& fail) try {
    if (!network_) prepare();
    if (!thread_.joinable()) start();
    network_->post([work, fail] {
      try {
        work();
      } catch (const std::exception& error) {
        fail(error.what());
      }
    });
  } catch (const std::exception& error) {
    fail(error.what());
  }

  // On either.

  int new_guest() { return job_.guest(domain_, serial_++); }

  bool tell(News news) override {
    const auto* body = std::get_if<base::Buffer>(&news.what);
    std::unique_lock lock(mutex_);
    const bool has_room = (news_bytes_ += sizeof news + (body != nullptr ? body->size() : 0)) <= most_news_bytes;
    news_.push_back(std::move(news));
    const bool is_first = !has_news_.exchange(true);
    lock.unlock();
    if (is_first) wake_();
    return has_room;
  }

  // On the network's thread, once that runs.

  /// The port is for the server that writes the invitation. Other nodes listen only on the network of its address.
  void listen() {
    if (!ticket_.addresses.empty()) return;
    try {
      ticket_.addresses = network_->listen({doorway_.address, is_first_ ? doorway_.port : std::uint16_t{0}});
    } catch (const ResourceError&) {
      if (job_.seats[0].node == std::ranges::find(job_.seats, domain_, &dsm::Seat::domain)->node) throw;
      ticket_.addresses = network_->listen(network_->own_address_towards(doorway_.address));
    }
    exchange_->accept();
  }

  int admit(Hello& hello) override {
    if (requests_.erase(hello.guest) > 0) return hello.guest;
    hello.guest = Hello::unasked;
    return new_guest();
  }

  /// A shared file system sends no notice of new files. The agency sets the time limit.
  void await_reply(int guest) {
    const auto request = requests_.find(guest);
    if (request == requests_.end()) return;
    const std::optional<std::string> refusal = request->second.reply();
    if (!refusal) return network_->after(std::chrono::milliseconds(20), [this, guest] { await_reply(guest); });
    refusal->empty() ? tell({guest, News::Accepted{}}) : tell({guest, Ending{"declined: " + *refusal}});
  }

  const dsm::Job& job_;
  const int domain_;
  const bool is_first_;
  const dsm::Doorway doorway_;
  const std::function<void()> wake_;
  std::atomic<int> serial_ = 0;

  std::mutex mutex_;
  std::vector<News> news_;
  std::size_t news_bytes_ = 0;
  std::atomic<bool> has_news_ = false;

  Nursery nursery_;
  Ticket ticket_;
  std::optional<Network> network_;
  std::optional<Exchange> exchange_;
  std::optional<PostedInvitation> invitation_;
  std::map<int, DaemonRequest> requests_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Switchboard> open_switchboard(const dsm::Job& job, int domain, dsm::Reception reception,
                                              std::function<void()> wake) {
  return std::make_unique<ThreadedSwitchboard>(job, domain, std::move(reception), std::move(wake));
}

}  // namespace plenum::sched
