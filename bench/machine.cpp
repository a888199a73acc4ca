// How fast the virtual NPU runs kernels, with the checker off and on, against native code that does the same work.
// Usage: bench_machine [PART OF A ROW'S NAME]
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>

#include "cann_ops_solver.h"
#include "kernels.h"
#include "machine_peers.h"
#include "machine_rows.h"
#include "numeric/thread_pool.h"

namespace belay::bench {
namespace {

// Called through this, the compiler can neither inline nor specialise it.
void (*volatile opaqueAdd)(float*, const float*, const float*, size_t) = addNatively;

template <typename T>
std::vector<T> as(const std::vector<float>& values) {
    return {values.begin(), values.end()};
}

void tiledMatmul(const char* name) {
    const SquareProduct product(false);
    const DeviceArray a(as<Half>(product.a)), b(as<Half>(product.b));
    const DeviceArray c(product.a);
    printRow(name, [&] { launchTiledMatmul(&a.data->bits, &b.data->bits, c.data); }, {sgemmPeer(product)});
    require(std::equal(product.c.begin(), product.c.end(), c.data), "a wrong product");
}

void int8Matmul(const char* name) {
    const SquareProduct product(true);
    const DeviceArray a(as<int8_t>(product.a)), b(as<int8_t>(product.transposedB()));
    const DeviceArray c(as<int32_t>(product.a));
    printRow(
        name, [&] { launchInt8Matmul(a.data, b.data, c.data); }, narrowProductPeers(product, true));
    require(std::ranges::equal(as<int32_t>(product.c), std::span(c.data, product.c.size())), "a wrong product");
}

template <bool isSoftmax>
void rowFunction(const char* name) {
    const std::vector<Half> rows = as<Half>(randomValues(size_t{kRowCount} * kRowLength));
    const DeviceArray x(rows), y(rows), gamma(as<Half>(randomValues(kRowLength)));
    const RowFunction function{x.data, isSoftmax ? nullptr : gamma.data};
    const auto launch = [&] {
        isSoftmax ? launchSoftmax(&x.data->bits, &y.data->bits)
                  : launchRmsNorm(&x.data->bits, &gamma.data->bits, &y.data->bits);
    };
    printRow(name, launch, rowPeers(function));
    function.verify(y.data);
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
    printRow(name, launch, {calls}, kTimes);
}

void emptyLaunch(const char* name) { printRow(name, launchEmpty, {}); }

#ifdef BELAY_HAS_TUTORIAL
// The tutorial's own aclsolverCmatinvBatched is linked in, and launches its kernel.
template <int64_t n, int64_t batch>
void tutorialInverse(const char* name) {
    const std::vector<float> parts = randomValues(2 * batch * n * n);
    std::vector<std::complex<float>> a(batch * n * n), inverse(a.size());
    for (size_t i = 0; i < a.size(); ++i)
        a[i] = {parts[2 * i] + (i % (n * n) % (n + 1) == 0 ? 4.0F * n : 0), parts[2 * i + 1]};
    std::vector<int32_t> info(batch);
    printRow(name, [&] { aclsolverCmatinvBatched(nullptr, n, a.data(), n, inverse.data(), n, info.data(), batch); },
             {});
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
    {"1024^3 int8 product of 128^3 Mmad tiles", int8Matmul},
    {"SoftMax of 4096 rows of 1024 halves", rowFunction<true>},
    {"RmsNorm of 4096 rows of 1024 halves", rowFunction<false>},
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
