// Runs one call of the high-level library on tensors in UB, with the checker on and auto-sync off.
#pragma once

#include <span>

#include "belay/tiling/platform.h"
#include "support/device.h"

namespace belay::test {

using AscendC::LocalTensor;

// Elements of any type, each held as its bits.
struct Array {
    ElementType type;
    std::vector<uint64_t> bits;

    // Filled with a pattern that a call must leave wherever it writes nothing.
    static Array blank(ElementType type, size_t count);
    // Distinct as far as the type allows.
    static Array counting(ElementType type, size_t count);
    // Values that the type holds exactly.
    static Array of(ElementType type, const std::vector<double>& values);
};

// The value of a type nearest to `value`, for Half, BFloat16 and Float.
double roundedTo(ElementType type, double value);
uint64_t bitsOfValue(ElementType type, double value);

struct Tensors {
    std::vector<LocalTensor<uint8_t>> all;
    std::vector<ElementType> types;
    LocalTensor<uint8_t> tmp;

    template <typename T>
    LocalTensor<T> as(size_t index) const {
        return all[index].ReinterpretCast<T>();
    }
    device::Operand operator[](size_t index) const;
};

using Routine = std::function<void(const Tensors&)>;

struct Room {
    uint32_t minimum = 0;  // when not 0, a block less must be a fault
    uint32_t maximum = 0;
};

// Whether the first arrays become `expected`, with no finding, at both sizes of buffer. Any NaN equals any other.
testing::AssertionResult gives(Arch arch, const std::vector<Array>& arrays, Room room, const Routine& routine,
                               const std::vector<Array>& expected);
testing::AssertionResult refuses(Arch arch, Kind kind, const std::string& text, const std::vector<Array>& arrays,
                                 const Routine& routine, uint32_t tmpBytes = 32768);
// Whether the regions of the routine's instructions are exactly what they touch.
testing::AssertionResult passesAudit(Arch arch, const std::vector<Array>& arrays, const Routine& routine);

const platform_ascendc::PlatformAscendC& platformOf(Arch arch);

}  // namespace belay::test
