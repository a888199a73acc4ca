#include "check/probe.h"

#include <cstring>

namespace belay::check {
namespace {

using enum ElementType;

constexpr TypeSet kSigned = {Int8, Int16, Int32, Int64};
constexpr TypeSet kFloats = {Fp8E4M3, Fp8E5M2, Half, BFloat16, Float, Double};
// The top byte of a large finite number in each of those formats.
constexpr uint64_t kLargeFloat = 0x7B;

// Eight bytes of elements.
uint64_t patternOf(Probe probe, ElementType type) {
    const uint64_t bits = bitsOf(type);
    const uint64_t ones = ~uint64_t{0} >> (64 - bits);
    const uint64_t sign = uint64_t{1} << (bits - 1);
    uint64_t element = probe == Probe::Highest ? ones : 0;
    if (kSigned.contains(type)) element ^= sign;
    if (kFloats.contains(type)) element = kLargeFloat << (bits - 8) | ones >> 8 | (probe == Probe::Lowest ? sign : 0);
    return element * (~uint64_t{0} / ones);
}

}  // namespace

void applyProbe(Probe probe, ElementType type, const std::byte* values, const std::byte* undefined, std::byte* out,
                uint64_t bytes) {
    const uint64_t pattern = patternOf(probe, type);
    const auto apply = [&](uint64_t at, size_t count) {
        uint64_t value = 0;
        uint64_t replaced = 0;
        std::memcpy(&value, values + at, count);
        std::memcpy(&replaced, undefined + at, count);
        value ^= replaced & (probe == Probe::Inverted ? replaced : value ^ pattern);
        std::memcpy(out + at, &value, count);
    };
    uint64_t at = 0;
    for (; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) apply(at, sizeof(uint64_t));
    if (at < bytes) apply(at, bytes - at);
}

}  // namespace belay::check
