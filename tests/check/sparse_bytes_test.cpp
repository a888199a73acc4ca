#include "check/sparse_bytes.h"

#include <gtest/gtest.h>

#include <random>

namespace belay::test {
namespace {

using check::SparseBytes;
using machine::Span;

// Not on a page's edge, and over several chunks.
constexpr uint64_t kBase = 0x7F0000012340;
constexpr uint64_t kBytes = 1'300'000;

struct Twins {
    explicit Twins(std::mt19937& random) {
        for (int i = 0; i < 40; ++i) {
            const uint64_t run = 1 + random() % (i % 4 == 0 ? 20000 : 90);
            const uint64_t count = 1 + random() % 5;
            const uint64_t pitch = run + random() % 5000;
            const uint64_t first = random() % (kBytes - count * pitch);
            bool wasIn = false;
            for (uint64_t at = 0; at < count * pitch; ++at) {
                if (at % pitch < run) wasIn |= std::exchange(plain[first + at], 1) != 0;
            }
            const auto region =
                check::runAt(Space::Global, kBase + first, run).times(count, static_cast<int64_t>(pitch));
            EXPECT_EQ(sparse.add(region), wasIn);
        }
    }

    SparseBytes sparse;
    std::vector<char> plain = std::vector<char>(kBytes);
};

std::vector<char> spelledOut(const SparseBytes& bytes) {
    std::vector<char> plain(kBytes);
    bytes.forEachStretch([&](Span each) { std::fill_n(&plain[each.begin - kBase], each.end - each.begin, 1); });
    return plain;
}

TEST(SparseBytes, AgreesWithAByteForEachByte) {
    std::mt19937 random(5);
    for (int round = 0; round < 4; ++round) {
        Twins a(random);
        const Twins b(random);
        ASSERT_TRUE(spelledOut(a.sparse) == a.plain);
        uint64_t common = 0;
        for (uint64_t i = 0; i < kBytes; ++i) common += a.plain[i] & b.plain[i];
        EXPECT_EQ(a.sparse.overlapWith(b.sparse).bytes, common);

        const bool joins = round % 2 == 0;
        joins ? a.sparse.add(b.sparse) : a.sparse.remove(b.sparse);
        for (uint64_t i = 0; i < kBytes; ++i) a.plain[i] = b.plain[i] != 0 ? static_cast<char>(joins) : a.plain[i];
        EXPECT_TRUE(spelledOut(a.sparse) == a.plain);
    }
}

}  // namespace
}  // namespace belay::test
