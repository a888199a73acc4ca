// How fast the virtual NPU runs what only dav-3510 has: register-level kernels, fp8 and SIMT.
// Usage: bench_registers [PART OF A ROW'S NAME]
#include "kernels.h"
#include "machine_peers.h"
#include "machine_rows.h"
#include "numeric/tiny_float.h"
#include "simt.h"

namespace belay::bench {
namespace {

std::vector<uint8_t> asFp8(const std::vector<float>& values) {
    std::vector<uint8_t> codes(values.size());
    for (size_t i = 0; i < values.size(); ++i) codes[i] = numeric::encodeTinyFloat(ElementType::Fp8E4M3, values[i]);
    return codes;
}

void fp8Matmul(const char* name) {
    const SquareProduct product(false);
    const DeviceArray a(asFp8(product.a)), b(asFp8(product.transposedB()));
    const DeviceArray c(product.a);
    printRow(
        name, [&] { launchFp8Matmul(a.data, b.data, c.data); }, narrowProductPeers(product, false));
    require(std::equal(product.c.begin(), product.c.end(), c.data), "a wrong product");
}

constexpr Row kRows[] = {{"Streaming add in registers, 8 KiB tiles, 48 MiB arrays", streaming},
                         {"1024^3 fp8 product of 128^3 Mmad tiles", fp8Matmul},
                         {"SIMT add, 16 M elements, one for each thread", simtAdd},
                         {"SIMT add, the same in a loop over 64 blocks", simtStridingAdd},
                         {"SIMT transpose through UB, 4096 by 4096", simtTranspose}};

}  // namespace
}  // namespace belay::bench

int main(int argc, char** argv) { return belay::bench::printRows(belay::bench::kRows, argc < 2 ? "" : argv[1]); }
