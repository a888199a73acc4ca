// Runs calls of the library on tensors in UB, with the checker on and auto-sync off.
#pragma once

#include <random>

#include "belay/graph/shape.h"
#include "check/checked_device.h"
#include "support/compare.h"

namespace belay::test {

using Values = std::vector<double>;

// A tensor of its own in UB. Its values are the input before a run and the result after it.
struct Buffer {
    template <typename T>
    AscendC::LocalTensor<T> as() const {
        return {AscendC::TPosition::VECCALC, address, static_cast<uint32_t>(values.size())};
    }
    double operator[](size_t index) const { return values[index]; }

    ElementType type;
    uint32_t address;
    Values values;
    bool given;
};

struct Sizes {
    uint32_t most = 0;
    uint32_t least = 0;
};

class Bench {
public:
    using Temporary = AscendC::LocalTensor<uint8_t>;
    using Call = std::function<void(const Temporary&)>;

    // Also makes host queries answer for that chip.
    explicit Bench(Arch arch);

    // The values are rounded to the type.
    Buffer& input(ElementType type, const Values& values);
    Buffer& random(ElementType type, size_t count, double lowest, double highest);
    // The checker reports any element that the call leaves unwritten.
    Buffer& output(ElementType type, size_t count);

    // Calls verify() after a silent run with the largest and with the smallest buffer, each from the same inputs.
    // Unless the chip works in registers, one block less must be a fault.
    void check(Sizes sizes, const Call& call, const std::function<void()>& verify, bool demandsBuffer = true);
    testing::AssertionResult refuses(Kind kind, const std::string& text, const Call& call);

private:
    testing::AssertionResult runs(uint32_t temporaryBytes, const Call& call);

    Arch arch_;
    std::list<Buffer> buffers_;
    uint32_t next_ = 0;
    std::mt19937 random_{7};
};

AscendC::TensorShape shapeOf(std::initializer_list<int64_t> dims);
// Each value that many times.
Values repeated(const Values& values, size_t times);
size_t perBlock(ElementType type);
// Within a rounding to the buffer's type, and what arithmetic in float loses on terms of about `scale`.
testing::AssertionResult matches(const Buffer& actual, const Values& expected, double scale = 1);

// Calls test.operator()<T>(arch) for half and float on both chips.
template <typename Test>
void forRealsOnBothChips(const Test& test) {
    for (const Arch arch : kArchs) {
        SCOPED_TRACE(arch == Arch::Dav2201 ? "dav-2201" : "dav-3510");
        test.template operator()<float>(arch);
        SCOPED_TRACE("half");
        test.template operator()<Half>(arch);
    }
}

}  // namespace belay::test
