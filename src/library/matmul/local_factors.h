// Factors and scales in a vector core's UB, on a chip that reads them when a pass begins. UB holds just the core's
// part, in rows of whole blocks.
#pragma once

#include "library/matmul/problem.h"

namespace belay::matmul {

class LocalFactors {
public:
    // Sets the top of L1 aside for the factors that are declared in UB, if the plan leaves room for them.
    void reserve(Core& vector, const Problem& problem, const Plan& plan);
    void set(Input input, const Operand& tensor, uint32_t bytes);
    // Copies each to L1 or else to the workspace, and points the problem there.
    void send(Core& vector, Problem& problem) const;

private:
    struct Entry {
        Operand tensor = {};
        uint32_t bytes = 0;
        device::Owner room = {};
    };

    // By Input.
    Entry entries_[static_cast<int>(Input::ScaleB) + 1];
};

}  // namespace belay::matmul
