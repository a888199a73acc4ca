// How the bytes of a load are spread over registers, and how those of a store are collected from them.
#include "isa/register/runs.h"
#include "isa/register/transfer.h"

namespace belay::isa {
namespace {

using AscendC::Reg::MaskDist;
using AscendC::Reg::StoreDist;

enum class Spread : uint8_t { Absent, Plain, Broadcast, Doubled, Halved, Unpacked, Parted, OneBlock, ToBlocks };

struct LoadRow {
    Spread spread;
    uint16_t bytes;
    uint8_t elementBytes;
};

// By LoadDist.
constexpr LoadRow kLoads[] = {{Spread::Plain, 256, 1},    {Spread::Broadcast, 1, 1},  {Spread::Broadcast, 2, 2},
                              {Spread::Broadcast, 4, 4},  {Spread::Absent, 0, 0},     {Spread::Absent, 0, 0},
                              {Spread::Doubled, 128, 1},  {Spread::Doubled, 128, 2},  {Spread::Halved, 512, 1},
                              {Spread::Halved, 512, 2},   {Spread::Absent, 0, 0},     {Spread::Parted, 512, 1},
                              {Spread::Parted, 512, 2},   {Spread::Unpacked, 128, 1}, {Spread::Unpacked, 128, 2},
                              {Spread::OneBlock, 32, 1},  {Spread::ToBlocks, 16, 2},  {Spread::ToBlocks, 32, 4},
                              {Spread::Unpacked, 128, 4}, {Spread::Parted, 512, 4},   {Spread::Unpacked, 64, 1}};

struct StoreRow {
    Extent extent;
    uint8_t zippedBytes = 0;  // of a lane, where two registers take turns
};

// By StoreDist, up to those that the reference does not describe.
constexpr StoreRow kStores[] = {{{256, 32, 1, 1}}, {{256, 32, 2, 2}}, {{256, 32, 4, 4}}, {{1, 1}},       {{2, 2}},
                                {{4, 4}},          {{128, 32, 2, 1}}, {{128, 32, 4, 2}}, {{512, 32}, 1}, {{512, 32}, 2},
                                {{128, 32, 8, 4}}, {{512, 32}, 4},    {{64, 32, 4, 1}}};

constexpr ElementType kUnsigned[] = {ElementType::Uint8, ElementType::Uint16, ElementType::Uint32};

[[noreturn]] void refuseDistribution(const RegisterCall& call, Core& core, const char* kind, bool pair) {
    const bool two = call.dst.registers == 2 || call.src.registers == 2;
    core.unsupported(fmt::format("{} {} for {}", kind, call.options.mode,
                                 pair  ? "a pair of registers"
                                 : two ? "RegTraitNumTwo"
                                       : "one register"));
}

void spreadOver(const RegisterCall& load, const std::byte* image) {
    const auto [spread, bytes, element] = kLoads[load.options.mode];
    std::byte* const dst = bytesAt(load.out[0]);
    Scratch other;
    switch (spread) {
        case Spread::Broadcast:
            return fillLanes(dst, {kUnsigned[element / 2], 1}, laneAt(image, 0, element));
        case Spread::Doubled:
            std::memcpy(dst, image, bytes);
            zipLanes(other, dst, dst, element);
            std::memcpy(dst, other, kRegisterBytes);
            return;
        case Spread::Unpacked:
            return widenLanes(dst, image, element * kRegisterBytes / bytes, element);
        case Spread::OneBlock:
            for (size_t at = 0; at < kRegisterBytes; at += kBlockBytes) std::memcpy(dst + at, image, kBlockBytes);
            return;
        case Spread::ToBlocks:
            for (uint32_t i = 0; i * element < kRegisterBytes; ++i)
                setLane(dst, i, element, laneAt(image, i * element / kBlockBytes, element));
            return;
        default:
            return unzipLanes(dst, spread == Spread::Parted ? load.out[1] : other.bytes, image, element);
    }
}

Mask maskOf(const std::byte* image, MaskDist dist) {
    if (dist == MaskDist::DIST_US) return runs::repeatBits(image, 2);
    Mask masks[2];
    std::memcpy(masks, image, dist == MaskDist::DIST_DS ? sizeof(masks) : sizeof(Mask));
    if (dist == MaskDist::DIST_NORM) return masks[0];
    const Mask low = runs::packBits(masks[0], 2);
    const Mask high = runs::packBits(masks[1], 2);
    return {{low.words[0], low.words[1], high.words[0], high.words[1]}};
}

}  // namespace

Extent extentOfLoad(const RegisterCall& call, Core& core) {
    const uint8_t dist = call.options.mode;
    if (call.op == RegisterOp::LoadMask) {
        static constexpr Extent kMasks[] = {{32, 32}, {16, 16}, {64, 32}};
        core.requireRange("dist", dist, 0, std::ssize(kMasks) - 1);
        return kMasks[dist];
    }
    const bool pair = call.out[1] != nullptr;
    if (dist == 0 && !pair) return {static_cast<uint16_t>(sizeOf(call.dst)), kBlockBytes};
    if (dist >= std::size(kLoads) || kLoads[dist].spread == Spread::Absent || call.dst.registers == 2 ||
        pair != (kLoads[dist].spread == Spread::Parted)) {
        refuseDistribution(call, core, "LoadDist", pair);
    }
    return {kLoads[dist].bytes, std::min<uint16_t>(kLoads[dist].bytes, kBlockBytes)};
}

Extent extentOfStore(const RegisterCall& call, Core& core) {
    const uint8_t dist = call.options.mode;
    if (call.op == RegisterOp::StoreMask) {
        core.requireRange("dist", dist, 0, 1);
        return dist == 0 ? Extent{32, 32} : Extent{16, 16};
    }
    const bool pair = call.in[1] != nullptr;
    if (static_cast<StoreDist>(dist) == StoreDist::DIST_NORM && !pair) {
        return {static_cast<uint16_t>(sizeOf(call.src)), kBlockBytes, static_cast<uint8_t>(strideOf(call.src)),
                static_cast<uint8_t>(laneBytesOf(call.src))};
    }
    if (dist >= std::size(kStores) || call.src.registers == 2 || pair != (kStores[dist].zippedBytes != 0)) {
        refuseDistribution(call, core, "StoreDist", pair);
    }
    return kStores[dist].extent;
}

void fillRegisters(const RegisterCall& load, const std::byte* image) {
    if (load.dst.registers == 0) {
        maskAt(load.out[0]) = maskOf(image, static_cast<MaskDist>(load.options.mode));
    } else if (load.dst.registers == 2) {
        unzipLanes(load.out[0], bytesAt(load.out[0]) + kRegisterBytes, image, strideOf(load.dst));
    } else if (load.options.mode == 0) {
        copyRegister(load.out[0], image);
    } else {
        spreadOver(load, image);
    }
}

const std::byte* imageOf(const RegisterCall& store, Scratch& room) {
    const std::byte* const src = bytesAt(store.in[0]);
    if (src == nullptr) return kZeros;
    if (store.src.registers == 2) {
        zipLanes(room, src, src + kRegisterBytes, strideOf(store.src));
        return room;
    }
    if (store.src.registers == 0) {
        const uint32_t stride = store.op == RegisterOp::StoreMask ? 1 + store.options.mode : laneBytesOf(store.dst);
        if (stride == 1) return src;
        const Mask packed = runs::packBits(maskAt(src), stride);
        std::memcpy(room, &packed, sizeof(packed));
        return room;
    }
    if (store.op != RegisterOp::StoreAlign || store.options.mode >= std::size(kStores)) return src;
    const auto& [extent, zippedBytes] = kStores[store.options.mode];
    if (zippedBytes != 0) {
        zipLanes(room, src, store.in[1], zippedBytes);
    } else if (extent.storedBytes < extent.laneBytes) {
        narrowLanes(room, src, extent.laneBytes, extent.storedBytes);
    } else {
        return src;
    }
    return room;
}

}  // namespace belay::isa
