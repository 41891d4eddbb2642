// plenum-uts: Unbalanced Tree Search, on Pool::explore.

#include "common/command_line.hpp"
#include "common/json.hpp"
#include "common/verdict.hpp"
#include "tree.hpp"

#include <plenum/sched.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace plenum::uts {
namespace {

struct Census {
  std::uint64_t nodes = 0, leaves = 0, depth = 0;

  void add(const Node& node) {
    ++nodes;
    leaves += node.children == 0 ? 1 : 0;
    depth = std::max<std::uint64_t>(depth, node.depth);
  }
  friend bool operator==(const Census&, const Census&) = default;
};

/// A task counts about this many nodes below its own, and leaves the rest to other tasks.
constexpr std::uint64_t nodes_per_task = 2000;

Census search(const Group& world, Pool& pool, const Tree& tree) {
  const auto totals = world.array<std::uint64_t>("uts.totals", 3);
  const auto endless = world.variable<bool>("uts.endless");
  pool.explore({tree.root()}, [&](const Node& top, Frontier<Node>& frontier) {
    if (top.depth > Tree::deepest) endless.store(true);
    if (endless.load()) return;
    Census found;
    if (top.depth == 0) found.add(top);
    std::vector<Node> open{top};
    while (!open.empty() && found.nodes < nodes_per_task) {
      const Node parent = open.back();
      open.pop_back();
      for (std::uint32_t i = 0; i < parent.children; ++i) {
        const Node node = tree.child(parent, i);
        found.add(node);
        if (node.children > 0) open.push_back(node);
      }
    }
    for (const Node& node : open) frontier.push(node);
    totals.accumulate(0, found.nodes);
    totals.accumulate(1, found.leaves);
    totals.accumulate(2, found.depth, Op::max);
  });
  if (endless.load()) throw UsageError(fmt::format("the tree is over {} deep: lower Q or M", Tree::deepest));
  return {totals.get(0), totals.get(1), totals.get(2)};
}

struct Problem {
  Tree tree;
  std::optional<Census> known{};
  std::string pool_options{};
};

Problem named(const std::string& name) {
  if (name == "T1") return {Tree::geometric("4,10,19"), Census{4130071, 3305118, 10}};
  return {Tree::binomial("2000,0.124875,8,42"), Census{4112897, 3599034, 1572}};
}

void solve(Runtime& runtime, const Problem& problem, bool json) {
  const Group world = runtime.world();
  Pool pool(world, "duplicates=true, resumable=true, " + problem.pool_options);  // its tasks are pure
  const app::Stopwatch watch;
  const Census census = search(world, pool, problem.tree);
  const double seconds = watch.seconds();
  if (!world.survivors().leads()) return;

  const bool verified = census == problem.known;
  if (json) {
    app::Json::object({{"nodes", census.nodes},
                       {"depth", census.depth},
                       {"leaves", census.leaves},
                       {"verified", problem.known ? app::Json(verified) : app::Json()},
                       {"seconds", seconds},
                       {"tasks", pool.stats().tasks}})
        .print();
  } else {
    fmt::print("{} nodes, {} leaves, depth {}, in {:.3f} s ({:.1f} M nodes/s){}\n", census.nodes, census.leaves,
               census.depth, seconds, static_cast<double>(census.nodes) / seconds / 1e6, verified ? ": verified" : "");
  }
  if (problem.known && !verified) throw Error("the counts differ from the benchmark's published ones");
}

}  // namespace
}  // namespace plenum::uts

int main(int argc, char** argv) {
  using namespace plenum;
  using uts::Tree;
  std::string name = "T1", pool_options;
  std::optional<Tree> custom;
  app::CommandLine line("plenum-uts", "Counts the nodes of an Unbalanced Tree Search tree with a pool.");
  auto tree = line.choice("--tree", name, {"T1", "T3"}, "One of the benchmark's trees");
  auto geometric = line.parsed(
      "--geometric", [&](const std::string& text) { custom = Tree::geometric(text); },
      "A tree whose nodes have B children on average, down to DEPTH");
  auto binomial = line.parsed(
      "--binomial", [&](const std::string& text) { custom = Tree::binomial(text); },
      "A tree whose root has B children, and other nodes M with probability Q");
  geometric.value_name("B,DEPTH,SEED").excludes(tree);
  binomial.value_name("B,Q,M,SEED").excludes(tree).excludes(geometric);
  line.text("--pool", pool_options, "The pool's options, such as policy=guided").value_name("OPTIONS");
  return line.run(argc, argv, [&] {
    uts::Problem problem = custom ? uts::Problem{*custom} : uts::named(name);
    problem.pool_options = pool_options;
    return run(argc, argv, [&](Runtime& runtime) { uts::solve(runtime, problem, line.json()); });
  });
}
