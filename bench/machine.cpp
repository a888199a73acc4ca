// How fast the virtual NPU runs kernels, with the checker off and on, against native code that does the same work.
// Usage: bench_machine [PART OF A ROW'S NAME]
#include <cblas.h>
#include <fmt/core.h>

#include <cmath>
#include <complex>

#include "belay/narrow_float.h"
#include "cann_ops_solver.h"
#include "kernels.h"
#include "machine_rows.h"
#include "numeric/thread_pool.h"

namespace belay::bench {
namespace {

// Called through this, the compiler can neither inline nor specialise it.
void (*volatile opaqueAdd)(float*, const float*, const float*, size_t) = addNatively;

void tiledMatmul(const char* name) {
    constexpr int kSide = kMatrixSide;
    const std::vector<float> a = randomValues(size_t{kSide} * kSide);
    const std::vector<float> b = randomValues(a.size());
    std::vector<float> expected(a.size());
    const DeviceArray aHalf(std::vector<Half>(a.begin(), a.end())), bHalf(std::vector<Half>(b.begin(), b.end()));
    const DeviceArray c(expected);
    const Contender sgemm{fmt::format("OpenBLAS sgemm ({})", openblas_get_corename()), [&] {
                              cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1, a.data(),
                                          kSide, b.data(), kSide, 0, expected.data(), kSide);
                          }};
    printRow(
        name, [&] { launchTiledMatmul(&aHalf.data->bits, &bHalf.data->bits, c.data); }, &sgemm);
    require(std::equal(expected.begin(), expected.end(), c.data), "a wrong product");
}

template <bool masked>
void shortAdds(const char* name) {
    constexpr uint32_t kTimes = 100000;
    const DeviceArray x(std::vector<float>(kShortVector, 0)), y(randomValues(kShortVector));
    const auto launch = [&] { launchAdds(x.data, y.data, {1, kShortVector, kTimes, masked}); };
    onDevice(false, launch).run();
    for (size_t i = 0; i < kShortVector; ++i) require(x.data[i] == y.data[i] * kTimes, "a wrong sum");
    const Contender calls{"non-inlined call", [&] {
                              for (uint32_t i = 0; i < kTimes; ++i) opaqueAdd(x.data, x.data, y.data, kShortVector);
                          }};
    printRow(name, launch, &calls, kTimes);
}

void emptyLaunch(const char* name) { printRow(name, launchEmpty, nullptr); }

#ifdef BELAY_HAS_TUTORIAL
// The tutorial's own aclsolverCmatinvBatched is linked in, and launches its kernel.
template <int64_t n, int64_t batch>
void tutorialInverse(const char* name) {
    const std::vector<float> parts = randomValues(2 * batch * n * n);
    std::vector<std::complex<float>> a(batch * n * n), inverse(a.size());
    for (size_t i = 0; i < a.size(); ++i)
        a[i] = {parts[2 * i] + (i % (n * n) % (n + 1) == 0 ? 4.0F * n : 0), parts[2 * i + 1]};
    std::vector<int32_t> info(batch);
    printRow(
        name, [&] { aclsolverCmatinvBatched(nullptr, n, a.data(), n, inverse.data(), n, info.data(), batch); },
        nullptr);
    std::complex<float> corner = 0;
    for (int64_t k = 0; k < n; ++k) corner += a[k] * inverse[k * n];
    require(std::abs(corner - 1.0F) < 1e-4F, "a wrong inverse");
}
#endif

// On one thread, so that the first block's heap is its own.
void checkerMemory(const char* name) {
    constexpr size_t kLength = size_t{kVectorBlocks} * kStreamTile * 32;
    const DeviceArray x(randomValues(kLength)), y(randomValues(kLength)), z(randomValues(kLength));
    const int threads = numeric::threadCount();
    numeric::setThreadCount(1);
    const auto heapAfter = [&](bool checked, uint32_t passes) {
        uint64_t bytes = 0;
        onDevice(checked, [&] { launchStreamingAdd(x.data, y.data, z.data, kLength, passes, &bytes); }).run();
        return static_cast<int64_t>(bytes);
    };
    heapAfter(true, 1);
    const int64_t unchecked = heapAfter(false, 1);
    fmt::print("\n{}: {} KiB for one core of the streaming kernel after 10 passes, {} KiB after 100.\n", name,
               (heapAfter(true, 10) - unchecked) / 1024, (heapAfter(true, 100) - unchecked) / 1024);
    numeric::setThreadCount(threads);
}

constexpr Row kRows[] = {
    {"Streaming add, 8 KiB tiles, 48 MiB arrays", streaming},
    {"1024^3 fp16 product of 128^3 Mmad tiles", tiledMatmul},
    {"One 64-element Add", shortAdds<false>},
    {"One 64-element Add with a mask and strides", shortAdds<true>},
    {"Empty launch on 48 cores, synchronised", emptyLaunch},
#ifdef BELAY_HAS_TUTORIAL
    {"Tutorial CmatinvBatched, 3000 of order 8", tutorialInverse<8, 3000>},
    {"Tutorial CmatinvBatched, 333 of order 17", tutorialInverse<17, 333>},
    {"Tutorial CmatinvBatched, 192 of order 32", tutorialInverse<32, 192>},
#endif
    {"Checker memory", checkerMemory},
};

}  // namespace
}  // namespace belay::bench

int main(int argc, char** argv) { return belay::bench::printRows(belay::bench::kRows, argc < 2 ? "" : argv[1]); }
