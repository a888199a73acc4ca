// What a cube core does for its Matmul objects. They all share one stretch of L1 and one of L0C, as on the chip.
#pragma once

#include <optional>

#include "belay/ascendc/mmad.h"
#include "library/matmul/feeder.h"

namespace belay::matmul {

// Where base blocks of C go.
struct Output {
    Operand tensor = {};
    uint64_t end = UINT64_MAX;  // the address that no block may pass
    uint8_t atomic = 0;
    bool sequential = false;  // the block is packed at the start of the tensor, not put in its place in C
    // For a tensor in UB.
    uint8_t subBlock = 0;
    Halving halving = Halving::None;

    Output advancedBy(int64_t elements) const {
        Output moved = *this;
        moved.tensor = matmul::advancedBy(tensor, elements);
        return moved;
    }
};

class Engine {
public:
    static Engine& of(Core& core) { return core.state<Engine>(); }

    // Takes the plan's memory from the core's TPipe, unless an earlier object has taken enough.
    void reserve(Core& core, const Plan& plan);
    // Once the last object is gone, the TPipe may hand the memory out again.
    void attach() { ++objects_; }
    void detach(Core& core);

    // Leaves the tile in L0C: in `accumulator`, or where `store` finds it if that is null.
    void multiply(Core& core, const Problem& problem, const Tile& tile, bool partialSum, const Operand* accumulator);
    void store(Core& core, const Problem& problem, const Tile& tile, const Output& output);
    // Both at once, which lets the unit flag overlap them.
    void produce(Core& core, const Problem& problem, const Tile& tile, bool partialSum, const Output& output);
    // Every tile from that ordinal on.
    void run(Core& core, const Problem& problem, int64_t first, bool partialSum, const Output& output);
    // Leaves no flag set.
    void settle(Core& core);

private:
    void adopt(Core& core, const Problem& problem);
    Operand inL1(int64_t offset, ElementType type, AscendC::TPosition position) const;
    Operand sums(const Problem& problem) const;
    Panel fetch(Core& core, const Problem& problem, Input input, const Tile& tile, int64_t block);
    // Brings base block number `block` along K into the next half of L0A and L0B, and returns those.
    std::pair<Operand, Operand> loadFactors(Core& core, const Problem& problem, const Tile& tile, int64_t block,
                                            const AscendC::MmadParams& shape);
    void loadBias(Core& core, const Problem& problem, const Tile& tile, const Operand& table);
    std::optional<Operand> loadQuantFactors(Core& core, const Problem& problem, const Tile& tile);

    uint32_t objects_ = 0;
    device::Owner l1_ = {};
    device::Owner l0c_ = {};
    Plan plan_;
    uint64_t pass_ = 0;

    // In the order of kFactorInputs, which is that of their buffers in L1.
    Feeder feeders_[4] = {Feeder(Input::A), Feeder(Input::B), Feeder(Input::ScaleA), Feeder(Input::ScaleB)};
    Fence l0Read_[2] = {Fence(HardEvent::M_MTE1), Fence(HardEvent::M_MTE1)};
    int64_t l0Half_ = 0;

    Fence biasRead_{HardEvent::MTE1_MTE2};
    Fence tableRead_{HardEvent::M_MTE1};
    Fence quantRead_{HardEvent::FIX_MTE2};
    int64_t biasColumn_ = -1;

    Fence sumsRead_[2] = {Fence(HardEvent::FIX_M), Fence(HardEvent::FIX_M)};
    int64_t accumulator_ = 0;
    uint64_t sumsOwner_ = 0;  // the object whose result the accumulator holds
    int64_t sumRows_ = 0;
    bool unitFlag_ = false;        // the tile at hand passes from Mmad to Fixpipe fractal by fractal
    bool readByUnitFlag_[2] = {};  // so did the accumulator's last one
    bool unread_ = false;          // no flag has followed the last Mmad
};

}  // namespace belay::matmul
