// Each call against a serial one, over random shapes, patches, types, layouts and numbers of ranks.

#include "algebra/model.hpp"
#include "support/ranks.hpp"

namespace plenum::test {
namespace {

namespace algebra = detail::algebra;

/// A trial's group, which may be all of the world.
struct Trial {
  /// Now and then it is large enough to be fetched in several pieces.
  void choose_shape(std::size_t count, std::size_t least = 0) {
    constexpr std::array<std::size_t, 4> small{300, 24, 9, 5}, large{120'000, 350, 50, 18};
    dimensions = count;
    for (std::size_t d = 0; d < count; ++d)
      extents[d] = least + (is_large ? large[count - 1] - dice.below(9) : dice.extent(small[count - 1]));
  }
  Piece make() { return make(dimensions, extents); }
  Piece make(std::size_t count, const Coordinates& shape) { return {dice, group, type, count, shape}; }
  /// Two patches, which are sometimes of one array.
  std::pair<Piece, Piece> make_two() {
    if (!dice.one_in(4)) return {make(), make()};
    Coordinates doubled = extents;
    const std::size_t d = dice.below(dimensions);
    doubled[d] *= 2;
    Piece lower = make(dimensions, doubled);
    const Piece upper = lower.split(d);
    return {lower, upper};
  }

  Dice dice;
  Group group;
  bool is_large;
  detail::Type type = dice.type();
  std::size_t dimensions = 1;
  Coordinates extents{1, 1, 1, 1};
};

/// PLENUM_TEST_TRIALS asks for more than the usual few.
void for_trials(std::uint64_t seed, const std::function<void(Trial&)>& body) {
  const char* wanted = std::getenv("PLENUM_TEST_TRIALS");
  const int trials = wanted != nullptr ? std::stoi(wanted) : 48;
  on_compute_ranks([&](Runtime& runtime) {
    const Group world = runtime.world();
    // The last ranks against the first, and the odd against the even.
    const std::array groups{world, world.split(world.rank() < 1 ? "one" : "rest"), world,
                            world.split(world.rank() % 2 == 0 ? "even" : "odd")};
    for (int number = 0; number < trials; ++number) {
      const Group& group = groups[number % groups.size()];
      SCOPED_TRACE(testing::Message() << "trial " << number << " on " << group.size() << " ranks");
      Trial trial{Dice{std::mt19937_64(seed + 100 * number + 100'000 * world.size())}, group, number % 23 == 10};
      body(trial);
      if (world.allreduce(testing::Test::HasFailure() ? 1 : 0) > 0) return;
    }
  });
}

TEST(AlgebraProperties, FillAndScale) {
  for_trials(1, [](Trial& t) {
    t.choose_shape(1 + t.dice.below(4));
    const auto [a, b] = t.make_two();
    const Value value = t.dice.value(t.type), alpha = t.dice.value(t.type);
    algebra::fill(a, as_type(t.type, value).data());
    algebra::scale(b, as_type(t.type, alpha).data());
    for_each_index(t.extents, [&, &a = a, &b = b](const Coordinates& at) {
      a[at] = value;
      b[at] *= alpha;
    });
    a.twin->expect_equal();
    b.twin->expect_equal();
  });
}

TEST(AlgebraProperties, Copy) {
  for_trials(2, [](Trial& t) {
    t.choose_shape(1 + t.dice.below(4));
    const auto [from, to] = t.make_two();
    algebra::copy(from, to);
    for_each_index(t.extents, [&from = from, &to = to](const Coordinates& at) { to[at] = from[at]; });
    from.twin->expect_equal();
    to.twin->expect_equal();
  });
}

TEST(AlgebraProperties, Add) {
  for_trials(3, [](Trial& t) {
    t.choose_shape(1 + t.dice.below(4));
    const auto [first, second] = t.make_two();
    const std::array pieces{first, second, t.make()};
    const Piece &a = pieces[t.dice.below(3)], &b = pieces[t.dice.below(3)], &c = pieces[t.dice.below(3)];
    const Value alpha = t.dice.value(t.type), beta = t.dice.value(t.type);
    algebra::add(as_type(t.type, alpha).data(), a, as_type(t.type, beta).data(), b, c);
    for_each_index(t.extents, [&](const Coordinates& at) { c[at] = alpha * a[at] + beta * b[at]; });
    for (const Piece& piece : pieces) piece.twin->expect_equal();
  });
}

TEST(AlgebraProperties, Dot) {
  for_trials(4, [](Trial& t) {
    t.choose_shape(1 + t.dice.below(4));
    const auto [first, second] = t.make_two();
    const Piece &a = first, &b = t.dice.one_in(4) ? first : second;
    dsm::AnyNumber result{1, 1};
    algebra::dot(a, b, result.data());
    Value sum;
    for_each_index(t.extents, [&](const Coordinates& at) { sum += std::conj(a[at]) * b[at]; });
    EXPECT_EQ(value_of(t.type, result.data()), value_of(t.type, as_type(t.type, sum).data()));
  });
}

TEST(AlgebraProperties, Transpose) {
  for_trials(5, [](Trial& t) {
    t.choose_shape(2);
    const Piece from = t.make(), to = t.make(2, {t.extents[1], t.extents[0], 1, 1});
    algebra::transpose(from, to);
    for_each_index(t.extents, [&](const Coordinates& at) { to(at[1], at[0]) = from[at]; });
    to.twin->expect_equal();
  });
}

TEST(AlgebraProperties, Symmetrize) {
  for_trials(6, [](Trial& t) {
    t.choose_shape(2);
    t.extents[0] = t.extents[1] *= t.is_large ? 1 : 1 + t.dice.below(3);
    const Piece a = t.make();
    algebra::symmetrize(a);
    for_each_index(t.extents,
                   [&](const Coordinates& at) { a(at[1], at[0]) = a[at] = (a[at] + a(at[1], at[0])) / 2.0; });
    a.twin->expect_equal();
  });
}

TEST(AlgebraProperties, Wrap) {
  for_trials(7, [](Trial& t) {
    const std::size_t count = 1 + t.dice.below(4), width = t.dice.below(count == 4 ? 2 : 4);
    t.choose_shape(count, 2 * width + 1);
    const Piece a = t.make();
    algebra::wrap(a, width);
    for_each_index(t.extents, [&](const Coordinates& at) {
      Coordinates source = at;
      for (std::size_t d = 0; d < count; ++d) {
        const std::size_t period = t.extents[d] - 2 * width;
        source[d] = width + (at[d] + width * period - width) % period;
      }
      a[at] = a[source];
    });
    a.twin->expect_equal();
  });
}

void check_product(Trial& t, std::size_t m, std::size_t n, std::size_t k) {
  t.type = t.dice.type(Scalar::f32);
  const bool turns_a = t.dice.one_in(2), turns_b = t.dice.one_in(2);
  const auto make = [&](std::size_t rows, std::size_t columns, bool turned) {
    if (turned) std::swap(rows, columns);
    return t.make(columns == 1 && t.dice.one_in(2) ? 1 : 2, {rows, columns, 1, 1});
  };
  const Piece a = make(m, k, turns_a), b = make(k, n, turns_b), c = make(m, n, false);
  const Value alpha = t.dice.value(t.type), beta = t.dice.one_in(3) ? 0 : t.dice.value(t.type);
  if (beta == 0.0) algebra::fill(c, as_type(t.type, std::nan("")).data());
  algebra::multiply(as_type(t.type, alpha).data(), a, turns_a, b, turns_b, as_type(t.type, beta).data(), c);
  for_each_index({m, n, 1, 1}, [&](const Coordinates& at) {
    Value sum;
    for (std::size_t l = 0; l < k; ++l)
      sum += (turns_a ? a(l, at[0]) : a(at[0], l)) * (turns_b ? b(at[1], l) : b(l, at[1]));
    c[at] = alpha * sum + beta * c[at];
  });
  c.twin->expect_equal();
}

TEST(AlgebraProperties, Multiply) {
  for_trials(8, [](Trial& t) {
    const auto extent = [&] { return t.is_large ? 130 + t.dice.below(60) : t.dice.extent(30); };
    const std::size_t m = extent(), n = t.dice.one_in(5) ? 1 : extent();
    check_product(t, m, n, extent());
  });
}

TEST(AlgebraProperties, MultiplyWithALongInnerDimension) {
  for_trials(9, [](Trial& t) {
    const std::size_t m = t.dice.extent(7), n = t.dice.extent(7);
    check_product(t, m, n, t.is_large ? 20'000 : 100 + t.dice.below(200));
  });
}

}  // namespace
}  // namespace plenum::test
