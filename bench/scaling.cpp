// How the virtual NPU's time and memory follow the size of the work, the number of launches and the number of threads.
#include <fmt/core.h>
#include <malloc.h>

#include <chrono>
#include <fstream>

#include "belay/narrow_float.h"
#include "kernels.h"
#include "machine_rows.h"
#include "numeric/thread_pool.h"

namespace belay::bench {
namespace {

constexpr size_t kTileOnEachCore = size_t{kVectorBlocks} * kStreamTile;
constexpr uint32_t kTimes = 2000;

// "VmRSS:" is what is resident now, and "VmHWM:" the most so far.
double residentMegabytes(std::string_view field) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != field) continue;
    double kibibytes = 0;
    require(static_cast<bool>(status >> kibibytes), "/proc/self/status lacks the resident size");
    return kibibytes * 1024 / 1e6;
}

// `measure` is told whether the checker is on.
void printBoth(std::string_view name, const std::function<std::string(bool)>& measure) {
    const std::string unchecked = measure(false);
    fmt::print("| {} | {} | {} |\n", name, unchecked, measure(true));
    std::fflush(stdout);
}

std::string ratioOf(const Contender& first, const Contender& second) {
    const std::vector<double> seconds = timeInterleaved({first, second});
    return fmt::format("{:.2f}x", seconds[0] / seconds[1]);
}

struct Streams {
    explicit Streams(size_t tiles)
        : length(kTileOnEachCore * tiles), x(randomValues(length)), y(randomValues(length)), z(randomValues(length)) {}

    Contender add(bool checked, uint64_t* heapBytes = nullptr) const {
        return onDevice(checked, [=, this] { launchStreamingAdd(x.data, y.data, z.data, length, 1, heapBytes); });
    }
    void verify() const {
        for (size_t i = 0; i < length; ++i) require(z.data[i] == x.data[i] + y.data[i], "a wrong sum");
    }

    size_t length;
    DeviceArray<float> x, y, z;
};

// First of all, since the peak is that of the process.
void smallProgram() {
    const Streams streams(1);
    printBoth("Peak resident memory of a small program", [&](bool checked) {
        streams.add(checked).run();
        streams.verify();
        return fmt::format("{:.0f} MB", residentMegabytes("VmHWM:"));
    });
}

void manyLaunches() {
    constexpr int kParts = 10;
    constexpr int kLaunchesInPart = 10000;
    const DeviceArray x(randomValues(kShortVector)), y(randomValues(kShortVector));
    printBoth("100,000 launches: time of the last tenth over the second, and growth between them", [&](bool checked) {
        const Contender launch = onDevice(checked, [&] { launchAdds(x.data, y.data, {1, kShortVector, 1}); });
        double seconds[kParts];
        double megabytes[kParts];
        for (int part = 0; part < kParts; ++part) {
            const auto start = std::chrono::steady_clock::now();
            for (int i = 0; i < kLaunchesInPart; ++i) launch.run();
            seconds[part] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
            megabytes[part] = residentMegabytes("VmRSS:");
        }
        return fmt::format("{:.2f}x, {:.2f} MB", seconds[kParts - 1] / seconds[1],
                           megabytes[kParts - 1] - megabytes[1]);
    });
}

// Both sizes are far beyond the host's caches.
void tenTimesTheSize() {
    const Streams small(128), large(1280);
    printBoth("Streaming add of 480 MiB arrays over 48 MiB: time", [&](bool checked) {
        std::string ratio = ratioOf(large.add(checked), small.add(checked));
        large.verify();
        return ratio;
    });
    // On one thread, so that the first block's heap is its own.
    const int threads = numeric::threadCount();
    numeric::setThreadCount(1);
    printBoth("The same: heap for one core", [&](bool checked) {
        const auto kibibytes = [&](const Streams& streams) {
            uint64_t during = 0;
            streams.add(checked, &during).run();
            const size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
            streams.add(checked, &during).run();
            return static_cast<int64_t>(during - before) / 1024;
        };
        return fmt::format("{} KiB over {} KiB", kibibytes(large), kibibytes(small));
    });
    numeric::setThreadCount(threads);
}

void tenTimesTheBlocks() {
    constexpr uint32_t kBlocks = 6000;
    const DeviceArray x(randomValues(size_t{10} * kBlocks * kShortVector)), y(randomValues(kShortVector));
    printBoth("60,000 blocks over 6,000: time", [&](bool checked) {
        const auto adds = [&](uint32_t blocks) {
            return onDevice(checked, [&, blocks] { launchAdds(x.data, y.data, {blocks, kShortVector, 1}); });
        };
        return ratioOf(adds(10 * kBlocks), adds(kBlocks));
    });
}

void addInPlainLoops() {
    numeric::parallelFor(kVectorBlocks, [](size_t) {
        std::vector<float> sum(kStreamTile), step(kStreamTile, 1);
        for (uint32_t i = 0; i < kTimes; ++i) addNatively(sum.data(), sum.data(), step.data(), kStreamTile);
        require(sum.back() == kTimes, "a wrong sum");
    });
}

// The plain loop shows what the host gives, which is less than two cores while they share one with other work.
void twoThreads(std::string_view kernel, const std::function<void()>& launch) {
    constexpr int kRounds = 21;
    const int threads = numeric::threadCount();
    const auto on = [](int count, const std::function<void()>& work) {
        return [=] {
            numeric::setThreadCount(count);
            work();
        };
    };
    printBoth(fmt::format("Speed on two threads over one: {}", kernel), [&](bool checked) {
        const std::vector<double> seconds = timeInterleaved({onDevice(checked, on(1, launch)),
                                                             onDevice(checked, on(2, launch)),
                                                             {"one", on(1, addInPlainLoops)},
                                                             {"two", on(2, addInPlainLoops)}},
                                                            kRounds);
        return fmt::format("{:.2f}x (a plain loop: {:.2f}x)", seconds[0] / seconds[1], seconds[2] / seconds[3]);
    });
    numeric::setThreadCount(threads);
}

void computeBoundKernels() {
    const std::vector<float> values = randomValues(size_t{kMatrixSide} * kMatrixSide);
    const DeviceArray a(std::vector<Half>(values.begin(), values.end()));
    const DeviceArray c(values), step(values);
    twoThreads("Mmad tiles", [&] { launchTiledMatmul(&a.data->bits, &a.data->bits, c.data); });
    twoThreads("vector arithmetic", [&] { launchAdds(c.data, step.data, {kVectorBlocks, kStreamTile, kTimes}); });
}

}  // namespace
}  // namespace belay::bench

int main() try {
    using namespace belay::bench;
    aclrtSetDevice(0);
    fmt::print("\n| Scaling | Checker off | Checker on |\n|---|---|---|\n");
    smallProgram();
    manyLaunches();
    tenTimesTheSize();
    tenTimesTheBlocks();
    computeBoundKernels();
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 1;
}
