// Which bytes of each load of a vector function reach a store. A load has no mask, so it is normal for one to take in
// bytes that another pipe is working on, and for a later mask to drop them.
//
// The steps are noted as they run, and followed backwards from the stores when the function ends.
#pragma once

#include <functional>

#include "check/findings.h"
#include "isa/register/transfer.h"

namespace belay::check {

class UsedLanes {
public:
    // Given the used part of a load, and the load's call.
    using OnLoad = std::function<void(const Region& used, CallSite site, const char* api)>;

    UsedLanes(machine::Core& core, OnLoad onLoad) : core_(core), onLoad_(std::move(onLoad)) {}

    void followCall(const isa::RegisterCall& call, const isa::Mask* mask);
    // Only the bytes within `region` count.
    void followLoad(const isa::Transfer& transfer, const Region& region);
    void followStore(const isa::Transfer& transfer);
    // Hands over the loads so far in the middle of a function, where all that is in a register may yet be used.
    void settle() {
        if (!steps_.empty()) settleInFull();
    }
    void endFunction();

private:
    // One bit for each byte of a register. Both halves of a RegTraitNumTwo share one.
    using Bytes = isa::Mask;
    // What a register held for a while. 0 is anything that comes from no load.
    using ValueId = uint32_t;

    struct Value {
        Bytes used = {};
        bool read = false;
    };
    struct Step {
        isa::RegisterOp op;
        isa::RegisterShape dst;
        isa::RegisterShape src;
        device::RegisterOptions options;
        Bytes on;
        ValueId in[2];
        ValueId masks[2];
        ValueId prior;  // of the destination
        ValueId out[2];
    };
    struct Piece {
        uint32_t offset;
        int16_t place;
    };
    struct Load {
        uint32_t step;
        uint32_t firstPiece;
        uint32_t pieces;
        uint64_t address;
        uint64_t unit;
        device::Owner owner;
        CallSite site;
        const char* api;
    };

    // The used bytes of successive loads at one site, where each follows on from the last.
    struct Stream {
        Region bytes;
        CallSite site;
        const char* api;
    };

    ValueId read(const void* reg, bool mayBeUnknown);
    ValueId write(const void* reg, bool fromLoad);
    Step& addStep(const isa::RegisterCall& call, const Bytes& on);
    void use(ValueId value, const Bytes& bytes);
    Bytes usedOf(ValueId value) const;
    void followBack(const Step& step);
    void settleInFull();
    void handOver(const Load& load);
    void handOverRun(const Load& load, uint64_t address, uint64_t bytes);
    void handOverAll();

    machine::Core& core_;
    OnLoad onLoad_;
    std::vector<std::pair<const void*, ValueId>> registers_;
    std::vector<Value> values_{1};
    // Assignment is plain C++ and goes unseen. Once a register of unknown origin is read, any earlier value may be it.
    ValueId firstTraced_ = 0;
    std::vector<Step> steps_;
    std::vector<Load> loads_;
    std::vector<Piece> pieces_;
    std::vector<uint32_t> offsets_;
    std::vector<Stream> streams_;
};

}  // namespace belay::check
