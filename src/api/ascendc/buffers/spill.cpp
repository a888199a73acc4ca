// The SPM buffer: global memory to which a TPipe spills tensors, with the flags that make that safe.
#include "api/ascendc/events.h"
#include "belay/ascendc/copy.h"
#include "belay/ascendc/pipe.h"

namespace belay::device {
namespace {

using AscendC::DataCopyParams;
using AscendC::HardEvent;

struct SpillBuffer {
    std::optional<Operand> start;
    uint64_t bytes = 0;
};

void order(std::initializer_list<HardEvent> events) {
    for (const HardEvent event : events) {
        const int8_t id = allocEventId(event, false);
        setFlag(event, id);
        waitFlag(event, id);
    }
}

// The reference says that the offset counts bytes, but the chip's library counts elements.
Operand placeFor(Core& core, const Operand& tensor, const DataCopyParams& params, uint16_t gap, int32_t offset) {
    const SpillBuffer& buffer = core.state<SpillBuffer>();
    if (!buffer.start) core.refuse(Kind::BadParameter, "InitSpmBuffer has not been called");
    core.requireSpace("the tensor", tensor, Space::UB);
    core.requireRange("the offset", offset, 0, INT32_MAX);
    const uint64_t begin = bytesOf(tensor.type, offset);
    const uint64_t blocks = params.blockCount == 0 ? 0 : uint64_t{params.blockCount} * (params.blockLen + gap) - gap;
    if (const uint64_t end = begin + blocks * AscendC::ONE_BLK_SIZE; end > buffer.bytes) {
        core.notice(Kind::OutOfBounds, Severity::Error,
                    fmt::format("{} reaches byte {} of an SPM buffer of {}", core.api(), end - 1, buffer.bytes),
                    "give InitSpmBuffer more, and count the offset in elements");
    }
    Operand place = buffer.start->advanced(begin);
    place.type = tensor.type;
    return place;
}

}  // namespace

void initSpillBuffer(const Operand& workspace, int32_t bytes) {
    Core& core = Core::enter("InitSpmBuffer");
    core.requireRange("bufferSize", bytes, 0, INT32_MAX);
    core.state<SpillBuffer>() = {workspace, static_cast<uint64_t>(bytes)};
}

DataCopyParams spillBurst(const char* api, ElementType type, int64_t count) {
    const int64_t perBlock = 8 * AscendC::ONE_BLK_SIZE / bitsOf(type);
    Core::enter(api).requireRange("the size", count, 0, perBlock * UINT16_MAX);
    return {1, static_cast<uint16_t>(count / perBlock), 0, 0};
}

void spill(const Operand& tensor, const DataCopyParams& params, int32_t offset) {
    Core& core = Core::enter("WriteSpmBuffer");
    const Routine routine(core.api(), core.site());
    if (!core.serves(CoreKind::Vector)) return;
    const Operand place = placeFor(core, tensor, params, params.dstGap, offset);
    order({HardEvent::V_MTE3, HardEvent::MTE2_MTE3});
    copyBursts(place, tensor, params);
    order({HardEvent::MTE3_MTE2, HardEvent::MTE3_V});
}

void unspill(const Operand& tensor, const DataCopyParams& params, int32_t offset) {
    Core& core = Core::enter("ReadSpmBuffer");
    const Routine routine(core.api(), core.site());
    if (!core.serves(CoreKind::Vector)) return;
    const Operand place = placeFor(core, tensor, params, params.srcGap, offset);
    order({HardEvent::V_MTE2});
    copyBursts(tensor, place, params);
    order({HardEvent::MTE2_V, HardEvent::MTE2_MTE3});
}

}  // namespace belay::device
