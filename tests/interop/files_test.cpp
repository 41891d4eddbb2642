#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <complex>
#include <filesystem>
#include <fstream>
#include <random>

#include "dsm/files/draft.hpp"
#include "dsm/files/tiles.hpp"
#include "support/job.hpp"
#include "support/ranks.hpp"

namespace plenum::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Calls body(world, path of a file in a new folder).
void with_file(const std::function<void(const Group&, const std::string&)>& body) {
  on_compute_ranks([&](Runtime& runtime) {
    const Scratch scratch;
    body(runtime.world(), runtime.world().broadcast(scratch / "state.h5"));
    runtime.world().barrier();
  });
}

std::vector<int> contents(const Array<int>& array) {
  std::vector<int> values(array.shape());
  array.get({0, values.size()}, values);
  return values;
}

Array<int> array_with(const Group& group, const std::vector<int>& values) {
  auto array = group.array<int>("numbers", values.size());
  if (group.leads()) array.put({0, values.size()}, values);
  return array;
}

TEST(ArrayFiles, TilesCoverEachElementAndEachChunkOnce) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    dsm::Coordinates shape{}, grain{};
    for (int d = 0; d < 4; ++d) {
      shape[d] = 1 + random() % 6;
      grain[d] = trial % 2 == 0 ? 1 : 1 + random() % 7;
    }
    const Range rows(random() % shape[0], shape[0]);
    const std::size_t budget = random() % 200, row = shape[1] * shape[2] * shape[3];
    std::vector<int> visits(shape[0] * row);
    dsm::files::for_each_tile(shape, rows, grain, budget, [&](const dsm::Bounds& box) {
      EXPECT_LE(dsm::volume(box), std::max<std::size_t>(budget, dsm::volume({.end = grain})));
      for (int d = 0; d < 4; ++d) EXPECT_TRUE(box.end[d] == shape[d] || box.end[d] % grain[d] == 0);
      dsm::for_each_run(shape, box, [&](std::size_t offset, std::size_t count) {
        EXPECT_TRUE(trial % 2 != 0 || count == dsm::volume(box));
        for (std::size_t i = 0; i < count; ++i) ++visits[offset + i];
      });
    });
    for (std::size_t i = 0; i < visits.size(); ++i) ASSERT_EQ(visits[i], i >= rows.begin * row ? 1 : 0);
  }
}

TEST(ArrayFiles, LoadIntoAnyGroupAndLayout) {
  with_file([](const Group& world, const std::string& file) {
    std::mt19937 random(2);
    const Group half = world.split(world.rank() % 2 == 0 ? "even" : "odd");
    for (int trial = 0; trial < 6; ++trial) {
      const Point<3> shape(trial == 0 ? 2 : random() % 9, trial == 0 ? 1100 : 1 + random() % 9, trial == 0 ? 1000 : 7);
      const auto layout = [&] { return Layout<3>{{random() % 3, 0, 0}, static_cast<Home>(random() % 3)}; };
      const Box<3> all{{0, shape[0]}, {0, shape[1]}, {0, shape[2]}};
      std::vector<int> values(shape[0] * shape[1] * shape[2]), loaded(values.size());
      for (int& value : values) value = static_cast<int>(random());
      const auto from = world.array<int, 3>("from", shape, trial == 0 ? Layout<3>{} : layout());
      if (world.rank() == world.size() - 1) from.put(all, values);
      save(world, file, {{"a/b/cube", from}});

      EXPECT_THAT(saved_shape(world, file, "/a/b/cube"), ElementsAre(shape[0], shape[1], shape[2]));
      const auto to = half.array<int, 3>("to", shape, trial == 0 ? Layout<3>{} : layout());
      load(half, file, {{"a/b/cube", to}});
      to.get(all, loaded);
      EXPECT_TRUE(loaded == values) << trial;
    }
  });
}

// data/version1.h5 was written once, by the first release, and must load for good.
TEST(ArrayFiles, FormatVersion1LoadsAndSavesAgain) {
  with_file([](const Group& world, const std::string& file) {
    for (const std::string& source : {source_file("tests/interop/data/version1.h5"), file}) {
      const auto grid = world.array<double, 2>("grid", {2, 3});
      const auto pairs = world.array<std::array<short, 2>>("pairs", 2);
      const auto wave = world.variable<std::complex<float>>("wave");
      const auto done = world.variable<bool>("done");
      const auto title = world.variable<std::string>("title");
      const std::vector<Dataset> all{
          {"ocean/grid", grid}, {"pairs", pairs}, {"wave", wave}, {"done", done}, {"title", title}};
      load(world, source, all);
      EXPECT_EQ(grid.get({1, 0}), 3.5);
      EXPECT_THAT(pairs.get(1), ElementsAre(3, -4));
      EXPECT_EQ(wave.load(), std::complex<float>(1, -2));
      EXPECT_TRUE(done.load());
      EXPECT_EQ(title.load(), "first");
      save(world, file, all);
    }
  });
}

