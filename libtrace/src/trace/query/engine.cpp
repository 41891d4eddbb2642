#include "trace/query/engine.hpp"

#include <fmt/format.h>

#include <chrono>

#include "trace/query/connection.hpp"
#include "trace/query/exchange.hpp"
#include "trace/read/inventory.hpp"
#include "trace/read/locate.hpp"

namespace plenum::trace {

std::optional<Summary> ask_post(const std::string& run, std::int32_t post, const Query& query) {
  std::optional<Connection> connection = Connection::to_post(run, post);
  if (!connection) return std::nullopt;
  connection->send({.type = Message::Type::ask, .body = encode(query)});
  const auto deadline = std::chrono::steady_clock::now() + Exchange::patience + std::chrono::seconds(2);
  while (connection->open() && std::chrono::steady_clock::now() < deadline) {
    if (const std::optional<Message> reply = connection->receive()) {
      auto summary = decode<Summary>(reply->body);
      validate(summary);
      narrow(summary, query);
      note_ranks(summary);
      return summary;
    }
    connection->wait(std::chrono::milliseconds(100));
  }
  return std::nullopt;
}

std::optional<Summary> ask_running_job(const std::vector<std::filesystem::path>& paths, const Query& query) {
  LocatedRun run;
  try {
    run = locate_run(paths);
  } catch (const UsageError&) {
    return std::nullopt;  // not laid out as a job writes it
  }
  for (const auto& manager : run.managers) {
    if (Connection::to_post(run.name, manager.first)) return ask_post(run.name, manager.first, query);
  }
  return std::nullopt;
}

Summary read_part(const std::vector<std::filesystem::path>& manager_folders, const Query& query) {
  Summary part = take_inventory(manager_folders).summary;
  // Whether a run is complete depends on all of its ranks, so they stay until the parts are merged.
  std::vector<RankInfo> ranks = part.ranks;
  narrow(part, query);
  part.ranks = std::move(ranks);
  return part;
}

Summary merge_parts(const std::vector<Summary>& parts, const Query& query) {
  SummaryMerger merger;
  std::string run;
  for (const Summary& part : parts) {
    if (run.empty()) run = part.run.name;
    if (!part.run.name.empty() && part.run.name != run) {
      throw UsageError(
          fmt::format("the nodes hold different runs, {} and {}: name one run's folder", run, part.run.name));
    }
    merger.add(part);
  }
  Summary merged = merger.take();
  conclude(merged);
  narrow(merged, query);
  return merged;
}

Summary answer(const std::vector<std::filesystem::path>& paths, const Query& query) {
  if (std::optional<Summary> live = ask_running_job(paths, query)) return std::move(*live);
  Summary summary = take_inventory(locate_managers(paths)).summary;
  conclude(summary);
  narrow(summary, query);
  return summary;
}

}  // namespace plenum::trace
