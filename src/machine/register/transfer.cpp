// Which bytes of UB a load or a store touches, and moving them.
#include "machine/register/transfer.h"

#include <utility>

#include "machine/register/function.h"

namespace belay::machine {
namespace {

constexpr uint32_t kBlocks = kRegisterBytes / kBlockBytes;

// An offset, or without address spaces a host pointer from GetPhyAddr.
uint64_t addressOf(device::UbAddress pointer, Core& core) {
    const uint64_t address = pointer.value;
    const Mapping& buffer = core.memory().buffer(Space::UB);
    return buffer.surrounds(address) ? address - buffer.address() : address;
}

void moveIn(const Transfer& transfer, Core& core) {
    const RegisterCall& call = *transfer.call;
    if (core.launch().skipsArithmetic) [[unlikely]] {
        if (call.dst.registers == 0) maskAt(call.out[0]) = {};
        return;
    }
    Scratch room;
    fillRegisters(call, readImage(transfer, core, room));
}

void moveOut(const Transfer& transfer, Core& core) {
    if (core.launch().skipsArithmetic) return;
    transfer.forEachPiece([&, unit = transfer.unit](uint64_t address, int32_t place) {
        copyLane(core.at(Space::UB, address), transfer.image + place, unit);
    });
}

template <void (*move)(const Transfer&, Core&)>
void execute(const Instruction& instruction, Core& core) {
    move(*instruction.parameters<const Transfer*>(), core);
}

constexpr Operation kLoad{"register load", Flow::Moved, execute<moveIn>};
constexpr Operation kStore{"register store", Flow::Moved, execute<moveOut>};

// The V pipe has been drained, so the instruction runs at once and may point to the caller's stack.
void issue(const Operation& operation, const Transfer& transfer, Core& core) {
    const bool loads = &operation == &kLoad;
    const RegisterCall& call = *transfer.call;
    const Operand operand{
        transfer.address, {}, Space::UB, (loads ? call.src : call.dst).type, AscendC::TPosition::VECCALC, false, false};
    Instruction instruction(operation, Pipe::V);
    Region& region =
        instruction.add(loads ? "srcAddr" : "dstAddr", operand, loads ? Access::Read : Access::Write, transfer.unit);
    region.alignedTo(static_cast<uint16_t>(transfer.alignment));
    if (!transfer.contiguous) region.scatteredAt(transfer.offsets, transfer.count);
    instruction.setParameters(&transfer);
    core.issue(instruction);
}

bool liesInUse(const Transfer& transfer, Core& core) {
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < transfer.count; ++i) farthest = std::max(farthest, transfer.offsets[i]);
    const uint64_t end = core.memory().reached(Space::UB);
    return (transfer.address & (transfer.alignment - 1)) == 0 && transfer.address < end &&
           uint64_t{farthest} + transfer.unit <= end - transfer.address;
}

template <const Operation& operation, void (*move)(const Transfer&, Core&)>
void perform(const Transfer& transfer, Core& core, const void* held) {
    if (isWatched(core)) {
        const WatchedScope scope(core);
        issue(operation, transfer, core);
        return scope.announce(*transfer.call, held);
    }
    liesInUse(transfer, core) ? move(transfer, core) : issue(operation, transfer, core);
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
        core.fault(Kind::BadParameter, "StoreUnAlign has no count, and no Squeeze before it has counted one",
                   "call Squeeze with GatherMaskMode::STORE_REG before each such store");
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
    const char* const name = call.op == RegisterOp::Store ? "count" : "postUpdateStride";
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

// Most loads and stores move one whole register as it is. Null unless nothing more than that needs doing.
[[gnu::always_inline]] inline std::byte* plainPlace(RegisterShape reg, ElementType inMemory, device::UbAddress pointer,
                                                    Core& core) {
    const uint64_t base = core.memory().base(Space::UB);
    const uint64_t address = pointer.value < base ? pointer.value : pointer.value - base;
    const uint64_t end = core.memory().reached(Space::UB);
    const bool plain = runsUnseen(core) && reg.registers == 1 && reg.type == inMemory &&
                       inMemory != ElementType::Other && address % kBlockBytes == 0 && address < end &&
                       kRegisterBytes <= end - address;
    return plain ? core.at(Space::UB, address) : nullptr;
}

void loadFrom(const RegisterCall& call, Core& core, uint64_t address, const vector_align* ureg) {
    checkForm(rowOf(call.op), call, core);
    Transfer transfer;
    transfer.call = &call;
    transfer.address = address;
    transfer.alignment = kBlockBytes;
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
    perform<kLoad, moveIn>(transfer, core, ureg);
}

void storeTo(const RegisterCall& call, Core& core, uint64_t address, vector_align* ureg) {
    checkForm(rowOf(call.op), call, core);
    Transfer transfer;
    transfer.call = &call;
    transfer.address = address;
    transfer.alignment = kBlockBytes;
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
    Joined joined;
    transfer.image = imageOf(call, joined.image);
    if (ureg != nullptr) planUnaligned(transfer, unaligned, *ureg, joined);
    perform<kStore, moveOut>(transfer, core, ureg);
}

}  // namespace

const Transfer* transferOf(const Instruction& instruction) {
    const bool moves = instruction.operation == &kLoad || instruction.operation == &kStore;
    return moves ? instruction.parameters<const Transfer*>() : nullptr;
}

const std::byte* readImage(const Transfer& transfer, Core& core, Scratch& room) {
    if (transfer.contiguous) return core.at(Space::UB, transfer.address);
    std::memset(room, 0, sizeOf(transfer.call->dst));
    transfer.forEachPiece([&, unit = transfer.unit](uint64_t address, int32_t place) {
        copyLane(room.bytes + place, core.at(Space::UB, address), unit);
    });
    return room;
}

}  // namespace belay::machine

