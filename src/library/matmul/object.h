// One Matmul object on one core: its settings, how far it has got, and who does its work.
#pragma once

#include "library/matmul/engine.h"
#include "library/matmul/local_factors.h"
#include "library/matmul/mailbox.h"

namespace belay::matmul {

enum class Role : uint8_t {
    Worker,     // on a cube core, which does the work itself
    Client,     // on a vector core, which sends it
    Bystander,  // on the other kind of core in a mixed kernel, where calls do nothing
};

class Object {
public:
    Object(Core& core, const Descriptor& descriptor);

    void init(Core& core, const TCubeTiling* tiling);
    void close(Core& core);
    // For a change after which iteration starts again.
    Problem& restart();
    // The cube core drops, without a word, the requests that the MatmulConfig has switched off.
    void requireEnabled(Core& core, bool isEnabled, const char* option) const;
    void setInput(Core& core, Input input, Operand tensor, uint32_t localBytes, bool transposed);
    void setScalar(Core& core, Input input, uint64_t bits);
    void setHf32(Core& core, bool enable, bool tiesAway);

    bool iterate(Core& core, bool sync, bool partialSum, const Operand* accumulator);
    void getTensorC(Core& core, const Destination& to, bool sync);
    Operand nextBlock(Core& core);
    void iterateAll(Core& core, const Destination& to, Wait wait, bool fake);
    void iterateBatch(Core& core, const Destination& to, const Batch& batch, Wait wait);
    void iterateNBatch(Core& core, uint32_t loops, const Batch& batch, Destination to, Wait wait);
    Operand nextBatch(Core& core, const Batch& batch, const Destination* to);
    void waitForResult(Core& core);
    void end(Core& core);

    Role role;
    Problem problem;
    Batch batchNumbers = {};
    uint64_t workspace = 0;
    uint8_t subBlock = 0;

private:
    void requireMode(Core& core, uint8_t modes) const;
    // What the cube core does, given the problem as it was at the call.
    using Job = std::function<void(Core&, const Problem&)>;

    bool sharesBothFactors() const { return problem.descriptor->a.shared && problem.descriptor->b.shared; }
    void requireOwnTurn(Core& core) const;
    // For a call that takes one base block at a time.
    Turn turnOfBlock(Core& core, Turn alone) const;
    void begin(Core& core);
    Operand workspaceOperand(Core& core) const;
    Operand awaitNext(Core& core, const char* producer);
    Ticket submit(Core& core, Turn turn, Job job);
    void finish(Core& core, const Ticket& ticket, Wait wait);
    // `staged` says that a result for UB goes through the workspace.
    bool isStaged(const Core& core, const Destination& to) const;
    void deliver(Core& core, const Destination& to, bool staged, Wait wait, Turn turn,
                 const std::function<void(Core&, const Problem&, const Output&)>& produce);

    LocalFactors localFactors_;
    bool hasTiling_ = false;
    bool begun_ = false;
    bool biasIsNew_ = false;
    int64_t ordinal_ = 0;
    std::optional<Tile> lastTile_;
    // The parts that an asynchronous call leaves in the workspace, and how many of them have been taken.
    std::deque<Ticket> parts_;
    int64_t partsTaken_ = 0;
    bool onDemand_ = false;  // an asynchronous Iterate has left each part to the GetTensorC that takes it
    std::deque<Ticket> awaited_;
};

}  // namespace belay::matmul
