#include "resume/launch.hpp"

#include "dsm/checkpoint/vault.hpp"
#include "dsm/server/server.hpp"

namespace plenum::test {
namespace {

using namespace dsm;
using namespace std::chrono_literals;

class DeferredErrands final : public keeper::Errands {
 public:
  DeferredErrands(Cluster& cluster, int domain) : cluster_(cluster), domain_(domain) {}

  void run(keeper::Lane lane, std::function<void()> work, keeper::Then then) override {
    cluster_.defer(domain_, static_cast<int>(lane), [this, work = std::move(work), then = std::move(then)] {
      std::string fault;
      try {
        work();
      } catch (const Error& error) {
        fault = error.what();
      }
      done_.emplace_back(then, fault);
    });
  }
  void poll() override {
    for (const auto& [then, fault] : std::exchange(done_, {})) then(fault);
  }
  void stop() override {}

 private:
  Cluster& cluster_;
  int domain_;
  std::vector<std::pair<keeper::Then, std::string>> done_;
};

/// It never has room for a copy, so a rank writes its part at once.
class PlainVault final : public Vault {
  void start(std::function<void()> work) override { work(); }
  void finish() override {}
  std::uint64_t room(std::uint64_t, std::uint64_t) const override { return 0; }
};

keeper::Pace random_pace(Random& random) {
  return {.between_cuts = 0ms,
          .between_looks = 1s,
          .slack_bytes = random.one_in(2) ? 0U : 1000U,
          .piece_bytes = random.one_in(2) ? 300U : 10'000U,
          .backlog_bytes = random.one_in(3) ? 256U : 100'000U};
}

}  // namespace

Disks fresh_disks(int count) {
  Disks disks(count);
  for (auto& disk : disks) disk = std::make_shared<FragileDisk>();
  return disks;
}

Launch::Launch(const ClusterSpec& spec, Disks& disks, std::uint64_t seed, Resume resume)
    : cluster(spec, seed), disks_(disks), random_(seed) {
  const int domains = std::ranges::max(spec.domains) + 1, count = static_cast<int>(disks.size());
  std::vector<store::Survey> surveys;
  for (int domain = 0; domain < domains; ++domain) {
    std::vector<int> sharers;
    for (int other = domain % count; other < domains; other += count) sharers.push_back(other);
    surveys.push_back(store::survey(*disks[domain % count], domain, sharers, resume));
  }
  const store::Identity identity{"test"};
  const store::Choice choice =
      store::choose(surveys, {identity, static_cast<std::uint32_t>(random_.next()), resume, "state"});
  const store::Head head{identity, choice.lineage, surveys.size()};
  std::vector<store::Archive> archives(domains);
  std::vector<store::Fragments> fragments(domains);
  for (int domain = 0; domain < domains; ++domain)
    fragments[domain] = store::read_sources(*disks[domain % count], domain, choice, archives[domain]);
  const store::Heritage heritage = store::put_together(fragments, choice, identity);
  restored = store::describe(choice, heritage);
  warnings = choice.warnings;

  const keeper::Pace pace = random_pace(random_);
  for (int domain = 0; domain < domains; ++domain) {
    keeper::Outset outset{disks[domain % count], "state", head, choice, heritage, archives[domain], {}, false, pace};
    keeper::place_among(outset, domain, surveys);
    cluster.server(domain).add_service(ServiceId::keeper, [&](ServiceHost& host) {
      auto made = std::make_unique<keeper::Keeper>(
          host, std::move(outset), std::make_unique<DeferredErrands>(cluster, domain), cluster.board(domain).saving,
          [this](const std::string& text) { warnings.push_back(text); });
      keepers_.push_back(made.get());
      return made;
    });
  }
  cluster.on_session([disks, head, choice](Session& session) {
    Vault& vault = *(session.vault = std::make_shared<PlainVault>());
    vault.disk = disks[session.self().domain % disks.size()];
    vault.directory = "state";
    vault.head = head;
    vault.choice = choice;
  });
}

void Launch::stop(bool loses_power) {
  for (auto& disk : disks_) disk = disk->remains(random_, loses_power);
  was_stopped = true;
}

void Launch::stop_after(std::uint64_t steps, bool loses_power) {
  cluster.stop_after(steps, [this, loses_power] { stop(loses_power); });
}

void Launch::save_and_stop(const Rank& rank) {
  rank.sleep(10ms);
  stop(true);
  cluster.stop(rank);
}

std::string Launch::run(const std::function<void(Rank&)>& body) {
  std::string failure = cluster.run(body);
  if (!was_stopped && failure.empty()) std::ranges::for_each(keepers_, &keeper::Keeper::remove_state);
  return failure;
}

}  // namespace plenum::test
