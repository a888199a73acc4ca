// Compares the operator with a plain loop in double precision. An argument picks one length, for profiling.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "belay/project/operator.h"
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void op_name(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling);

template <typename T>
static bool AgreesWithOracle(ge::DataType type, int64_t length, double tolerance) {
    constexpr double kAlpha = -1.5;
    std::mt19937 generator(length);
    std::uniform_real_distribution<float> values(-1, 1);
    std::vector<T> x(length), y(length), z(length);
    for (int64_t i = 0; i < length; ++i) {
        x[i] = static_cast<T>(values(generator));
        y[i] = static_cast<T>(values(generator));
    }

    // This throws if the kernel has a fault or a race.
    const belay::Tiling tiling = belay::Operator("OpName")
                                     .input({{length}, type, x.data()})
                                     .input({{length}, type, y.data()})
                                     .output({{length}, type, z.data()})
                                     .attribute("alpha", kAlpha)
                                     .run(::op_name);

    int64_t wrong = 0;
    for (int64_t i = 0; i < length; ++i) {
        const double expected = kAlpha * static_cast<float>(x[i]) + static_cast<float>(y[i]);
        // Written so that a NaN is wrong.
        if (!(std::fabs(static_cast<float>(z[i]) - expected) <= tolerance)) ++wrong;
    }
    std::printf("%-10s length %7ld, %2u blocks: %ld wrong\n", ge::TypeUtils::DataTypeToSerialString(type).c_str(),
                length, tiling.blocks, wrong);
    return wrong == 0;
}

int main(int argc, char** argv) try {
    bool passed = true;
    if (argc > 1) {
        passed = AgreesWithOracle<float>(ge::DT_FLOAT, std::strtol(argv[1], nullptr, 10), 1e-6);
    } else {
        // Nothing, one element, a ragged tail, and several tiles on every core.
        for (const int64_t length : {0, 1, 5003, 1000003}) {
            passed &= AgreesWithOracle<float>(ge::DT_FLOAT, length, 1e-6);
            passed &= AgreesWithOracle<half>(ge::DT_FLOAT16, length, 2e-3);
        }
    }
    std::puts(passed ? "passed" : "FAILED");
    return passed ? 0 : 1;
} catch (const std::exception& error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
}
