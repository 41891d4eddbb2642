// The calls in which each element comes from one of each input.

#include "dsm/algebra/kernels.hpp"
#include "dsm/algebra/operation.hpp"
#include "dsm/algebra/sweep.hpp"

#include <fmt/format.h>

namespace plenum {
namespace dsm::algebra {
namespace {

using Kernel = detail::FunctionRef<void(const Coordinates& extents, const Destination&, const Sweep::Sources&)>;

/// Computes this member's part of the output from the same part of each input, which is null, apart, or the output.
void apply(const Operand& output, const std::array<const Operand*, 2>& inputs, Kernel kernel) {
  const auto is_output = [&](const Operand* input) { return input != nullptr && input->is(output); };
  Rooms rooms;
  const auto work = [&](const Bounds& piece, Sweep::Sources sources) {
    const Output out(output, piece, rooms, std::ranges::any_of(inputs, is_output));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_output(inputs[i])) sources[i] = as_source(out.values());
    }
    kernel(extents_of(piece), out.values(), sources);
    out.commit();
  };
  Sweep sweep(rooms, work, fetch_for(output));
  output.for_each_own(output.all(), [&](const Bounds& part) {
    const auto need = [&](const Operand* input) { return Sweep::Need{is_output(input) ? nullptr : input, part}; };
    sweep.add_aligned(output, part, {need(inputs[0]), need(inputs[1])});
  });
  sweep.finish();
}

/// Indices along one dimension, and the first of those that they repeat.
struct Layer {
  std::size_t begin, end, source;
};

/// The inside comes first. If it is thinner than the border, it repeats there.
std::vector<Layer> layers_of(std::size_t extent, std::size_t width) {
  const std::size_t inside = extent - 2 * width;
  std::vector<Layer> layers{{width, width + inside, width}};
  for (std::size_t done = 0; done < width; done += inside) {
    const std::size_t count = std::min(inside, width - done);
    layers.push_back({width - done - count, width - done, width + inside - count});
    layers.push_back({width + inside + done, width + inside + done + count, width});
  }
  return layers;
}

/// Each part of the border comes straight from the inside, so none waits for another.
void wrap_own(const Operand& a, std::size_t width) {
  std::array<std::vector<Layer>, 4> layers;
  Coordinates counts{};
  for (std::size_t d = 0; d < 4; ++d) {
    layers[d] = layers_of(a.extents[d], d < a.array.dimensions ? width : 0);
    counts[d] = layers[d].size();
  }
  Rooms rooms;
  const auto work = [&](const Bounds& piece, const Sweep::Sources& sources) {
    const Output out(a, piece, rooms, false);
    copy_box(a.type(), extents_of(piece), out.values(), sources[0]);
    out.commit();
  };
  Sweep sweep(rooms, work, Fetch::cached);
  for (std::size_t number = 1; number < volume({.end = counts}); ++number) {
    const Coordinates choice = index_in(counts, number);
    Bounds border;
    Coordinates source{};
    for (std::size_t d = 0; d < 4; ++d) {
      const Layer& layer = layers[d][choice[d]];
      std::tie(border.begin[d], border.end[d], source[d]) = std::tie(layer.begin, layer.end, layer.source);
    }
    a.for_each_own(border, [&](const Bounds& part) {
      sweep.add_aligned(a, part, {{{&a, translated(part, border.begin, source)}}});
    });
  }
  sweep.finish();
}

}  // namespace
}  // namespace dsm::algebra

void detail::algebra::fill(const Operand& given, const void* value) {
  const dsm::algebra::Operand a(given);
  const dsm::algebra::Operation operation("fill", a, {{&a}, {value}});
  operation.run([&] {
    a.for_each_own(a.all(),
                   [&](const Bounds& part) { a.array.put(a.in_array(part), value, 1, Action::fill, nullptr); });
  });
}

void detail::algebra::scale(const Operand& given, const void* alpha) {
  const dsm::algebra::Operand a(given);
  const dsm::algebra::Operation operation("scale", a, {{&a}, {alpha}});
  operation.need_numbers(a);
  operation.run([&] {
    dsm::algebra::apply(a, {&a}, [&](const Coordinates& extents, const dsm::Destination& values, const auto&) {
      dsm::algebra::scale_box(a.type(), extents, values, alpha);
    });
  });
}

void detail::algebra::copy(const Operand& given_from, const Operand& given_to) {
  const dsm::algebra::Operand from(given_from), to(given_to);
  const dsm::algebra::Operation operation("copy", to, {{&from, &to}});
  operation.need_same_shape(from, to);
  if (from.is(to)) return;
  operation.need_apart(from, to);
  operation.run([&] {
    dsm::algebra::apply(to, {&from}, [&](const Coordinates& extents, const dsm::Destination& out, const auto& sources) {
      dsm::copy_box(to.type(), extents, out, sources[0]);
    });
  });
}

void detail::algebra::add(const void* alpha, const Operand& given_a, const void* beta, const Operand& given_b,
                          const Operand& given_c) {
  const dsm::algebra::Operand a(given_a), b(given_b), c(given_c);
  const dsm::algebra::Operation operation("add", c, {{&a, &b, &c}, {alpha, beta}});
  operation.need_numbers(c);
  for (const auto* input : {&a, &b}) {
    operation.need_same_shape(*input, c);
    if (!input->is(c)) operation.need_apart(*input, c);
  }
  operation.run([&] {
    dsm::algebra::apply(c, {&a, &b}, [&](const Coordinates& extents, const dsm::Destination& out, const auto& sources) {
      dsm::algebra::add_boxes(c.type(), extents, out, alpha, sources[0], beta, sources[1]);
    });
  });
}

void detail::algebra::wrap(const Operand& given, std::size_t width) {
  const dsm::algebra::Operand a(given);
  const auto as_given = static_cast<std::int64_t>(width);
  const dsm::algebra::Operation operation("wrap", a, {{&a}, {}, fmt::format("width {}", as_given)});
  if (width == 0) return;
  if (as_given < 0) operation.refuse(fmt::format("the width {} for {} is negative", as_given, a.description()));
  for (std::size_t d = 0; d < a.array.dimensions; ++d) {
    if (a.extents[d] <= 2 * width)
      operation.refuse(fmt::format("{} has nothing inside a border of width {}; make each extent more than twice that",
                                   a.description(), width));
  }
  operation.run([&] { dsm::algebra::wrap_own(a, width); });
}

}  // namespace plenum
