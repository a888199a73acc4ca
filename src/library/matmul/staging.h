// Where a cube core cannot reach UB, tensors travel through their vector core's share of the system workspace.
#pragma once

#include <map>

#include "library/matmul/problem.h"

namespace belay::matmul {

class Staging {
public:
    static Staging& of(Core& vector) { return vector.state<Staging>(); }

    // Forgets every place given out so far.
    void open(const void* workspace);
    // The place for one operand of one object. `slot` tells the operands apart.
    Operand placeFor(Core& vector, uint64_t object, int slot, uint64_t bytes, ElementType type);

private:
    struct Place {
        uint64_t offset = 0;
        uint64_t bytes = 0;
    };

    uint64_t workspace_ = 0;
    uint64_t used_ = 0;
    std::map<std::pair<uint64_t, int>, Place> places_;
};

Operand globalOperand(uint64_t address, ElementType type);
void copyFromUb(Core& vector, const Operand& dst, const Operand& src, uint64_t bytes);
// The vector unit may read the tensor afterwards.
void copyToUb(Core& vector, const Operand& dst, const Operand& src, int64_t rows, int64_t rowBytes, int64_t pitchBytes);

}  // namespace belay::matmul
