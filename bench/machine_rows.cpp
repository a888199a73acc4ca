#include "machine_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <stdexcept>

#include "kernels.h"
#include "numeric/thread_pool.h"
#include "runtime/session.h"

namespace belay::bench {

void require(bool condition, const char* what) {
    if (!condition) throw std::runtime_error(what);
}

std::vector<float> randomValues(size_t count) {
    static std::mt19937 random(1);
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(static_cast<int>(random() % 33) - 16) / 8;
    return values;
}

Contender onDevice(bool checked, const std::function<void()>& launch, bool profiled) {
    return {checked    ? "checked"
            : profiled ? "profiled"
                       : "unchecked",
            [=] {
                runtime::session().settings.check = checked;
                runtime::session().settings.profile = {.folder = profiled ? "." : "", .launches = 0};
                launch();
                require(aclrtSynchronizeDevice() == ACL_SUCCESS, "a launch failed");
            }};
}

static std::string shown(double seconds) {
    if (seconds < 1e-6) return fmt::format("{:.1f} ns", seconds * 1e9);
    return seconds < 1e-3 ? fmt::format("{:.1f} us", seconds * 1e6) : fmt::format("{:.2f} ms", seconds * 1e3);
}

void printRow(const char* name, const std::function<void()>& launch, const std::vector<Contender>& peers,
              double jobsPerRun, int rounds) {
    std::vector<Contender> contenders = {onDevice(false, launch), onDevice(true, launch),
                                         onDevice(false, launch, true)};
    contenders.insert(contenders.end(), peers.begin(), peers.end());
    const std::vector<double> seconds = timeInterleaved(contenders, rounds);
    const size_t peer = std::min_element(seconds.begin() + 3, seconds.end()) - seconds.begin();
    const auto cell = [&](size_t i) {
        const std::string time = shown(seconds[i] / jobsPerRun);
        return peers.empty() ? time : fmt::format("{} ({:.2f}x)", time, seconds[i] / seconds[peer]);
    };
    fmt::print("| {} | {} | {} | {} | {:.2f}x | {:.2f}x |\n", name,
               peers.empty() ? "none" : fmt::format("{}, {}", contenders[peer].name, shown(seconds[peer] / jobsPerRun)),
               cell(0), cell(1), seconds[1] / seconds[0], seconds[2] / seconds[0]);
    std::fflush(stdout);
}

[[gnu::noinline]] void addNatively(float* z, const float* x, const float* y, size_t count) {
    for (size_t i = 0; i < count; ++i) z[i] = x[i] + y[i];
}

void streaming(const char* name) {
    constexpr size_t kLength = size_t{kVectorBlocks} * kStreamTile * 128;
    constexpr size_t kPart = kLength / kVectorBlocks;
    const DeviceArray x(randomValues(kLength)), y(randomValues(kLength)), z(randomValues(kLength));
    const auto launch = [&] { launchStreamingAdd(x.data, y.data, z.data, kLength); };
    onDevice(false, launch).run();
    for (size_t i = 0; i < kLength; ++i) require(z.data[i] == x.data[i] + y.data[i], "a wrong sum");
    const Contender loop{"threaded loop", [&] {
                             numeric::parallelFor(kVectorBlocks, [&](size_t i) {
                                 addNatively(z.data + i * kPart, x.data + i * kPart, y.data + i * kPart, kPart);
                             });
                         }};
    printRow(name, launch, {loop});
}

int printRows(std::span<const Row> rows, std::string_view part) try {
    aclrtSetDevice(0);
    shortenOpenMpSpin();
    fmt::print("Kernels for {} on {} threads. Ratios are time over the peer's.\n\n", runtime::currentSoc().arch->name,
               numeric::threadCount());
    fmt::print(
        "| Work | Peer | Checker off | Checker on | On over off | Profiled over off |\n|---|---|---|---|---|---|\n");
    for (const Row& row : rows) {
        if (std::string_view(row.name).find(part) != std::string_view::npos) row.print(row.name);
    }
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return 1;
}

}  // namespace belay::bench
