#include "trace/query/exchange.hpp"

#include <gmock/gmock.h>

#include <deque>

#include "samples.hpp"

namespace plenum::trace::test {
namespace {

/// Three managers and three relays. Post p has rank p, whose ring holds 10^p events until it is flushed.
class PostNetwork {
 public:
  explicit PostNetwork(std::uint64_t seed) : random_(seed) {
    supervision_.run.managers = 3;
    supervision_.relay_managers = {0, 0, 2};
    std::uint64_t events = 1;
    for (int post = 0; post < 6; ++post)
      supervision_.ranks.push_back({.rank = post, .manager = supervision_.manager_of(post)});
    for (int post = 0; post < 6; ++post, events *= 10) posts_.emplace_back(*this, post, events);
  }

  void ask(int post, const std::string& ranks) { posts_[post].exchange.ask(0, {.ranks = parse_ranks(ranks)}, {}); }

  /// Delivers everything in a random order that keeps each pair's, but for what is sent to `silent`.
  void deliver(int silent = -1) {
    while (!channels_.empty()) {
      const auto channel = std::next(channels_.begin(), static_cast<int>(random_() % channels_.size()));
      const Message message = channel->second.front();
      channel->second.pop_front();
      if (channel->second.empty()) channels_.erase(channel);
      if (message.to == silent) continue;
      reached.insert(message.to);
      if (message.type == Message::Type::batch) {
        posts_[message.to].stored.push_back({.rank = message.from, .count = message.id});
      } else {
        posts_[message.to].exchange.receive(message, {});
      }
    }
  }

  void pass(Exchange::Time time) {
    for (FakePost& post : posts_) post.exchange.tick(time);
  }

  std::vector<Summary> replies;
  std::set<int> reached;

 private:
  struct FakePost final : Exchange::Host {
    FakePost(PostNetwork& all, int post, std::uint64_t events)
        : network(all), number(post), in_ring(events), exchange(*this, all.supervision_, post) {}

    void send(Message message) override { network.channels_[{message.from, message.to}].push_back(message); }
    void reply(std::uint64_t, const Summary& summary) override { network.replies.push_back(summary); }
    void flush() override {
      const int manager = network.supervision_.manager_of(number);
      if (manager == number) stored.push_back({.rank = number, .count = std::exchange(in_ring, 0)});
      if (manager != number) send({Message::Type::batch, number, manager, std::exchange(in_ring, 0)});
    }
    Summary totals() override {
      Summary summary;
      summary.totals = stored;
      return summary;
    }

    PostNetwork& network;
    int number;
    std::uint64_t in_ring;
    std::vector<Total> stored;
    Exchange exchange;
  };

  std::mt19937_64 random_;
  Supervision supervision_;
  std::deque<FakePost> posts_;
  std::map<std::pair<int, int>, std::deque<Message>> channels_;
};

TEST(Exchange, AnswersQuestionsFromEveryPostAtOnceInAnyOrder) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    PostNetwork network(seed);
    for (int post = 0; post < 6; ++post) network.ask(post, "");
    network.deliver();
    ASSERT_EQ(network.replies.size(), 6U);
    for (const Summary& reply : network.replies) EXPECT_EQ(reply.events(), 111'111U) << "seed " << seed;
  }
}

TEST(Exchange, AsksOnlyTheManagersConcerned) {
  PostNetwork network(1);
  network.ask(1, "5");
  network.deliver();
  EXPECT_EQ(network.replies.at(0).events(), 100'000U);
  EXPECT_THAT(network.reached, testing::ElementsAre(1, 2, 5));
}

TEST(Exchange, NamesASilentManagerOrRelayAndGivesTheRest) {
  for (const int silent : {2, 5}) {
    PostNetwork network(1);
    network.ask(0, "");
    network.deliver(silent);
    EXPECT_TRUE(network.replies.empty());
    network.pass(Exchange::patience / 2);
    network.deliver(silent);
    network.pass(Exchange::patience);
    EXPECT_EQ(network.replies.at(0).events(), silent == 2 ? 11'011U : 11'111U);
    EXPECT_THAT(network.replies.at(0).problems, testing::ElementsAre(testing::HasSubstr("manager-2 did not answer")));
  }
}

}  // namespace
}  // namespace plenum::trace::test
