// The buffers in L1 of one factor or of its scales, which keep base blocks for as long as the tiling has room for them.
#pragma once

#include <utility>

#include "library/matmul/fence.h"
#include "library/matmul/transfer.h"

namespace belay::matmul {

class Feeder {
public:
    explicit Feeder(Input input) : input_(input) {}

    // The base block with those indices, copied into `room` unless it is there. MTE1 may read it until the next call.
    Panel fetch(Core& core, const Problem& problem, const Operand& room, int64_t outer, int64_t k);
    // Whether it has copied anything since this was last asked, for which MTE1 must then wait.
    bool takeCopied() { return std::exchange(copied_, false); }
    // What the buffers hold belongs to an earlier pass.
    void forget();
    // Leaves no flag set, and the buffers free for anything.
    void settle(Core& core);

private:
    struct Buffer {
        Fence read{HardEvent::MTE1_MTE2};
        // The indices of its first base block.
        int64_t outer = -1;
        int64_t k = -1;
        std::vector<bool> filled;
    };

    void select(Core& core, const Steps& steps, int64_t outer, int64_t k);
    void fill(Core& core, const Problem& problem, const Window& window, const Panel& panel) const;

    Input input_;
    bool reading_ = false;  // MTE1 has been given the current buffer, and no flag follows that yet
    bool copied_ = false;
    int64_t current_ = 0;
    Buffer buffers_[2];
};

}  // namespace belay::matmul
