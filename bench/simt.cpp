// The rows of SIMT kernels, each over 16 M floats.
#include "simt.h"

#include <algorithm>

#include "machine_rows.h"
#include "numeric/thread_pool.h"
#include "simt_kernels.h"

namespace belay::bench {
namespace {

// A checked launch takes about a second.
constexpr int kRounds = 3;
constexpr uint32_t kSide = 4096;
constexpr uint32_t kCount = kSide * kSide;

void simtAddIn(const char* name, uint32_t blocks) {
    constexpr size_t kParts = 64;
    constexpr size_t kPart = kCount / kParts;
    const DeviceArray x(randomValues(kCount)), y(randomValues(kCount)), z(randomValues(kCount));
    const auto launch = [&] { launchSimtAdd(z.data, x.data, y.data, kCount, blocks); };
    onDevice(false, launch).run();
    for (size_t i = 0; i < kCount; ++i) require(z.data[i] == x.data[i] + y.data[i], "a wrong sum");
    const auto addPart = [&](size_t i) {
        addNatively(z.data + i * kPart, x.data + i * kPart, y.data + i * kPart, kPart);
    };
    printRow(name, launch, {{"threaded loop", [&] { numeric::parallelFor(kParts, addPart); }}}, 1, kRounds);
}

}  // namespace

void simtAdd(const char* name) { simtAddIn(name, 0); }
void simtStridingAdd(const char* name) { simtAddIn(name, 64); }

void simtTranspose(const char* name) {
    constexpr size_t kTile = 32;
    const DeviceArray in(randomValues(kCount)), out(randomValues(kCount));
    const auto launch = [&] { launchSimtTranspose(out.data, in.data, kSide); };
    onDevice(false, launch).run();
    for (size_t i = 0; i < kCount; ++i)
        require(out.data[i] == in.data[i % kSide * kSide + i / kSide], "a wrong element");
    // Through a tile, as the kernel goes, since the rows of the matrix would evict each other from the cache.
    const auto transposeBand = [&](size_t band) {
        float tile[kTile][kTile];
        for (size_t left = 0; left < kSide; left += kTile) {
            for (size_t y = 0; y < kTile; ++y) std::copy_n(in.data + (band * kTile + y) * kSide + left, kTile, tile[y]);
            for (size_t x = 0; x < kTile; ++x) {
                for (size_t y = 0; y < kTile; ++y) out.data[(left + x) * kSide + band * kTile + y] = tile[y][x];
            }
        }
    };
    printRow(name, launch, {{"threaded tiled loop", [&] { numeric::parallelFor(kSide / kTile, transposeBand); }}}, 1,
             kRounds);
}

}  // namespace belay::bench
