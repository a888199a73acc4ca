// Which bytes of UB a load or a store touches, and moving them.
#include "isa/register/transfer.h"

#include <utility>

#include "isa/register/function.h"

namespace belay::isa {
namespace {

constexpr uint32_t kBlocks = kRegisterBytes / kBlockBytes;

// The V pipe has been drained, so the instruction runs at once and may point to the caller's stack.
template <bool loads>
struct TransferWork {
    const Transfer& transfer;

    [[gnu::always_inline]] bool isBrief(const Core& core) const {
        const uint64_t farthest = transfer.contiguous || transfer.count == 0
                                      ? 0
                                      : *std::max_element(transfer.offsets, transfer.offsets + transfer.count);
        const uint64_t end = core.memory().reached(Space::UB);
        return (transfer.address & (transfer.alignment - 1)) == 0 && transfer.address < end &&
               farthest + transfer.unit <= end - transfer.address;
    }

    [[gnu::always_inline]] Instruction describe(Core&, bool) const {
        const Operand operand =
            Operand::raw(Space::UB, transfer.address, (loads ? transfer.call->src : transfer.call->dst).type);
        Instruction instruction(loads ? kRegisterLoad : kRegisterStore, Pipe::V);
        Region& region = instruction.add(loads ? "srcAddr" : "dstAddr", operand, loads ? Access::Read : Access::Write,
                                         transfer.unit);
        region.alignedTo(static_cast<uint16_t>(transfer.alignment));
        if (!transfer.contiguous) region.scatteredAt(transfer.offsets, transfer.count);
        instruction.setParameters(&transfer);
        return instruction;
    }

    [[gnu::always_inline]] void run(Core& core) const {
        std::byte* const place = core.at(Space::UB, transfer.address);
        if (transfer.whole)
            return loads ? copyRegister(transfer.call->out[0], place) : copyRegister(place, transfer.image);
        if constexpr (loads) {
            Scratch room;
            fillRegisters(*transfer.call, readImage(transfer, core, room));
        } else {
            transfer.forEachPiece([&, unit = transfer.unit](uint64_t address, int32_t at) {
                copyLane(core.at(Space::UB, address), transfer.image + at, unit);
            });
        }
    }

    static void execute(const Instruction& instruction, Core& core) {
        TransferWork{*instruction.parameters<const Transfer*>()}.run(core);
    }
};

// It has run already.
template <bool loads>
struct PastTransfer : TransferWork<loads> {
    void run(Core&) const {}
};

template <Work T>
void showOwn(Core& core, const T& work) {
    const auto hook = std::exchange(core.beforeShowing, nullptr);
    core.issue(work);
    core.beforeShowing = hook;
}

template <bool loads>
[[gnu::noinline]] void performObserved(const Transfer& transfer, Core& core, const void* held) {
    const TransferWork<loads> work{transfer};
    const RegisterCall& call = *transfer.call;
    enterFunction(core);
    Traces& traces = core.state<Traces>();
    if (!transfer.contiguous || transfer.unit == 0 || held != nullptr || !work.isBrief(core)) traces.abandon(core);
    if (!traces.holdsBack(core, call, {transfer.address, transfer.unit, transfer.image == call.in[0]})) {
        showOwn(core, work);
        announce(core, call, held, call.mask);
    } else if (!core.launch().skipsArithmetic) {
        work.run(core);
    }
    if (loads && call.dst.registers == 0 && core.launch().skipsArithmetic) maskAt(call.out[0]) = {};
    leaveFunction(core);
}

template <bool loads>
[[gnu::always_inline]] inline void perform(const Transfer& transfer, Core& core, const void* held) {
    core.isObserved() ? performObserved<loads>(transfer, core, held) : core.issue(TransferWork<loads>{transfer});
}

// The low 32 bits of a wider index count. Without arithmetic, indices hold nothing and are taken as zero.
class Indices {
public:
    Indices(const RegisterCall& call, Core& core, uint32_t lanes, uint32_t elementBytes)
        : lanes_(core.launch().skipsArithmetic ? &kZeros : call.in[1]) {
        const auto shape = std::bit_cast<RegisterShape>(static_cast<uint16_t>(call.scalar));
        stride_ = strideOf(shape);
        const bool fits = laneBytesOf(shape) == elementBytes || (elementBytes == 8 && laneBytesOf(shape) == 4);
        if (!isInteger(shape.type) || !fits || lanesOf(shape) < lanes || elementBytes == 1) {
            core.unsupported(
                fmt::format("{} indices for {} lanes of {} bytes", nameOf(shape.type), lanes, elementBytes));
        }
    }

