// Jobs for each kind of run, and for what a late worker keeps of arrays.

#include "kinds_job.hpp"

#include <plenum/sched/late_workers.hpp>

#include <random>

namespace plenum::test {
namespace {

const bool spell_registered = register_job<int>(
    "spell",
    [](const JobContext& context, int) {
      return [tally = context.open_array<std::int64_t>("tally")](std::size_t i) {
        tally.accumulate(0, std::exchange(Bracket::calls, 0));
        return std::to_string(i);
      };
    },
    Bracket());

/// A binary tree of strings, whose nodes are counted by who has met them.
const bool tree_registered =
    register_exploration<std::size_t, std::string>("tree", [](const JobContext& context, auto depth) {
      const std::size_t place = context.worker().starts_with("rank") ? 1 : 2;
      return
          [=, tally = context.open_array<std::int64_t>("tally")](const std::string& path, Frontier<std::string>& next) {
            tally.accumulate(place, 1);
            if (path.size() == depth) return;
            next.push(path + 'l');
            next.push(path + 'r');
          };
    });

/// Returns how many values were wrong.
int reread(const Array<double, 2>& array, int round, std::mt19937_64 random) {
  const std::size_t top = random() % side, left = random() % side;
  const std::size_t height = 1 + random() % (side - top), width = 1 + random() % (side - left);
  const Box<2> box{{top, top + height}, {left, left + width}};
  std::vector<double> values(height * width);
  array.get(box, values);
  const auto view = array.read(box);
  int wrong = 0;
  std::vector<Index<2>> places;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t row = top + i / width, column = left + i % width;
    wrong += values[i] != cell(round, row, column) || view(row, column) != values[i] ? 1 : 0;
    if (i < 20) places.push_back({random() % side, random() % side});
  }
  values.resize(places.size());
  array.gather(places, values);
  for (std::size_t i = 0; i < places.size(); ++i)
    wrong += values[i] != cell(round, places[i][0], places[i][1]) || array.get(places[i]) != values[i] ? 1 : 0;
  return wrong;
}

const bool reread_registered = register_job<int>("reread", [](const JobContext& context, int round) {
  // They outlast the run, and what was read through them must not.
  static const std::array arrays{context.open_array<double, 2>("rows"), context.open_array<double, 2>("blocks"),
                                 context.open_array<double, 2>("tiles")};
  return [round](std::size_t i) { return reread(arrays[i % 3], round, std::mt19937_64(i)); };
});

/// Reads tally[3] before a member changes it, after that with no acquire, and after an acquire. Then it reads an
/// element before and after an atomic of its own.
const bool keep_registered = register_job<int>("keep", [](const JobContext& context, int) {
  return [tally = context.open_array<std::int64_t>("tally"), steps = context.open_array<std::int64_t>("steps"),
          flag = context.open_variable<int>("arrived")](std::size_t) {
    std::vector<std::int64_t> seen{tally.get(3)};
    for (steps.fetch_add(0, 1); steps.fetch_add(0, 0) < 2;) continue;
    seen.push_back(tally.get(3));
    flag.wait(0);
    seen.push_back(tally.get(3));
    tally.fetch_add(3, 1);
    seen.push_back(tally.get(3));
    return seen;
  };
});

}  // namespace

}  // namespace plenum::test
