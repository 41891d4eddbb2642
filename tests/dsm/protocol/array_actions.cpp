#include "dsm/protocol/array_actions.hpp"

#include <plenum/error.hpp>

#include <fmt/format.h>

#include <stdexcept>

namespace plenum::test {

Box<2> ArrayActions::some_box(Random& random) const {
  const auto range = [&](std::size_t extent) {
    const int length = 1 + random.below(random.one_in(4) ? extent : std::min<std::size_t>(extent, 2));
    const int begin = random.below(extent - length + 1);
    return Range(begin, begin + length);
  };
  const Range rows = range(grid_.shape()[0]);
  return {rows, range(grid_.shape()[1])};
}

PlainMemory::Offsets ArrayActions::offsets_of(Box<2> box) const {
  Offsets offsets;
  offsets.reserve(box[0].size() * box[1].size());
  for (std::size_t i = box[0].begin; i < box[0].end; ++i) {
    for (std::size_t j = box[1].begin; j < box[1].end; ++j) offsets.push_back(i * grid_.shape()[1] + j);
  }
  return offsets;
}

bool ArrayActions::claim(PlainMemory::Access access, const Offsets& offsets) {
  if (!model_.allows(access, offsets, clock_)) return false;
  model_.note(access, offsets, player_, clock_);
  return true;
}

void ArrayActions::expect(std::size_t offset, Value value, const char* call) {
  ++coverage_.reads;
  coverage_.foreign_reads += model_.is_foreign(offset, player_) ? 1 : 0;
  if (value == model_[offset]) return;
  throw std::logic_error(fmt::format("player {}: {} gave {} for element {}, but plain memory has {}", player_, call,
                                     value, offset, model_[offset]));
}

template <class V>
void ArrayActions::expect_view(const V& view, const Offsets& offsets) {
  for (const std::size_t offset : offsets) expect(offset, view(index_of(offset)[0], index_of(offset)[1]), "a view");
}

std::vector<PlainMemory::Value> ArrayActions::fresh_values(const Offsets& offsets, Random& random, bool add) {
  std::vector<Value> values;
  values.reserve(offsets.size());
  for (const std::size_t offset : offsets) {
    values.push_back(static_cast<Value>(random.next()));
    model_.set(offset, values.back() + (add ? model_[offset] : 0), player_);
  }
  return values;
}

template <class V>
void ArrayActions::use_view(const V& view, const Offsets& offsets, Random& random) {
  const int sparseness = random.between(1, 4);
  for (const std::size_t offset : offsets) {
    if (!random.one_in(sparseness) || !claim(PlainMemory::read, {offset})) continue;
    expect_view(view, {offset});
    if constexpr (std::is_same_v<V, View<Value, 2>>) {
      if (random.one_in(4) || !claim(PlainMemory::write, {offset})) continue;
      // Small values, so that a store often puts back an earlier one.
      model_.set(offset, view(index_of(offset)[0], index_of(offset)[1]) = random.below(3), player_);
    }
  }
}

/// Two views that cannot have the same memory may not overlap.
template <class F>
void ArrayActions::unless_refused(F open) {
  try {
    open();
  } catch (const UsageError& error) {
    if (std::string_view(error.what()).find("overlaps the open one") == std::string_view::npos) throw;
    ++coverage_.refused_views;
  }
}

void ArrayActions::get_box(Box<2> box, const Offsets& offsets, Random& random) {
  std::vector<Value> values(offsets.size());
  const std::size_t rows = box[0].size(), columns = box[1].size();
  const bool transposes = random.one_in(3);
  transposes ? grid_.get(box, Strided(values.data(), {1, rows})) : grid_.get(box, values);
  for (std::size_t i = 0; i < offsets.size(); ++i)
    expect(offsets[i], values[transposes ? i % columns * rows + i / columns : i], "get(box)");
}

void ArrayActions::write_box(Box<2> box, const Offsets& offsets, Random& random, bool add) {
  std::vector<Value> values = fresh_values(offsets, random, add);
  if (random.one_in(2)) return add ? grid_.accumulate(box, values) : grid_.put(box, values);
  const std::size_t columns = box[1].size(), step = random.between(1, 2), pitch = columns * step + random.below(3);
  std::vector<Value> spaced(box[0].size() * pitch);
  for (std::size_t i = 0; i < values.size(); ++i)
    spaced[i / columns * pitch + i % columns * step] = static_cast<Value>(add ? -values[i] : values[i]);
  const Strided<Value, 2> buffer(spaced.data(), {pitch, step});
  add ? grid_.add(box, static_cast<Value>(-1), buffer) : grid_.put(box, buffer);
}

void ArrayActions::read_halo(Random& random) {
  if (halos_.size() < 2) halos_.push_back(some_box(random));
  for (const Box<2>& box : halos_) {
    if (const Offsets offsets = offsets_of(box); claim(PlainMemory::read, offsets)) get_box(box, offsets, random);
  }
}

void ArrayActions::write_own(Random& random) {
  const Offsets offsets = offsets_of(grid_.local_box());
  if (!offsets.empty() && random.one_in(2) && claim(PlainMemory::write, offsets))
    return write_box(grid_.local_box(), offsets, random, false);
  unless_refused([&] { use_view(grid_.write(grid_.local_box()), offsets, random); });
}

void ArrayActions::put_own(Random& random) {
  Offsets offsets = offsets_of(grid_.local_box());
  if (offsets.empty()) return;
  offsets = {offsets[player_ % offsets.size()]};
  if (claim(PlainMemory::write, offsets)) grid_.put(index_of(offsets[0]), fresh_values(offsets, random, false)[0]);
}

bool ArrayActions::try_box(Random& random) {
  if (!halos_.empty() && random.one_in(6)) return read_halo(random), true;
  const Box<2> box = some_box(random);
  const Offsets offsets = offsets_of(box);
  const int choice = random.below(11);
  if (choice == 7 || choice == 8) {
    try {
      unless_refused([&] {
        const auto view = choice == 7 ? grid_.write(box) : grid_.update(box);
        use_view(view, offsets, random);
        if (random.one_in(4)) throw std::range_error("unwinding");
      });
    } catch (const std::range_error&) {
    }
    return true;
  }
  if (!claim(choice < 5 ? PlainMemory::read : choice < 9 ? PlainMemory::write : PlainMemory::accumulate, offsets))
    return false;
  if (choice < 2) {
    get_box(box, offsets, random);
  } else if (choice < 4) {
    for (const std::size_t offset : offsets) expect(offset, grid_.get(index_of(offset)), "get");
  } else if (choice == 4) {
    unless_refused([&] { expect_view(grid_.read(box), offsets); });
  } else if (choice == 5) {
    write_box(box, offsets, random, false);
  } else if (choice == 6) {
    const auto value = static_cast<Value>(random.next());
    for (const std::size_t offset : offsets) model_.set(offset, value, player_);
    grid_.fill(box, value);
  } else {
    write_box(box, offsets, random, true);
  }
  return true;
}

bool ArrayActions::try_scattered(Random& random) {
  Offsets offsets(random.between(1, 4));
  std::vector<Index<2>> indices;
  indices.reserve(offsets.size());
  for (std::size_t& offset : offsets) {
    offset = random.below(grid_.shape()[0] * grid_.shape()[1]);
    indices.push_back(index_of(offset));
  }
  const auto access = static_cast<PlainMemory::Access>(random.below(3));
  if (!claim(access, offsets)) return false;
  if (access == PlainMemory::read) {
    std::vector<Value> values(offsets.size());
    grid_.gather(indices, values);
    for (std::size_t i = 0; i < offsets.size(); ++i) expect(offsets[i], values[i], "gather");
    return true;
  }
  const bool add = access == PlainMemory::accumulate;
  const std::vector<Value> values = fresh_values(offsets, random, add);
  if (random.one_in(2)) {
    add ? grid_.scatter_accumulate(indices, values) : grid_.scatter(indices, values);
  } else {
    for (std::size_t i = 0; i < indices.size(); ++i) {
      add ? grid_.accumulate(indices[i], values[i]) : grid_.put(indices[i], values[i]);
    }
  }
  return true;
}

/// An atomic's result is known only if it is ordered with all others, so then it is claimed as a write.
bool ArrayActions::try_atomic(Random& random, bool in_task) {
  const Offsets offsets{static_cast<std::size_t>(random.below(grid_.shape()[0] * grid_.shape()[1]))};
  if (!claim(PlainMemory::accumulate, offsets)) return false;
  const Index<2> index = index_of(offsets[0]);
  if (random.one_in(2) || !claim(PlainMemory::write, offsets)) {
    grid_.fetch_add(index, fresh_values(offsets, random, true)[0]);
  } else if (random.one_in(2)) {
    expect(offsets[0], grid_.fetch_add(index, 7), "fetch_add");
    model_.set(offsets[0], model_[offsets[0]] + 7, player_);
  } else {
    Value seen = model_[offsets[0]] + random.below(2);
    bool exchanged = false;
    try {
      exchanged = grid_.compare_exchange(index, seen, 99);
    } catch (const UsageError&) {  // the task has accumulated into the element
      if (!in_task) throw;
      return false;
    }
    expect(offsets[0], seen, "compare_exchange");
    if (exchanged) model_.set(offsets[0], 99, player_);
  }
  return true;
}

void ArrayActions::act(Random& random, bool in_task) {
  constexpr int tries = 4;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const int choice = random.below(16);
    if (choice == 0) {
      grid_.prefetch(some_box(random));
    } else if (choice > 11 && !viewed_.empty()) {
      return writable_ ? use_view(*writable_, viewed_, random) : use_view(*readable_, viewed_, random);
    } else if (choice < 3 ? try_atomic(random, in_task) : choice < 7 ? try_scattered(random) : try_box(random)) {
      return;
    }
  }
}

void ArrayActions::read_all() {
  for (const std::size_t offset : offsets_of({{0, grid_.shape()[0]}, {0, grid_.shape()[1]}})) {
    if (claim(PlainMemory::read, {offset})) expect(offset, grid_.get(index_of(offset)), "get");
  }
}

void ArrayActions::open_view(Random& random) {
  close_view();
  const Box<2> box = random.one_in(4) ? Box<2>({0, grid_.shape()[0]}, {0, grid_.shape()[1]}) : some_box(random);
  unless_refused([&] {
    if (random.one_in(3)) {
      readable_.emplace(grid_.read(box));
    } else {
      writable_.emplace(random.one_in(2) ? grid_.write(box) : grid_.update(box));
    }
    viewed_ = offsets_of(box);
    writable_ ? use_view(*writable_, viewed_, random) : use_view(*readable_, viewed_, random);
  });
}

void ArrayActions::close_view() {
  readable_.reset();
  writable_.reset();
  viewed_.clear();
}

}  // namespace plenum::test
