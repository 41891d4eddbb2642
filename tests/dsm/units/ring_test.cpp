#include "dsm/runtime/byte_ring.hpp"
#include "dsm/runtime/doorbell.hpp"
#include "dsm/simulation/random.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <thread>
#include <vector>

namespace plenum::dsm {
namespace {

// Neither side has a deadline, so one lost wake-up hangs the test.
TEST(ByteRing, CarriesEveryByteInOrderBetweenSleepingThreads) {
  constexpr std::size_t total = std::size_t{24} << 20;
  const auto byte_at = [](std::size_t position) { return static_cast<std::byte>(position * 7 + (position >> 11)); };
  const auto ring = std::make_unique<ByteRing>();
  Doorbell reader{}, writer{};

  const std::jthread producer([&] {
    test::Random random(1);
    for (std::size_t sent = 0; sent < total;) {
      const std::size_t wish = random.between(1, random.one_in(400) ? 3 * ByteRing::capacity : 100);
      std::vector<std::byte> message(std::min(wish, total - sent));
      for (std::byte& byte : message) byte = byte_at(sent++);
      for (Bytes rest = message; !rest.empty();) {
        rest = rest.subspan(ring->write(rest));
        reader.ring();
        if (!rest.empty()) writer.wait([&] { return ring->has_room(); }, Clock::time_point::max());
      }
    }
  });

  std::size_t received = 0, wrong = 0;
  for (Buffer buffer; received < total; buffer.clear()) {
    reader.wait([&] { return ring->has_data(); }, Clock::time_point::max());
    if (ring->read(buffer)) writer.ring();
    for (const std::byte byte : Bytes(buffer)) wrong += byte != byte_at(received++) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0U);
  EXPECT_EQ(received, total);
}

}  // namespace
}  // namespace plenum::dsm