namespace belay::device {

using namespace machine;

void load(const RegisterCall& call, UbAddress from) {
    Core& core = Core::enter(rowOf(call.op).api);
    const bool whole = call.op == RegisterOp::LoadAlign && call.options.mode == 0 && call.out[1] == nullptr;
    if (const std::byte* place = whole ? plainPlace(call.dst, call.src.type, from, core) : nullptr)
        return copyRegister(call.out[0], place);
    if (admit(core)) loadFrom(call, core, addressOf(from, core), nullptr);
}

void store(const RegisterCall& call, UbAddress to, vector_align* held) {
    Core& core = Core::enter(rowOf(call.op).api);
    const bool whole = call.op == RegisterOp::StoreAlign && call.in[1] == nullptr &&
                       call.options.mode == static_cast<uint8_t>(AscendC::Reg::StoreDist::DIST_NORM) &&
                       allOn(call.mask, strideOf(call.src));
    if (std::byte* place = whole ? plainPlace(call.src, call.dst.type, to, core) : nullptr)
        return copyRegister(place, call.in[0]);
    if (admit(core)) storeTo(call, core, addressOf(to, core), held);
}

void primeLoad(vector_align& ureg, UbAddress from) {
    Core& core = Core::enter("LoadUnAlignPre");
    ureg.primed = true;
    if (!admit(core)) return;
    ureg.fetched = static_cast<uint16_t>(addressOf(from, core) / kBlockBytes + 1);
    if (isWatched(core))
        WatchedScope(core).announce({RegisterOp::LoadUnAlignPre, {}, {}, {}, {}, {}, nullptr, 0}, &ureg);
}

void loadPrimed(const RegisterCall& call, UbAddress from, vector_align& ureg) {
    Core& core = Core::enter("LoadUnAlign");
    if (!admit(core)) return;
    const uint64_t address = addressOf(from, core);
    if (!ureg.primed && address % kBlockBytes != 0) {
        core.fault(Kind::BadParameter,
                   fmt::format("LoadUnAlign starts inside a block, at byte {} of UB, but ureg holds nothing", address),
                   "call LoadUnAlignPre with the same ureg and address first");
    }
    const uint64_t fetched = std::exchange(ureg.fetched, 0);
    if (fetched != 0 && fetched != address / kBlockBytes + 1 && address % kBlockBytes != 0) {
        core.fault(Kind::BadParameter,
                   fmt::format("LoadUnAlign starts at byte {} of UB, but ureg holds the block at byte {}", address,
                               (fetched - 1) * kBlockBytes),
                   "give LoadUnAlignPre the same address");
    }
    loadFrom(call, core, address, &ureg);
}

void storeSqueezedRest(const RegisterCall& call, UbAddress to, vector_align& held) {
    Core& core = Core::enter("StoreUnAlignPost");
    if (admit(core)) storeTo(call, core, addressOf(to, core) + core.state<Squeezed>().stored, &held);
}

}  // namespace belay::device
