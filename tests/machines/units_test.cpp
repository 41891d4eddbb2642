#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <plenum/error.hpp>
#include <random>

#include "base/mailbox.hpp"
#include "base/memory_file.hpp"
#include "base/process.hpp"
#include "dsm/memory/ceilings.hpp"
#include "dsm/memory/heap.hpp"
#include "dsm/simulation/plain_segment.hpp"
#include "support/scratch.hpp"

namespace plenum::test {
namespace {

using base::Mailbox;
using dsm::Heap;
using testing::ElementsAre;

/// The ceilings on a host with 1000 bytes and these files.
std::vector<std::uint64_t> ceilings_of(const std::map<std::string, std::string>& files) {
  const Scratch root;
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root.path() / path).parent_path());
    std::ofstream(root / path) << text;
  }
  std::vector<std::uint64_t> bytes;
  for (const dsm::Ceiling& ceiling : dsm::memory_ceilings(1000, root.path())) bytes.push_back(ceiling.bytes);
  return bytes;
}

TEST(Ceilings, AreFoundAboveTheOwnCgroupInVersion2) {
  EXPECT_THAT(ceilings_of({{"proc/self/cgroup", "0::/slurm/job:1/step/task\n"},
                           {"proc/self/mountinfo", "9 1 0:2 / /c\\040g rw shared:4 - cgroup2 cgroup2 rw\n"},
                           {"c g/slurm/job:1/memory.max", "600\n"},
                           {"c g/slurm/job:1/step/memory.max", "max\n"},
                           {"c g/slurm/job:1/step/memory.high", "500\n"},
                           {"c g/slurm/job:1/step/task/memory.max", "700\n"},
                           {"c g/slurm/job:2/memory.max", "100\n"}}),
              ElementsAre(500, 600, 1000));
}

TEST(Ceilings, AreFoundInVersion1BesideAnEmptyVersion2) {
  EXPECT_THAT(ceilings_of({{"proc/self/cgroup", "5:cpu:/other\n4:blkio,memory:/slurm/job/step\n0::/\n"},
                           {"proc/self/mountinfo",
                            "7 1 0:1 / /cg/cpu rw - cgroup cgroup rw,cpu\n"
                            "8 1 0:2 / /cg/memory rw - cgroup cgroup rw,blkio,memory\n"
                            "9 1 0:3 / /cg/unified rw - cgroup2 cgroup2 rw\n"},
                           {"cg/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                           {"cg/memory/other/memory.limit_in_bytes", "100\n"},
                           {"cg/memory/slurm/job/memory.limit_in_bytes", "400\n"}}),
              ElementsAre(400, 1000));
}

TEST(Ceilings, AreFoundInAContainerThatSeesOnlyItsOwnCgroup) {
  EXPECT_THAT(ceilings_of({{"proc/self/cgroup", "4:memory:/pod/box\n"},
                           {"proc/self/mountinfo", "8 1 0:2 /pod/box /cg rw - cgroup cgroup rw,memory\n"},
                           {"cg/memory.stat", "cache 7\nhierarchical_memory_limit 300\n"}}),
              ElementsAre(300, 1000));
  EXPECT_THAT(ceilings_of({}), ElementsAre(1000));
}

TEST(Ceilings, AreSharedByTheDomainsUnderThem) {
  const dsm::Ceiling host{0, 1200}, job{1, 600};
  EXPECT_EQ(dsm::share_of_memory({{0, {job, host}}, {0, {job, host}}, {1, {job, host}}}, 0), 300U);
  EXPECT_EQ(dsm::share_of_memory({{0, {{2, 100}, host}}, {0, {{3, 150}, host}}, {1, {host}}}, 0), 250U);
  EXPECT_EQ(dsm::share_of_memory({{0, {{2, 100}, host}}, {1, {host}}}, 1), 600U);
}

TEST(BoundedHeap, GivesZeroedPiecesThatNeverOverlapAndJoinsWhatIsFreed) {
  constexpr std::size_t page = 256, capacity = 256 * page;
  PlainSegment segment(page, capacity);
  Heap heap(segment, 0);
  struct Held {
    Heap::Piece piece;
    std::size_t size = 0;
    std::byte mark{};
    bool is_all(std::byte value) const {
      return std::count(piece.data(), piece.data() + size, value) == static_cast<long>(size);
    }
  };
  std::vector<Held> held(12);
  std::mt19937 random(1);
  for (int step = 0; step < 5000; ++step) {
    Held& one = held[random() % held.size()];
    ASSERT_TRUE(one.is_all(one.mark)) << step;
    const std::size_t size = 1 + random() % (step % 2 == 0 ? page / 2 : 8 * page);
    one = {Heap::Piece(heap, size), size, static_cast<std::byte>(1 + step % 255)};
    ASSERT_TRUE(one.is_all(std::byte{0})) << step;
    std::fill_n(one.piece.data(), size, one.mark);
  }
  held.clear();
  EXPECT_EQ(Heap::Piece(heap, capacity).offset(), 0U);
  EXPECT_THROW(Heap::Piece(heap, capacity + 1), ResourceError);
}

TEST(BoundedHeap, KeepsRetiredOffsetsOutOfUse) {
  PlainSegment segment(256, 4096);
  Heap heap(segment, 0);
  {
    const Heap::Piece small(heap, 8), large(heap, 512);
    heap.retire_offsets();
  }
  EXPECT_EQ(Heap::Piece(heap, 256).offset(), 768U);
  EXPECT_EQ(Heap::Piece(heap, 256).offset(), 768U);
}

TEST(Mailboxes, TakeAFileOnlyWithTheirKey) {
  const base::Descriptor file = base::create_memory_file("test", "a file");
  base::resize_memory_file(file, 123, "a file");
  const Mailbox mailbox;
  Mailbox::Address mistaken = mailbox.address();
  ++mistaken.key[1];
  ASSERT_TRUE(Mailbox::deliver(mistaken, file));
  EXPECT_FALSE(mailbox.collect());
  ASSERT_TRUE(Mailbox::deliver(mailbox.address(), file));
  EXPECT_EQ(lseek(mailbox.collect().get(), 0, SEEK_END), 123);
}

TEST(Mailboxes, OfAnotherUserGetNothing) {
  if (geteuid() != 0) GTEST_SKIP() << "needs a second user";
  const base::Descriptor file = base::create_memory_file("test", "a file");
  const Mailbox ours;
  if (seteuid(65534) != 0) GTEST_SKIP() << "needs a second user";
  const Mailbox theirs;
  const bool they_delivered = Mailbox::deliver(ours.address(), file);
  ASSERT_EQ(seteuid(0), 0);
  EXPECT_FALSE(they_delivered);
  EXPECT_FALSE(Mailbox::deliver(theirs.address(), file));
  EXPECT_FALSE(ours.collect());
}

TEST(Children, ThatCannotStartAreAnError) {
  EXPECT_THROW(base::start_process({"/no/such/program", {"program"}}), ResourceError);
}

TEST(Children, InheritNoFileButTheirSocket) {
  const base::Descriptor socket(open("/dev/null", O_RDONLY | O_CLOEXEC)), other(fcntl(socket.get(), F_DUPFD, 50));
  const std::string check = "test -e /proc/self/fd/3 && test ! -e /proc/self/fd/" + std::to_string(other.get());
  int status = -1;
  waitpid(base::start_process({"sh", {"sh", "-c", check}, {}, {{3, socket.get()}}, false}), &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace plenum::test
