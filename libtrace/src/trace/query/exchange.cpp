#include "trace/query/exchange.hpp"

#include <fmt/format.h>

#include <utility>

namespace plenum::trace {

std::set<std::int32_t> Supervision::relays_of(std::int32_t post) const {
  std::set<std::int32_t> relays;
  for (std::size_t i = 0; i < relay_managers.size(); ++i) {
    if (relay_managers[i] == post) relays.insert(run.managers + static_cast<std::int32_t>(i));
  }
  return relays;
}

Exchange::Exchange(Host& host, const Supervision& supervision, std::int32_t post)
    : host_(host), supervision_(supervision), post_(post), relays_(supervision.relays_of(post)) {}

void Exchange::ask(std::uint64_t client, const Query& query, Time now) {
  const std::uint64_t id = next_id_++;
  Question& question = questions_[id] = {client, now + patience, {}, {}};
  for (const RankInfo& rank : supervision_.ranks) {
    if (query.ranks.contains(rank.rank)) question.awaited.insert(rank.manager);
  }
  for (const std::int32_t manager : question.awaited) {
    Message message{Message::Type::query, post_, manager, id, encode(query)};
    if (manager == post_) {
      start_errand(std::move(message), now);
    } else {
      host_.send(std::move(message));
    }
  }
  tick(now);
}

void Exchange::receive(const Message& message, Time now) {
  switch (message.type) {
    case Message::Type::query: start_errand(message, now); break;
    case Message::Type::answer: take_answer(message); break;
    case Message::Type::flush:
      host_.flush();
      host_.send({Message::Type::flushed, post_, message.from, message.id});
      break;
    case Message::Type::flushed:
      if (const auto errand = errands_.find(message.id); errand != errands_.end())
        errand->second.awaited.erase(message.from);
      break;
    case Message::Type::farewell:
      relays_.erase(message.from);
      for (auto& errand : errands_) errand.second.awaited.erase(message.from);
      break;
    default: throw Corrupt("a message is not for this post");
  }
  tick(now);
}

void Exchange::tick(Time now) {
  const auto finish_due = [&](auto& waiting) {
    std::erase_if(waiting, [&](const auto& entry) {
      const bool due = entry.second.awaited.empty() || now >= entry.second.deadline;
      if (due) finish(entry.second);
      return due;
    });
  };
  finish_due(errands_);
  finish_due(questions_);
}

void Exchange::start_errand(Message query, Time now) {
  const std::uint64_t id = next_id_++;
  errands_[id] = {std::move(query), now + patience / 2, relays_};
  for (const std::int32_t relay : relays_) host_.send({Message::Type::flush, post_, relay, id});
}

void Exchange::take_answer(const Message& answer) {
  const auto question = questions_.find(answer.id);
  if (question == questions_.end() || question->second.awaited.erase(answer.from) == 0) return;
  question->second.answers.push_back(decode<Summary>(answer.body));
}

void Exchange::finish(const Errand& errand) {
  host_.flush();
  Summary totals = host_.totals();
  narrow(totals, decode<Query>(errand.query.body));
  if (!errand.awaited.empty()) {
    totals.problems.push_back(
        fmt::format("{} of the nodes that report to manager-{} did not answer in time", errand.awaited.size(), post_));
  }
  Message answer{Message::Type::answer, post_, errand.query.from, errand.query.id, encode(totals)};
  if (answer.to == post_) {
    take_answer(answer);
  } else {
    host_.send(std::move(answer));
  }
}

void Exchange::finish(const Question& question) {
  SummaryMerger merger;
  for (const Summary& answer : question.answers) merger.add(answer);
  for (const std::int32_t manager : question.awaited)
    merger.note(fmt::format("manager-{} did not answer in time", manager));
  Summary merged = merger.take();
  merged.run = supervision_.run;
  merged.running = true;
  host_.reply(question.client, merged);
}

}  // namespace plenum::trace
