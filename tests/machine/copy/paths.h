// Runs a copy along one path, and compares every byte of its destination.
#pragma once

#include <random>

#include "belay/ascendc/copy.h"
#include "belay/ascendc/core_info.h"
#include "support/compare.h"
#include "support/device.h"

namespace belay::test {

using namespace AscendC;
using enum TPosition;
using enum ElementType;
using Bytes = std::vector<uint8_t>;
using device::Operand;

constexpr uint32_t kSize = 16384;
constexpr Arch k2201 = Arch::Dav2201;
constexpr Arch k3510 = Arch::Dav3510;

inline Bytes noise(uint32_t seed) {
    std::mt19937 random(seed);
    Bytes bytes(kSize);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random());
    return bytes;
}

inline const Bytes kSource = noise(1);
inline const Bytes kBackground = noise(2);

// What the destination should hold, built from the reference's own description of each call.
struct Expected : Bytes {
    Expected() : Bytes(kBackground) {}
    void copy(size_t to, size_t from, size_t bytes) {
        for (size_t i = 0; i < bytes; ++i) at(to + i) = kSource.at(from + i);
    }
    void fill(size_t to, size_t bytes, const void* element, size_t size) {
        for (size_t i = 0; i < bytes; ++i) at(to + i) = static_cast<const uint8_t*>(element)[i % size];
    }
    void zero(size_t to, size_t bytes) { fill(to, bytes, "", 1); }
};

struct Path {
    Arch arch;
    TPosition to;
    TPosition from;
    ElementType type = Half;
};

using Call = std::function<void(Operand dst, Operand src)>;

inline bool onCube(TPosition position) { return position != GM && device::spaceOf(position) != Space::UB; }
inline bool isCube() { return device::coreKind() == device::CoreKind::Cube; }

// Runs the call from kSource onto kBackground and compares every byte of the destination.
inline testing::AssertionResult gives(const Path& path, const Bytes& expected, const Call& call) {
    Device device(path.arch, onCube(path.to) || onCube(path.from) ? KernelType::Cube : KernelType::Vector);
    const uint32_t size = path.to == C2 || path.to == C2PIPE2GM ? 1024 : kSize;
    const auto source = device.upload(kSource);
    const auto target = device.upload(kBackground);
    Bytes result;
    const auto ran = device.runs([&] {
        const LocalTensor<uint8_t> localSource(path.from, kSize, kSize);
        const LocalTensor<uint8_t> localTarget(path.to, 0, size);
        if (path.from != GM) poke(localSource, kSource);
        if (path.to != GM) poke(localTarget, Bytes(kBackground.begin(), kBackground.begin() + size));
        Operand dst = path.to == GM ? target.operand() : localTarget.operand();
        Operand src = path.from == GM ? source.operand() : localSource.operand();
        dst.type = src.type = path.type;
        call(dst, src);
        result = path.to == GM ? Device::download(target) : peek(localTarget, size);
    });
    return ran ? sameBits(result, Bytes(expected.begin(), expected.begin() + size)) : ran;
}

inline size_t blocksUp(size_t bytes) { return (bytes + 31) / 32 * 32; }

}  // namespace belay::test
