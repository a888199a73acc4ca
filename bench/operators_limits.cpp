// What the machine can do at best, on the threads that the entrants get.
#include <algorithm>
#include <chrono>
#include <cstring>

#include "operators.h"

namespace belay::bench::operators {
namespace {

#if defined(__AVX512F__)
constexpr size_t kLanes = 16;
#elif defined(__AVX__)
constexpr size_t kLanes = 8;
#else
constexpr size_t kLanes = 4;
#endif
using Vector [[gnu::vector_size(kLanes * sizeof(float))]] = float;

// Keeps the compiler from dropping the work.
void use(Vector value) { [[maybe_unused]] volatile Vector kept = value; }

// work(thread) runs on every thread at once.
template <typename Work>
double bestSeconds(const Work& work) {
    double best = 1e9;
    for (int round = 0; round < 7; ++round) {
        const auto start = std::chrono::steady_clock::now();
        acrossBatch(threads(), [&](int thread, int) { work(thread); });
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

double readBandwidth() {
    constexpr size_t kStreams = 4;
    const size_t streamFloats = (size_t{1} << 27) / threads() / kStreams / 1024 * 1024 + 272;
    const Floats data(streamFloats * kStreams * threads(), 1);
    const double seconds = bestSeconds([&](int thread) {
        const float* first = data.data() + thread * kStreams * streamFloats;
        Vector sums[kStreams] = {};
        for (size_t i = 0; i < streamFloats; i += kLanes) {
#pragma GCC unroll 4
            for (size_t stream = 0; stream < kStreams; ++stream) {
                Vector value;
                std::memcpy(&value, first + stream * streamFloats + i, sizeof(value));
                sums[stream] += value;
            }
        }
        use(sums[0] + sums[1] + sums[2] + sums[3]);
    });
    return static_cast<double>(data.size() * sizeof(float)) / seconds;
}

double multiplyAddRate() {
    constexpr int kChains = 12;
    constexpr int kSteps = 4'000'000;
    const double seconds = bestSeconds([](int thread) {
        const Vector factor = Vector{} + 1 / static_cast<float>(thread + 2);
        Vector chains[kChains];
#pragma GCC unroll 12
        for (int i = 0; i < kChains; ++i) chains[i] = Vector{} + static_cast<float>(i);
        for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
            for (Vector& chain : chains) chain = chain * factor + factor;
        }
#pragma GCC unroll 12
        for (const Vector& chain : chains) use(chain);
    });
    return 2.0 * kLanes * kChains * kSteps * threads() / seconds;
}

}  // namespace

Limits measureLimits() { return {readBandwidth(), multiplyAddRate()}; }

}  // namespace belay::bench::operators