TEST(ArrayFiles, ARefusedLoadChangesNothing) {
  with_file([](const Group& world, const std::string& file) {
    const auto reals = world.array<double>("reals", 4);
    if (world.leads()) reals.put(3, 0.5);
    save(world, file,
         {{"good", array_with(world, {1, 2, 3, 4})},
          {"short", array_with(world, {1})},
          {"reals", reals},
          {"text", world.variable<std::string>("text", "four")}});
    const auto first = array_with(world, {9, 9, 9, 9}), second = array_with(world, {8, 8, 8, 8});
    const auto refuses = [&](const std::string& path, const std::string& name, const char* a, const char* b) {
      EXPECT_THAT(
          [&] {
            load(world, path, {{"good", first}, {name, second}});
          },
          ThrowsMessage<UsageError>(AllOf(HasSubstr(path), HasSubstr(a), HasSubstr(b))));
    };
    refuses(file, "missing", "no dataset 'missing'", "'good', 'reals', 'short'");
    refuses(file, "short", "(int32, shape [1])", "array 'numbers' (int32, shape [4])");
    refuses(file, "reals", "(double, shape [4])", "the value 0.5 at [3]");
    refuses(file, "text", "serialised", "types differ");
    refuses(file + ".absent", "good", "cannot load", "No such file");
    refuses(source_file("CMakeLists.txt"), "good", "cannot load", "not an HDF5 file");
    refuses(source_file("tests"), "good", "cannot load", "not a regular file");
    if (world.leads()) std::filesystem::resize_file(file, 2000);
    EXPECT_THAT([&] { load(world, file, {{"good", first}}); }, ThrowsMessage<ResourceError>(HasSubstr("truncated")));
    EXPECT_THAT(contents(first), testing::Each(9));
    EXPECT_THAT(contents(second), testing::Each(8));
  });
}

TEST(ArrayFiles, AFailedSaveLeavesTheOldFile) {
  with_file([](const Group& world, const std::string& file) {
    const auto old = array_with(world, {1, 2});
    const auto large = world.array<int>("large", 1 << 20);
    save(world, file, {{"old", old}});
    const std::string bytes = read_file(file);
    const auto refuses = [&](const std::string& path, const std::vector<Dataset>& datasets, const char* words) {
      EXPECT_THAT([&] { save(world, path, datasets); }, ThrowsMessage<Error>(HasSubstr(words)));
    };
    refuses(file, {{"a", old}, {"a", large}}, "cannot be called 'a'");
    refuses(file, {{"a", old}, {"a/b", large}}, "cannot be called 'a/b'");
    refuses(file, {{"", old}}, "cannot be called ''");
    refuses(file, {{"a", world.leads() ? old : large}}, "the same arguments");
    refuses(file + ".folder/state.h5", {}, "no directory");
    refuses(std::filesystem::path(file).parent_path(), {}, "not a regular file");
    {
      std::optional<dsm::files::Draft> rival;
      if (world.leads()) rival.emplace(file, 1);
      refuses(file, {{"a", old}}, "is saving it now");
    }
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{1 << 20, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    refuses(file, {{"a", large}}, "ulimit -f");
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(read_file(file), bytes);
    EXPECT_FALSE(std::filesystem::exists(file + ".part"));
  });
}

TEST(ArrayFiles, ASaveKeepsLinksAndPermissionsAndClearsLitter) {
  namespace fs = std::filesystem;
  with_file([](const Group& world, const std::string& file) {
    constexpr auto secret = fs::perms::owner_read | fs::perms::owner_write;
    if (world.leads()) {
      std::ofstream(file) << "old";
      std::ofstream(file + ".part") << "left by a killed job";
      fs::permissions(file, secret);
      fs::create_symlink("state.h5", file + ".link");
    }
    save(world, file + ".link", {{"a", array_with(world, {1, 2})}});
    EXPECT_THAT(saved_shape(world, file, "a"), ElementsAre(2));
    EXPECT_EQ(fs::status(file).permissions(), secret);
    EXPECT_FALSE(fs::exists(file + ".part"));
  });
}

}  // namespace
}  // namespace plenum::test
