// Calls that fill registers, or move lanes without looking at them.
#include "isa/register/runs.h"
#include "isa/vector/cast_scalar.h"
#include "isa/vector/elementwise.h"
#include "isa/vector/elementwise_table.h"

namespace belay::isa {

void fillLanes(void* to, RegisterShape shape, uint64_t bits) {
    const ElementType type = laneBytesOf(shape) == 1 ? ElementType::Uint8 : shape.type;
    const uint64_t scalars[] = {bits, KernelMode{.dst = type, .src = type}.packed()};
    elementwiseTable.fill(to, nullptr, nullptr, lanesOf(shape), scalars);
}

void selectLanes(void* to, const void* on, const void* off, RegisterShape shape, const Mask* mask) {
    const uint32_t stride = strideOf(shape);
    if (allOn(mask, stride)) {
        std::memmove(to, on, sizeOf(shape));
        return;
    }
    const Mask whole = wholeLanes(*mask, stride);
    if (shape.registers == 1) return blendBytes(to, on, off, whole);
    for (size_t at = 0; at < sizeOf(shape); at += kRegisterBytes) {
        blendBytes(bytesAt(to) + at, bytesAt(on) + at, bytesAt(off) + at,
                   runs::repeatBits(&whole.words[at == 0 ? 0 : 2], 2));
    }
}

namespace runs {

using enum ElementType;

void select(const RegisterCall& call, Core&) { selectLanes(call.out[0], call.in[0], call.in[1], call.dst, call.mask); }

void move(const RegisterCall& call, Core&) { commit(call, call.in[0]); }

void duplicate(const RegisterCall& call, Core&) {
    const uint32_t lane = call.options.mode != 0 ? lanesOf(call.src) - 1 : 0;
    const uint64_t bits = call.in[0] != nullptr ? laneAt(call.in[0], lane, laneBytesOf(call.src)) : call.scalar;
    if (allOn(call.mask, strideOf(call.dst))) return fillLanes(call.out[0], call.dst, bits);
    Scratch result;
    fillLanes(result, call.dst, bits);
    commit(call, result);
}

void arange(const RegisterCall& call, Core&) {
    const uint32_t lanes = lanesOf(call.dst);
    const uint32_t bytes = laneBytesOf(call.dst);
    // The number of lanes is a power of two, so flipping an index's bits counts it from the other end.
    const uint32_t flip = call.options.mode != 0 ? lanes - 1 : 0;
    void* const dst = call.out[0];
    for (uint32_t i = 0; i < lanes; ++i) {
        if (call.dst.type == Float) {
            storeElement(scalarOf<float>(&call.scalar) + static_cast<float>(i ^ flip), dst, i);
        } else if (call.dst.type == Half) {
            storeElement(half(static_cast<double>(scalarOf<half>(&call.scalar)) + (i ^ flip)), dst, i);
        } else {
            setLane(dst, i, bytes, call.scalar + (i ^ flip));
        }
    }
}

void interleave(const RegisterCall& call, Core&) {
    const uint32_t size = sizeOf(call.src);
    Scratch both[2];
    for (uint32_t at = 0; at < size; at += kRegisterBytes) {
        zipLanes(both[at / kRegisterBytes], bytesAt(call.in[0]) + at, bytesAt(call.in[1]) + at, laneBytesOf(call.src));
    }
    std::memcpy(call.out[0], both, size);
    std::memcpy(call.out[1], bytesAt(both) + size, size);
}

void deinterleave(const RegisterCall& call, Core&) {
    const uint32_t size = sizeOf(call.src);
    Scratch both[2];
    std::memcpy(both, call.in[0], size);
    std::memcpy(bytesAt(both) + size, call.in[1], size);
    for (uint32_t at = 0; at < size; at += kRegisterBytes) {
        unzipLanes(bytesAt(call.out[0]) + at, bytesAt(call.out[1]) + at, both[at / kRegisterBytes],
                   laneBytesOf(call.src));
    }
}

void pack(const RegisterCall& call, Core&) {
    constexpr size_t kHalf = kRegisterBytes / 2;
    Scratch result = {};
    for (size_t part = 0; part < call.src.registers; ++part) {
        narrowLanes(result.bytes + (call.options.mode + part) * kHalf, bytesAt(call.in[0]) + part * kRegisterBytes,
                    laneBytesOf(call.src), laneBytesOf(call.dst));
    }
    std::memcpy(call.out[0], result, kRegisterBytes);
}

void unpack(const RegisterCall& call, Core&) {
    constexpr size_t kHalf = kRegisterBytes / 2;
    const uint32_t bytes = laneBytesOf(call.dst);
    Scratch result;
    for (size_t part = 0; part < call.dst.registers; ++part) {
        widenLanes(result.bytes + part * kRegisterBytes, bytesAt(call.in[0]) + (call.options.mode + part) * kHalf,
                   bytes, laneBytesOf(call.src));
    }
    if (TypeSet(Int8, Int16, Int32).contains(call.src.type)) {
        const uint64_t sign = uint64_t{1} << (bitsOf(call.src.type) - 1);
        for (uint32_t i = 0; i < lanesOf(call.dst); ++i)
            setLane(result, i, bytes, (laneAt(result, i, bytes) ^ sign) - sign);
    }
    std::memcpy(call.out[0], result, sizeOf(call.dst));
}

void squeeze(const RegisterCall& call, Core&) {
    const uint32_t bytes = laneBytesOf(call.src);
    Scratch result = {};
    uint32_t next = 0;
    forEachLaneOn(*call.mask, bytes, [&](uint32_t i) { setLane(result, next++, bytes, laneAt(call.in[0], i, bytes)); });
    std::memcpy(call.out[0], result, kRegisterBytes);
}

void unsqueeze(const RegisterCall& call, Core&) {
    const uint32_t bytes = laneBytesOf(call.dst);
    for (uint32_t i = 0, before = 0; i < lanesOf(call.dst); before += isSet(*call.mask, bytes * i++) ? 1 : 0)
        setLane(call.out[0], i, bytes, before);
}

void permute(const RegisterCall& call, Core&) {
    const uint32_t bytes = laneBytesOf(call.src);
    const uint32_t lanes = lanesOf(call.src);
    Scratch result;
    for (uint32_t i = 0; i < lanes; ++i)
        setLane(result, i, bytes, laneAt(call.in[0], laneAt(call.in[1], i, bytes) & (lanes - 1), bytes));
    std::memcpy(call.out[0], result, sizeOf(call.dst));
}

void checkShuffle(const RegisterCall& call, Core& core) {
    if (call.out[0] == call.out[1]) core.refuse(Kind::BadParameter, "dstReg0 and dstReg1 are the same register");
}

void checkResize(const RegisterCall& call, Core& core) {
    const auto [wide, narrow] =
        call.op == RegisterOp::Pack ? std::pair(call.src, call.dst) : std::pair(call.dst, call.src);
    if (!isInteger(call.dst.type) || laneBytesOf(wide) != 2 * laneBytesOf(narrow))
        refuseTypes(core, call.dst.type, call.src.type);
    core.requireRange("the HighLowPart", call.options.mode, 0, 1);
    if (wide.registers == 2 && call.options.mode != 0) core.unsupported("HighLowPart::HIGHEST with RegTraitNumTwo");
}

}  // namespace runs
}  // namespace belay::isa
