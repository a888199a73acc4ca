#include "numeric/stream_copy.h"

#include <cstring>
#include <random>

#include "support/simd_sweep.h"

namespace belay::numeric {
namespace {

TEST(StreamCopy, MovesExactlyItsBytesAtAnyAlignment) {
    std::mt19937 random(1);
    std::vector<std::byte> source(1200);
    for (std::byte& byte : source) byte = static_cast<std::byte>(random() % 255 + 1);
    test::forEachSimdTarget([&] {
        for (int trial = 0; trial < 2000; ++trial) {
            const size_t from = random() % 100;
            const size_t to = random() % 100;
            const size_t bytes = random() % (trial % 2 == 0 ? 150 : 1100);
            const StreamPlan plan{.fetches = {nullptr, source.data()},
                                  .fetchCount = static_cast<uint8_t>(random() % 3),
                                  .linesPerFetch = static_cast<uint8_t>(1 + random() % 5),
                                  .pastCache = random() % 2 == 0};
            std::vector<std::byte> expected(source.size());
            std::vector<std::byte> actual(source.size());
            std::memcpy(&expected[to], &source[from], bytes);
            copyStreaming(&actual[to], &source[from], bytes, plan);
            ASSERT_EQ(actual, expected) << bytes << " bytes from " << from << " to " << to;
        }
    });
}

}  // namespace
}  // namespace belay::numeric
