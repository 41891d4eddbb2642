#include "tree.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <sstream>
#include <string_view>
#include <vector>

namespace plenum::uts {
namespace {

constexpr double most_children = 100;

struct Parameter {
  std::string_view name;
  double most;
  bool whole = true;
};
constexpr Parameter seed_parameter{"SEED", std::numeric_limits<std::uint32_t>::max()};

std::vector<double> parse(std::string text, const std::vector<Parameter>& parameters) {
  std::ranges::replace_if(
      text, [](char c) { return c == ',' || c == ';'; }, ' ');
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  if (words.size() != parameters.size()) {
    throw UsageError(fmt::format("expected {} numbers with commas between them and '.' for decimals, but found {}",
                                 parameters.size(), words.size()));
  }
  std::vector<double> values(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& [name, most, whole] = parameters[i];
    const char* end = words[i].data() + words[i].size();
    const auto parsed = std::from_chars(words[i].data(), end, values[i]);
    if (parsed.ec != std::errc() || parsed.ptr != end || !(values[i] >= 0 && values[i] <= most) ||
        (whole && values[i] != std::floor(values[i]))) {
      throw UsageError(
          fmt::format("{} must be a {}number from 0 to {:.0f}, not '{}'", name, whole ? "whole " : "", most, words[i]));
    }
  }
  return values;
}

}  // namespace

Tree Tree::geometric(const std::string& parameters) {
  const auto values = parse(parameters, {{"B", 1e6, false}, {"DEPTH", deepest - 1}, seed_parameter});
  Tree tree;
  tree.is_geometric_ = true;
  tree.log_ratio_ = std::log(1 - 1 / (1 + values[0]));
  tree.depth_limit_ = static_cast<std::uint32_t>(values[1]);
  tree.seed_ = static_cast<std::uint32_t>(values[2]);
  return tree;
}

Tree Tree::binomial(const std::string& parameters) {
  const auto values = parse(parameters, {{"B", 1e7}, {"Q", 1, false}, {"M", 1e4}, seed_parameter});
  // The benchmark's own largest trees are a little above 1.
  if (const double mean = values[1] * values[2]; mean > 1.01 && values[0] > 0) {
    throw UsageError(
        fmt::format("with Q * M = {:g} children a node, the tree grows without end: keep it below 1", mean));
  }
  Tree tree;
  tree.root_children_ = static_cast<std::uint32_t>(values[0]);
  tree.chance_ = values[1];
  tree.children_ = static_cast<std::uint32_t>(values[2]);
  tree.seed_ = static_cast<std::uint32_t>(values[3]);
  return tree;
}

Node Tree::child(const Node& parent, std::uint32_t index) const {
  const Digest& s = parent.state;
  return node(sha1(std::array{s[0], s[1], s[2], s[3], s[4], index}), parent.depth + 1);
}

Node Tree::node(const Digest& state, std::uint32_t depth) const {
  const double u = (state[4] & 0x7fffffff) / 0x1p31;
  std::uint32_t children = 0;
  if (!is_geometric_) {
    children = depth == 0 ? root_children_ : u < chance_ ? children_ : 0;
  } else if (depth < depth_limit_) {
    children = static_cast<std::uint32_t>(std::min(most_children, std::log(1 - u) / log_ratio_));
  }
  return {state, depth, children};
}

}  // namespace plenum::uts
