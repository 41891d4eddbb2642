#include "sched/gate/gate.hpp"

#include "sched/protocol/wire.hpp"
#include "trace/record/recorder.hpp"

#include <fmt/format.h>

namespace plenum::sched {

bool Gate::is_informed(const Hiring& hiring) {
  constexpr std::chrono::seconds shelf_life(1);
  const auto [look, is_new] = looks_.try_emplace(hiring.growth.registry);
  if (is_new || (look->second.survey && now_ - look->second.taken > shelf_life)) {
    look->second.survey.reset();
    board_->survey(hiring.growth.registry);
  }
  return look->second.survey.has_value();
}

std::vector<Machine> Gate::discover(const Hiring& hiring, std::vector<std::string>& notes) {
  News::Survey survey = std::move(looks_.extract(hiring.growth.registry).mapped().survey.value());
  notes = std::move(survey.notes);
  return scout_.sift(std::move(survey.machines), now_, notes);
}

Endpoint Gate::request(const Machine& machine, const Hiring& hiring) {
  const int guest = board_->hire(machine.name, hiring);
  lines_.emplace(guest, Line{machine.name, hiring.call.name, hiring.plugin});
  return guest;
}

void Gate::brief(Endpoint guest, const Hiring& hiring) {
  const auto line = lines_.find(static_cast<int>(guest));
  if (line == lines_.end()) return;
  line->second.owes_answer = true;
  board_->brief(line->first, hiring.call.name, hiring.plugin);
}

void Gate::dismiss(Endpoint guest, const std::string& reason) {
  if (lines_.contains(static_cast<int>(guest)))
    end(static_cast<int>(guest), {reason, reason.starts_with(nonsense_mark) ? Ending::refused : Ending::lost});
}

void Gate::deliver(Endpoint guest, base::Bytes stream) {
  if (!lines_.contains(static_cast<int>(guest))) return;
  std::vector<base::Buffer> bodies;
  while (!stream.empty())
    bodies.push_back(encode_frame(Stream{base::take(stream, std::min(stream.size(), Stream::most_bytes))}));
  board_->send(static_cast<int>(guest), std::move(bodies));
}

void Gate::poll(Time now, Agency& agency) {
  now_ = now;
  for (News& news : board_->take_news()) take(news, agency);
}

void Gate::take(News& news, Agency& agency) {
  if (const auto* warning = std::get_if<News::Warning>(&news.what)) return scout_.warn(warning->text);
  if (auto* survey = std::get_if<News::Survey>(&news.what)) {
    Look& look = looks_[survey->registry];
    look = {std::move(*survey), now_};
    return;
  }
  if (const auto* hello = std::get_if<Hello>(&news.what)) return welcome(news.guest, *hello, agency);
  const auto line = lines_.find(news.guest);
  if (line == lines_.end()) return;
  if (const auto* ending = std::get_if<Ending>(&news.what)) return end(news.guest, *ending);
  if (std::holds_alternative<News::Accepted>(news.what)) return agency.accepted(news.guest, now_);
  try {
    read(news.guest, line->second, std::get<base::Buffer>(news.what), agency);
  } catch (const base::Corrupt& fault) {
    dismiss(news.guest, sent_nonsense(fault));
  } catch (const dsm::Unwelcome& reason) {
    end(news.guest, {reason.what(), Ending::refused});
  }
}

void Gate::welcome(int guest, const Hello& hello, Agency& agency) {
  const bool is_hired = hello.guest != Hello::unasked;
  if (is_hired && !lines_.contains(guest)) return;  // it has just been given up
  const Line& line = lines_.try_emplace(guest, Line{hello.machine}).first->second;
  is_hired ? agency.connected(guest, now_)
           : agency.arrived(guest, {.name = hello.machine, .labels = hello.labels}, now_);
  const dsm::Job& job = host_.job();
  const trace::Recorder* recorder = host_.recorder();
  std::vector<base::Buffer> bodies;
  bodies.push_back(encode_frame(Welcome{line.machine.empty() ? fmt::format("spawned worker {}", guest)
                                                             : fmt::format("worker {} on {}", guest, line.machine),
                                        guest, job.ranks(), job.domains, job.lease,
                                        recorder != nullptr ? recorder->kinds_to_relay(guest) : 0, is_hired}));
  board_->send(guest, std::move(bodies));
  if (is_hired) board_->brief(guest, line.job, line.plugin);
}

void Gate::read(int guest, Line& line, base::Bytes body, Agency& agency) {
  const Frame frame = read_from_worker(body);
  if (const auto* stream = std::get_if<Stream>(&frame)) {
    line.has_spoken = true;
    host_.guests()->pass_on(guest, stream->bytes);
  } else if (const auto* answer = std::get_if<Briefed>(&frame)) {
    base::require(std::exchange(line.owes_answer, false), "an answer has come that nothing asked for");
    const std::string refusal =
        answer->refusal.empty() ? "" : fmt::format("{} declined: {}", line.machine, answer->refusal);
    if (!refusal.empty()) scout_.warn(refusal);
    agency.briefed(guest, refusal);
  } else if (const auto* rows = std::get_if<Rows>(&frame)) {
    record(guest, line, *rows);
  } else if (const auto* ending = std::get_if<Ending>(&frame)) {
    end(guest, *ending);
  }
}

void Gate::record(int guest, Line& line, const Rows& frame) {
  trace::Recorder* recorder = host_.recorder();
  base::require(recorder != nullptr, "events have come for a job that is not traced");
  std::map<std::size_t, trace::Handle> handles;
  for (const Rows::Row& row : frame.rows) {
    if (!std::exchange(line.is_traced, true))
      recorder->relay({.time_ns = -row.age - row.duration, .rank = guest, .kind = trace::Kind::rank_begin}, {});
    const auto [handle, is_new] = handles.try_emplace(row.subject);
    if (const Rows::Subject& subject = frame.subjects[row.subject]; is_new)
      handle->second = recorder->define({static_cast<trace::ObjectType>(subject.type), subject.id, subject.path});
    const auto kind = static_cast<trace::Kind>(row.kind);
    const bool names_no_domain = trace::is_access(kind) && (row.peer < 0 || row.peer >= host_.job().domains);
    recorder->relay({-row.age, row.duration, guest, kind, trace::no_object, row.offset, row.bytes, row.span,
                     trace::is_access(kind) ? trace::Reach::inter_group : trace::Reach::local, row.count, row.stride,
                     row.task, names_no_domain ? trace::no_peer : row.peer},
                    handle->second);
  }
  for (const auto& [subject, handle] : handles) recorder->forget(handle);
}

void Gate::end(int guest, const Ending& ending) {
  const Line line = std::move(lines_.extract(guest).mapped());
  const bool is_lost = ending.cause != Ending::left;
  if (trace::Recorder* recorder = host_.recorder()) {
    if (line.is_traced) recorder->relay({.rank = guest, .kind = trace::Kind::rank_end}, {});
    if (is_lost && line.has_spoken) recorder->instant(trace::Kind::worker_lost, {}, {.peer = guest});
  }
  if (ending.running != 0) {
    base::Buffer message;
    write(message, ToBroker(Crashed{ending.running - 1, ending.timed_out, ending.own_fault}));
    host_.guests()->speak_for(guest, message);
  }
  const std::string reason =
      fmt::format("{} {}", line.machine.empty() ? "a spawned worker" : "a worker on " + line.machine, ending.reason);
  host_.guests()->dismiss(guest, is_lost ? dsm::Departure::lost : dsm::Departure::closed, reason);
  if (!line.job.empty() && (!line.has_spoken || ending.cause == Ending::refused))
    scout_.note_failure(line.machine, reason, now_);
  if (is_lost) scout_.warn(reason);
  board_->hang_up(guest, {ending.reason, is_lost ? ending.cause : Ending::lost});
}

}  // namespace plenum::sched
