// Races as text and JSON.

#include <fmt/format.h>

#include "trace/output/json_writer.hpp"
#include "trace/output/text.hpp"
#include "trace/races/races.hpp"

namespace plenum::trace {
namespace {

std::string describe_side(const Summary& summary, const Race::Side& side, bool is_heir = false) {
  const RankInfo* rank = summary.find_rank(side.rank);
  std::string text = fmt::format("   rank {}", side.rank);
  if (side.thread && rank != nullptr && rank->threads > 1)
    text += fmt::format(", {}thread {}", is_heir ? "a later " : "", *side.thread);
  if (side.task != no_task) text += fmt::format(", task {}", side.task);
  const std::string_view deed = side.kind == "read"                 ? "a read view"
                                : side.kind == "write"              ? "a store through a view"
                                : side.kind == "store_through_read" ? "a store through a read view"
                                                                    : side.kind;
  return printable(fmt::format("{}: {}{}{}", text, deed, side.where.empty() ? "" : " at ", side.where)) + '\n';
}

/// A thread's number is used again once it has ended.
bool has_one_number(const Race& race) {
  return race.first.rank == race.second.rank && race.first.thread == race.second.thread &&
         race.first.task == race.second.task && race.second.kind != "store_through_read";
}

std::string advice_on_race(const Race& race) {
  if (race.second.kind == "store_through_read") return "Open the view with write() or update().";
  std::string advice =
      race.first.task != no_task && race.second.task != no_task
          ? "A run's tasks have no order. Give each its own elements, use accumulate(), or make two runs."
      : race.first.rank == race.second.rank
          ? "Order the two threads. If a std::atomic does so already, call release() before its store and acquire() "
            "after its load, so that the trace shows it."
          : "Put a barrier between them, guard both with a Mutex, or signal with a Variable. MPI's calls order them "
            "only between release() and acquire().";
  if (race.first.kind == "read" || race.second.kind == "read")
    advice += " A read view counts as reading its whole box, so open it on just what you read.";
  return advice;
}

void write_side(JsonWriter& json, std::string_view key, const Race::Side& side) {
  json.key(key).begin_object().field("rank", side.rank).field("kind", side.kind).field("where", side.where);
  side.thread ? json.field("thread", *side.thread) : json.key("thread").null();
  side.task != no_task ? json.field("task", side.task) : json.key("task").null();
  json.end_object();
}

}  // namespace

void print_races(const Summary& summary, const RaceCheck& check, const ViewRequest& request) {
  if (request.format == OutputFormat::json) {
    JsonWriter json(request.sink);
    json.begin_object().key("races").begin_array();
    for (const Race& race : check.races) {
      const ObjectInfo& array = summary.objects[race.object];
      json.new_line().begin_object().field("object", array.path).field("indices", format_indices(array, race.indices));
      write_side(json, "first", race.first);
      write_side(json, "second", race.second);
      json.field("count", race.count).field("advice", advice_on_race(race)).end_object();
    }
    json.end_array().new_line().field("accesses", check.accesses).field("complete", summary.complete());
    return json.list("notes", check.notes).end_object().finish();
  }
  std::size_t number = 0;
  for (const Race& race : check.races) {
    const ObjectInfo& array = summary.objects[race.object];
    request.sink(fmt::format(
        "{}. race on {}{}{}\n{}{}{}\n", ++number, printable(array.path), format_indices(array, race.indices),
        race.count > 1 ? fmt::format(" ({} cases in all)", format_count(race.count)) : "",
        describe_side(summary, race.first), describe_side(summary, race.second, has_one_number(race)),
        wrap("Advice: " + advice_on_race(race), "   ", 100)));
  }
  request.sink(fmt::format("{} in {} accesses\n",
                           number == 0   ? "no race"
                           : number == 1 ? "1 race"
                                         : fmt::format("{} races", number),
                           format_count(check.accesses)));
}

}  // namespace plenum::trace
