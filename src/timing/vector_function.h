// The time of one vector function. Its steps run out of order, within a window, as their inputs and units allow.
#pragma once

#include <array>

#include "chip/timing.h"
#include "machine/register_step.h"
#include "timing/banks.h"
#include "timing/costs.h"

namespace belay::timing {

class VectorFunction {
public:
    explicit VectorFunction(const chip::Architecture& arch);

    void begin();
    // The access to UB that the next step makes.
    void access(const machine::Instruction& instruction);
    void step(const machine::RegisterStep& step);

    Cost cost() const;

private:
    struct Register {
        const void* address;
        double ready;
    };
    static constexpr size_t kLongestWindow = 128;

    Register& registerAt(const void* address);

    const chip::Timing& timing_;
    // Times run on from one function to the next, so that nothing has to be cleared between them.
    std::array<Register, 251> registers_ = {};
    std::array<chip::VectorRate, static_cast<size_t>(chip::CostClass::Ordering) + 1> rates_;
    std::array<double, kLongestWindow> retired_ = {};
    uint64_t steps_ = 0;
    double start_ = 0;
    double end_ = 0;
    double dispatch_ = 0;
    double ports_ = 0;
    double units_ = 0;
    PortCycles access_ = {0, 0};
    double portCycles_ = 0;
    double bestPortCycles_ = 0;
    double arithmeticCycles_ = 0;
    double operations_ = 0;
    uint64_t bytes_ = 0;
    bool emulates_ = false;
};

}  // namespace belay::timing