    uint64_t operator[](uint32_t lane) const { return static_cast<uint32_t>(laneAt(lanes_, lane, stride_)); }

private:
    const void* lanes_;
    uint32_t stride_;
};

// Bytes take lanes of 16 bits in both directions.
void planElements(Transfer& transfer, Core& core, RegisterShape reg, ElementType inMemory) {
    const RegisterCall& call = *transfer.call;
    transfer.unit = transfer.alignment = static_cast<uint32_t>(bytesOf(inMemory));
    if (call.op == RegisterOp::Scatter && laneBytesOf(reg) == 1) reg.type = ElementType::Uint16;
    const uint32_t laneBytes = laneBytesOf(reg);
    if (laneBytes != std::max(transfer.unit, 2U)) {
        core.unsupported(fmt::format("a register of {} for elements of {}", nameOf(reg.type), nameOf(inMemory)));
    }
    const Indices indices(call, core, lanesOf(reg), laneBytes);
    forEachLaneOn(*call.mask, strideOf(reg),
                  [&](uint32_t i) { transfer.add(indices[i] * transfer.unit, static_cast<int32_t>(i * laneBytes)); });
}

void planGatheredBlocks(Transfer& transfer, Core& core) {
    const RegisterCall& call = *transfer.call;
    const Indices indices(call, core, kBlocks, sizeof(uint32_t));
    transfer.unit = kBlockBytes;
    for (uint32_t i = 0; i < kBlocks; ++i) {
        if (!isSet(*call.mask, i * sizeof(uint32_t))) continue;
        if (indices[i] % kBlockBytes != 0)
            core.refuse(Kind::Misaligned, "index {} is {}, which is not a multiple of {}", i, indices[i], kBlockBytes);
        transfer.add(indices[i], static_cast<int32_t>(i * kBlockBytes));
    }
}

// A load takes a whole block if any lane of it is on.
void planStridedBlocks(Transfer& transfer, Core& core, RegisterShape reg, bool wholeBlocks) {
    const RegisterCall& call = *transfer.call;
    core.requireRange("dataBlockStride", static_cast<int64_t>(call.scalar), 0, UINT16_MAX);
    if (reg.registers == 2) core.unsupported("a block stride with RegTraitNumTwo");
    const uint32_t stride = strideOf(reg);
    const auto add = [&](uint32_t place) {
        transfer.add(place / kBlockBytes * call.scalar * kBlockBytes + place % kBlockBytes,
                     static_cast<int32_t>(place));
    };
    if (!wholeBlocks && !allOn(call.mask, stride)) {
        transfer.unit = stride;
        return forEachLaneOn(*call.mask, stride, [&](uint32_t i) { add(i * stride); });
    }
    transfer.unit = kBlockBytes;
    for (uint32_t i = 0; i < kBlocks; ++i) {
        if (static_cast<uint32_t>((call.mask->words[i / 2] & lowestBits(stride)) >> (i % 2 * kBlockBytes)) != 0)
            add(i * kBlockBytes);
    }
}

void planMaskedRun(Transfer& transfer, const Extent& extent, const Mask* mask) {
    transfer.alignment = extent.alignment;
    const uint32_t stride = extent.laneBytes;
    if (stride == 0 || allOn(mask, stride)) return transfer.setRun(extent.bytes);
    const Mask on = maskFrom([&](uint32_t i) { return mask->words[i] & lowestBits(stride); });
    uint32_t end = 0;
    for (uint32_t i = 0; i < std::size(on.words); ++i)
        end = on.words[i] != 0 ? 64 * i + std::bit_width(on.words[i]) : end;
    const uint32_t lanes = (end + stride - 1) >> std::countr_zero(stride);
    if (std::ranges::equal(on.words, firstLanes(lanes, stride).words))
        return transfer.setRun(lanes * extent.storedBytes);
    transfer.unit = extent.storedBytes;
    forEachLaneOn(on, stride, [&](uint32_t i) {
        const uint32_t place = i * transfer.unit;
        transfer.add(place, static_cast<int32_t>(place));
    });
}

// Room for an image with the bytes that were held back in front of it.
struct Joined {
    std::byte held[kBlockBytes];
    Scratch image;
};

// Whole blocks go to UB, and the rest is held back for the next store or the last. As on the chip, what is held
// belongs to the block where that store begins.
void planUnaligned(Transfer& transfer, uint32_t bytes, vector_align& ureg, Joined& joined) {
    const uint32_t inBlock = transfer.address % kBlockBytes;
    const uint32_t held = ureg.end == inBlock ? ureg.end - ureg.begin : 0;
    std::byte* const image = reinterpret_cast<std::byte*>(&joined) + sizeof(joined.held);
    std::memmove(image, transfer.image, bytes);
    std::memcpy(image - held, ureg.bytes + ureg.begin, held);
    transfer.image = image;

    const bool last = transfer.call->op == RegisterOp::StoreUnAlignPost;
    const uint32_t end = (inBlock + bytes) % kBlockBytes;
    const uint32_t kept = last ? 0 : std::min(end, held + bytes);
    ureg.begin = static_cast<uint8_t>(end - kept);
    ureg.end = static_cast<uint8_t>(end);
    std::memcpy(ureg.bytes + ureg.begin, image + bytes - kept, kept);
    transfer.address -= held;
    transfer.alignment = 1;
    transfer.setRun(held + bytes - kept, -static_cast<int32_t>(held));
}

uint32_t takeSqueezed(Transfer& transfer, Core& core) {
    Squeezed& squeezed = core.state<Squeezed>();
    if (squeezed.waiting.empty()) {
        core.fault(Kind::BadParameter,
                   fmt::format("{} has no count, and no Squeeze before it has counted one", core.api()),
                   fmt::format("call {} before each such store",
                               spelledLike(*transfer.call, "Squeeze with GatherMaskMode::STORE_REG",
                                           "vsqz with MODE_STORED", "asc_squeeze_with_status")));
    }
    const uint32_t bytes = squeezed.waiting.front();
    squeezed.waiting.pop_front();
    transfer.address += squeezed.stored;
    if (static_cast<AscendC::Reg::PostLiteral>(transfer.call->options.mode) ==
        AscendC::Reg::PostLiteral::POST_MODE_UPDATE) {
        squeezed.stored += bytes;
    } else {
        squeezed.bytes -= bytes;
    }
    return bytes;
}

uint32_t countedBytes(const RegisterCall& call, Core& core) {
    const char* const name = call.op == RegisterOp::Store || call.api != nullptr ? "count" : "postUpdateStride";
    core.requireRange(name, static_cast<int64_t>(call.scalar), 0, sizeOf(call.src) / laneBytesOf(call.dst));
    return static_cast<uint32_t>(call.scalar) * laneBytesOf(call.dst);
}

uint32_t unalignedBytes(Transfer& transfer, Core& core) {
    const RegisterCall& call = *transfer.call;
    switch (call.op) {
        case RegisterOp::StoreUnAlign:
            return countedBytes(call, core);
        case RegisterOp::StoreSqueezed:
            return takeSqueezed(transfer, core);
        case RegisterOp::StoreMaskUnAlign:
            if (laneBytesOf(call.dst) != 2 && laneBytesOf(call.dst) != 4)
                core.unsupported(fmt::format("a mask for {}", nameOf(call.dst.type)));
            return sizeof(Mask) / laneBytesOf(call.dst);
        default:
            return 0;
    }
}

[[gnu::noinline]] void planLoad(Transfer& transfer, Core& core) {
    const RegisterCall& call = *transfer.call;
    checkForm(rowOf(call.op), call, core);
    if (call.op == RegisterOp::LoadAlign || call.op == RegisterOp::LoadMask) {
        planMaskedRun(transfer, extentOfLoad(call, core), nullptr);
    } else if (call.op == RegisterOp::LoadBlocks) {
        planStridedBlocks(transfer, core, call.dst, true);
    } else if (call.op == RegisterOp::Gather) {
        planElements(transfer, core, call.dst, call.src.type);
    } else if (call.op == RegisterOp::GatherB) {
        planGatheredBlocks(transfer, core);
    } else {
        transfer.alignment = 1;
        transfer.setRun(sizeOf(call.dst));
    }
}

[[gnu::noinline]] void planStore(Transfer& transfer, Core& core, vector_align* ureg, Joined& joined) {
    const RegisterCall& call = *transfer.call;
    checkForm(rowOf(call.op), call, core);
    uint32_t unaligned = 0;
    if (call.op == RegisterOp::StoreAlign || call.op == RegisterOp::StoreMask) {
        planMaskedRun(transfer, extentOfStore(call, core), call.mask);
    } else if (call.op == RegisterOp::StoreBlocks) {
        planStridedBlocks(transfer, core, call.src, false);
    } else if (call.op == RegisterOp::Scatter) {
        planElements(transfer, core, call.src, call.dst.type);
    } else if (call.op == RegisterOp::Store) {
        transfer.alignment = 1;
        transfer.setRun(countedBytes(call, core));
    } else {
        unaligned = unalignedBytes(transfer, core);
    }
    transfer.image = imageOf(call, joined.image);
    if (ureg != nullptr) planUnaligned(transfer, unaligned, *ureg, joined);
}

// Whether the call moves one register of the pointer's own type, in that mode.
[[gnu::always_inline]] inline bool isPlain(const RegisterCall& call, RegisterOp op, uint8_t mode) {
    const uint64_t form = formOf(call);
    const RegisterShape one{static_cast<ElementType>(form >> 8), 1};
    const RegisterCall plain{op, one, one, {false, mode}, {}, {}, nullptr, 0};
    return form == loadElement<uint64_t>(&plain, 0) && one.type != ElementType::Other;
}

}  // namespace

constinit const Operation kRegisterLoad{"register load", CostClass::Simple, Flow::Moved, TransferWork<true>::execute};
constinit const Operation kRegisterStore{"register store", CostClass::Simple, Flow::Moved,
                                         TransferWork<false>::execute};

void showAgain(Core& core, const RegisterCall& call, const TracedRun& run) {
    Transfer transfer(call, run.address);
    transfer.alignment = 1;
    transfer.setRun(run.bytes);
    transfer.image = run.fromRegister ? bytesAt(call.in[0]) : kZeros.bytes;
    rowOf(call.op).unit == RegisterStep::Unit::Load ? showOwn(core, PastTransfer<true>{{transfer}})
                                                    : showOwn(core, PastTransfer<false>{{transfer}});
}

void issueLoad(Core& core, const RegisterCall& call, uint64_t address, const vector_align* ureg) {
    Transfer transfer(call, address);
    transfer.whole = isPlain(call, RegisterOp::LoadAlign, 0) && call.out[1] == nullptr;
    transfer.whole ? transfer.setRun(kRegisterBytes) : planLoad(transfer, core);
    perform<true>(transfer, core, ureg);
}

void issueStore(Core& core, const RegisterCall& call, uint64_t address, vector_align* ureg) {
    Transfer transfer(call, address);
    Joined joined;
    transfer.image = bytesAt(call.in[0]);
    transfer.whole = isPlain(call, RegisterOp::StoreAlign, static_cast<uint8_t>(AscendC::Reg::StoreDist::DIST_NORM)) &&
                     call.in[1] == nullptr && allOn(call.mask, strideOf(call.src));
    transfer.whole ? transfer.setRun(kRegisterBytes) : planStore(transfer, core, ureg, joined);
    perform<false>(transfer, core, ureg);
}

const std::byte* readImage(const Transfer& transfer, Core& core, Scratch& room) {
    if (transfer.contiguous) return core.at(Space::UB, transfer.address);
    std::memset(room, 0, sizeOf(transfer.call->dst));
    transfer.forEachPiece([&, unit = transfer.unit](uint64_t address, int32_t place) {
        copyLane(room.bytes + place, core.at(Space::UB, address), unit);
    });
    return room;
}

}  // namespace belay::isa
