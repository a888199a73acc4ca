// Calls whose results are masks.
#include "isa/register/runs.h"

namespace belay::isa::runs {
namespace {

using AscendC::Reg::MaskPattern;

// One byte for each bit, so that masks can be shuffled as registers are.
void spread(void* to, const Mask& mask) {
    static constexpr auto kOnes = [] {
        std::array<uint8_t, kRegisterBytes> ones{};
        ones.fill(1);
        return ones;
    }();
    blendBytes(to, kOnes.data(), kZeros, mask);
}

}  // namespace

Mask repeatBits(const void* bits, uint32_t stride) {
    Mask packed{};
    std::memcpy(&packed, bits, sizeof(Mask) / stride);
    Scratch bytes;
    spread(bytes, packed);
    widenLanes(bytes, bytes, stride, 1);
    return wholeLanes(nonZeroBytes(bytes), stride);
}

Mask packBits(const Mask& mask, uint32_t stride) {
    Scratch bytes;
    Scratch packed = {};
    spread(bytes, mask);
    narrowLanes(packed, bytes, stride, 1);
    return nonZeroBytes(packed);
}

void createMask(const RegisterCall& call, Core&) {
    const auto pattern = static_cast<MaskPattern>(call.scalar);
    const uint32_t lanes = lanesOf(call.src);
    const uint32_t stride = strideOf(call.src);
    Mask& mask = maskAt(call.out[0]);
    if (pattern == MaskPattern::M3 || pattern == MaskPattern::M4) {
        mask = {};
        for (uint32_t i = 0; i < lanes; i += pattern == MaskPattern::M3 ? 3 : 4) set(mask, i * stride);
        return;
    }
    const uint32_t counts[16] = {lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, lanes / 2, lanes / 4};
    mask = firstLanes(counts[call.scalar % 16], stride);
}

void updateMask(const RegisterCall& call, Core&) {
    maskAt(call.out[0]) = firstLanes(static_cast<uint32_t>(call.scalar), strideOf(call.src));
}

void maskFromBits(const RegisterCall& call, Core& core) {
    const uint32_t stride = laneBytesOf(call.src);
    const bool fromRegister = call.op == RegisterOp::MaskFromRegister;
    maskAt(call.out[0]) = repeatBits(fromRegister ? bytesAt(call.in[0]) + call.scalar * sizeof(Mask) / stride
                                                  : bytesAt(controlOf(core).mask.bits.words),
                                     stride);
}

void maskLogic(const RegisterCall& call, Core&) {
    maskAt(call.out[0]) = maskFrom([&](uint32_t i) {
        const uint64_t a = maskAt(call.in[0]).words[i];
        const uint64_t b = call.in[1] != nullptr ? maskAt(call.in[1]).words[i] : 0;
        const uint64_t on = call.mask != nullptr ? call.mask->words[i] : ~uint64_t{0};
        switch (call.op) {
            case RegisterOp::MaskNot:
                return ~a & on;
            case RegisterOp::MaskAnd:
                return a & b & on;
            case RegisterOp::MaskXor:
                return (a ^ b) & on;
            case RegisterOp::MaskSelect:
                return (a & on) | (b & ~on);
            default:
                return (a | b) & on;
        }
    });
}

void maskShuffle(const RegisterCall& call, Core&) {
    const Mask& src = maskAt(call.in[0]);
    const bool high = call.options.mode != 0;
    if (call.op == RegisterOp::MaskPack) {
        const Mask low = packBits(src, 2);
        maskAt(call.out[0]) = high ? Mask{{0, 0, low.words[0], low.words[1]}} : low;
        return;
    }
    if (call.op == RegisterOp::MaskUnPack) {
        const Mask doubled = repeatBits(&src.words[high ? 2 : 0], 2);
        maskAt(call.out[0]) = maskFrom([&](uint32_t i) { return doubled.words[i] & lowestBits(2); });
        return;
    }
    Scratch both;
    std::byte* const second = both.bytes + kRegisterBytes;
    spread(both, src);
    spread(second, maskAt(call.in[1]));
    if (call.op == RegisterOp::MaskInterleave) {
        zipLanes(both, both, second, laneBytesOf(call.src));
    } else {
        unzipLanes(both, second, both, laneBytesOf(call.src));
    }
    maskAt(call.out[0]) = nonZeroBytes(both);
    maskAt(call.out[1]) = nonZeroBytes(second);
}

}  // namespace belay::isa::runs
