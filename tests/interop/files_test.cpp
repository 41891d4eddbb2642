#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hdf5.h>
#include <sys/resource.h>

#include <complex>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>

#include "dsm/files/chunks.hpp"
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
    dsm::files::for_each_tile({{rows.begin}, shape}, grain, budget, [&](const dsm::Bounds& box) {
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

TEST(ArrayFiles, ChunksAreRunsThatCoverAnArrayWithLittleWaste) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const dsm::Coordinates shape{1 + random() % 90, 1 + random() % 9, 1 + random() % 200, 1 + random() % 3};
    const std::size_t size = std::size_t{1} << random() % 15, elements = dsm::volume({.end = shape});
    const dsm::files::Chunks chunks(shape, size);
    EXPECT_LE(chunks.bytes_each(), 1U << 20);
    EXPECT_LE(chunks.count() * chunks.bytes_each(), elements * size + elements * size / 64);
    const std::size_t cut = random() % shape[0];
    std::size_t next = 0;
    for (const Range numbers : {chunks.beginning_in({0, cut}), chunks.beginning_in({cut, shape[0]})}) {
      for (std::size_t number = numbers.begin; number < numbers.end; ++number) {
        ASSERT_EQ(dsm::offset_in(shape, chunks.box_of(number).begin), next);
        next += dsm::volume(chunks.box_of(number));
      }
    }
    EXPECT_EQ(next, elements);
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

// Each file in data/ was written once, by the first release of its format, and must load for good.
TEST(ArrayFiles, EveryFormatVersionLoadsAndSavesAgain) {
  with_file([](const Group& world, const std::string& file) {
    for (const std::string& source :
         {source_file("tests/interop/data/version1.h5"), source_file("tests/interop/data/version2.h5"), file}) {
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
    if (world.leads()) std::filesystem::resize_file(file, 500);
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
    refuses(file, {{"old/b", large}}, "cannot be called 'old/b'");
    refuses(file, {{"", old}}, "cannot be called ''");
    refuses(file, {{"a", world.leads() ? old : large}}, "the same arguments");
    refuses(file + ".folder/state.h5", {}, "no directory");
    refuses(std::filesystem::path(file).parent_path(), {}, "not a regular file");
    {
      std::optional<dsm::files::Draft> rival;
      if (world.leads()) rival.emplace(dsm::files::Draft::Start{}, file);
      refuses(file, {{"a", old}}, "is saving it now");
    }
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{1 << 20, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    refuses(file, {{"a", large}}, "ulimit -f");
    const rlimit tighter{100, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tighter);
    refuses(file, {{"a", old}}, "ulimit -f");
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
      fs::permissions(file, secret);
      fs::create_symlink("state.h5", file + ".link");
    }
    const std::vector<Dataset> datasets{{"a", array_with(world, {1, 2})}};
    EXPECT_THAT([&] { save(world, file, datasets); },
                ThrowsMessage<UsageError>(AllOf(HasSubstr("not an HDF5 file"), HasSubstr("Existing::replace"))));
    EXPECT_EQ(read_file(file), "old");
    world.barrier();
    if (world.leads()) std::ofstream(file + ".part") << "left by a killed job";
    save(world, file + ".link", datasets, Existing::replace);
    EXPECT_THAT(saved_shape(world, file, "a"), ElementsAre(2));
    EXPECT_EQ(fs::status(file).permissions(), secret);
    EXPECT_FALSE(fs::exists(file + ".part"));
  });
}

TEST(ArrayFiles, ASaveKeepsWhatItDoesNotNameAndLeavesNoWaste) {
  with_file([](const Group& world, const std::string& file) {
    std::mt19937 random(4);
    std::map<std::string, std::vector<int>> model;
    for (int round = 0; round < 12; ++round) {
      const std::string name = std::array{"a", "group/b", "group/c"}[round % 3];
      model[name].assign(round == 7 ? 300'000 : random() % 30'000, round);
      save(world, file, {{name, array_with(world, model[name])}});
      std::size_t bytes = 0;
      for (const auto& entry : model) bytes += entry.second.size() * sizeof(int);
      EXPECT_LT(std::filesystem::file_size(file), bytes + 8192);
      if (round % 4 != 0) continue;
      for (const auto& [kept, values] : model) {
        const auto array = world.array<int>("loaded", values.size());
        load(world, file, {{kept, array}});
        EXPECT_TRUE(contents(array) == values) << kept << " in round " << round;
      }
    }
    const auto one = array_with(world, {1});
    EXPECT_THAT([&] { save(world, file, {{"group", one}}); }, ThrowsMessage<UsageError>(HasSubstr("called 'group'")));
    save(world, file, {{"group", one}}, Existing::replace);
    EXPECT_THAT([&] { saved_shape(world, file, "a"); }, ThrowsMessage<UsageError>(testing::EndsWith("has 'group'")));
  });
}

void flip(const std::string& file, std::size_t bit) {
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = stream.seekg(bit / 8).get();
  stream.seekp(bit / 8).put(static_cast<char>(byte ^ 1 << bit % 8));
}

/// Saves some objects, and loads them with one bit flipped at a time. Returns how many loads were refused.
int refused_flips(const Group& group, const std::string& file, std::size_t length, int flips) {
  std::mt19937 random(5);
  std::vector<int> values(length);
  for (int& value : values) value = static_cast<int>(random());
  const auto array = array_with(group, values);
  const auto step = group.variable<long>("step", 77);
  const auto title = group.variable<std::string>("title", "first");
  const std::vector<Dataset> all{{"step", step}, {"title", title}, {"ocean/numbers", array}};
  save(group, file, all);
  int refused = 0;
  for (int trial = 0; trial < flips; ++trial) {
    const std::size_t bit = random() % (8 * std::filesystem::file_size(file));
    if (group.leads()) {
      flip(file, bit);
      array.fill({0, length}, 0);
      step.store(0);
      title.store("");
    }
    bool loaded = true;
    try {
      load(group, file, all);
    } catch (const Error&) {
      loaded = false;
      ++refused;
    }
    EXPECT_TRUE(contents(array) == (loaded ? values : std::vector<int>(length))) << "bit " << bit;
    EXPECT_EQ(step.load(), loaded ? 77 : 0) << "bit " << bit;
    EXPECT_EQ(title.load(), loaded ? "first" : "") << "bit " << bit;
    if (group.leads()) flip(file, bit);
    group.barrier();
  }
  return refused;
}

TEST(ArrayFiles, AFlippedBitGivesTheRightValuesOrChangesNothing) {
  with_file([](const Group& world, const std::string& file) {
    EXPECT_EQ(refused_flips(world, file, 300'000, 4), 4);
    const Group alone = world.split(world.leads() ? "first" : "others");
    if (!world.leads()) return;
    EXPECT_GT(refused_flips(alone, file, 20, 500), 250);
  });
}

TEST(ArrayFiles, SingleValuesOfAnySizeLoadIntoArraysOfOneElement) {
  with_file([](const Group& world, const std::string& file) {
    using Large = std::array<char, 70'000>;
    Large value{};
    value.back() = 'z';
    const std::string text(3'000'001, 'y');
    save(world, file,
         {{"small", world.variable<short>("small", 7)},
          {"large", world.variable<Large>("large", value)},
          {"text", world.variable<std::string>("text", text)}});
    const auto one = world.array<long double, 2>("one", {1, 1});
    const auto large = world.variable<Large>("large again");
    const auto long_text = world.variable<std::string>("text again");
    load(world, file, {{"small", one}, {"large", large}, {"text", long_text}});
    EXPECT_EQ(one.get({0, 0}), 7);
    EXPECT_TRUE(large.load() == value);
    EXPECT_TRUE(long_text.load() == text);
    EXPECT_THAT(
        [&] {
          load(world, file, {{"small", array_with(world, {1, 2})}});
        },
        ThrowsMessage<UsageError>(HasSubstr("shapes differ")));
  });
}

/// Leaves the file open for writing.
hid_t write_pair(const std::string& path, hid_t type, const void* values) {
  const hsize_t two = 2;
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t space = H5Screate_simple(1, &two, nullptr);
  const hid_t dataset = H5Dcreate2(file, "pair", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  EXPECT_GE(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
  H5Dclose(dataset);
  H5Sclose(space);
  return file;
}

TEST(ArrayFiles, AFileThatIsOpenForWritingLoadsOnlyInItsWriter) {
  with_file([](const Group& world, const std::string& file) {
    const auto pair = world.array<int>("pair", 2);
    const std::array values{3, 4};
    for (const int writer : {0, 1}) {
      const hid_t open = world.rank() == writer ? write_pair(file, H5T_NATIVE_INT, values.data()) : H5I_INVALID_HID;
      if (open >= 0) H5Fflush(open, H5F_SCOPE_LOCAL);
      if (writer == 0) {
        load(world, file, {{"pair", pair}});
        EXPECT_THAT(contents(pair), ElementsAre(3, 4));
      } else {
        EXPECT_THAT([&] { save(world, file, {}); }, ThrowsMessage<ResourceError>(HasSubstr("open for writing")));
      }
      if (open >= 0) H5Fclose(open);
      world.barrier();
    }
  });
}

TEST(ArrayFiles, TheComplexTypeOfHdf5Version2Loads) {
#if H5_VERSION_GE(2, 0, 0)
  with_file([](const Group& world, const std::string& file) {
    const std::array<std::complex<float>, 2> values{{{1, -2}, {0.5, 3}}};
    if (world.leads()) H5Fclose(write_pair(file, H5T_COMPLEX_IEEE_F32LE, values.data()));
    const auto pair = world.array<std::complex<double>>("pair", 2);
    load(world, file, {{"pair", pair}});
    EXPECT_EQ(pair.get(1), std::complex<double>(0.5, 3));
  });
#else
  GTEST_SKIP() << "this HDF5 has no complex type";
#endif
}

}  // namespace
}  // namespace plenum::test
