// Batches of products, whose matrices lie in one of the layouts of LayoutMode.
#pragma once

#include "library/matmul/engine.h"

namespace belay::matmul {

// The matrices of one operand: B by N by G of them, each of S rows.
struct Stack {
    LayoutMode layout;
    int64_t b;
    int64_t s;
    int64_t n;
    int64_t g;
    int64_t rowLength;  // of one matrix
    int64_t size;       // of one matrix, where it is stored in one piece

    bool interleaved() const { return layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD; }
    int64_t pitch() const;
    int64_t offsetOf(int64_t matrix) const;
};

void requireBatch(Core& core, const Problem& problem, const Batch& batch, bool inUb);
// The matrices of C that one batch gives.
int64_t resultsOf(const Problem& problem, const Batch& batch);
Stack resultStack(const Problem& problem, bool inUb);

// Batch number `loop` of those that follow one another in memory.
void runBatch(Core& core, const Problem& problem, const Batch& batch, int64_t loop, const Output& output, bool inUb);

}  // namespace belay::matmul
