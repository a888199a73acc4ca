#include "belay/ascendc/system.h"
#include <algorithm>
#include "api/entry.h"
#include "isa/copy/atomic.h"

namespace belay::device {
namespace {

// The number in the AI Core's name, read as hexadecimal.
constexpr chip::PerArch<uint32_t> kArchVersions = {0x220, 0x310};

// CTRL is not stored: each field is a view of the state that the instructions obey.
constexpr int kAtomicTypeAt = 6;
constexpr int kAtomicKindAt = 9;
constexpr int kCounterMaskAt = 56;

constexpr uint64_t bit(int at) { return uint64_t{1} << at; }

// The codes from 1 up. 0 turns atomics off.
constexpr ElementType kAtomicTypes[] = {ElementType::Float, ElementType::Half, ElementType::Int16,
                                        ElementType::Int32, ElementType::Int8, ElementType::BFloat16};

struct SaturationBit {
    int at;
    bool Saturation::*saturates;
    bool whenSet;
};

constexpr SaturationBit kSaturationBits[] = {{48, &Saturation::narrowFloats, false},
                                             {50, &Saturation::float8Nan, false},
                                             {53, &Saturation::integers, true},
                                             {59, &Saturation::casts, false},
                                             {60, &Saturation::global, true}};

constexpr uint64_t kSettableAnywhere = uint64_t{0b11111} << kAtomicTypeAt | bit(48) | bit(53) | bit(59);
constexpr chip::PerArch<uint64_t> kSettable = {kSettableAnywhere, kSettableAnywhere | bit(50) | bit(60)};

// The modes of the cube, which only a write of the whole register reaches.
constexpr uint64_t kCubeModesAnywhere = bit(46) | bit(47) | bit(51);
constexpr chip::PerArch<uint64_t> kCubeModes = {kCubeModesAnywhere, kCubeModesAnywhere | bit(45)};

std::array<std::pair<int, bool*>, 4> cubeModesOf(Control& control) {
    return {{{45, &control.product.hiFloat8},
             {46, &control.hf32.enabled},
             {47, &control.hf32.tiesTowardZero},
             {51, &control.product.alongNFirst}}};
}

uint64_t readControl(Core& core) {
    uint64_t control = controlOf(core).mask.counter ? bit(kCounterMaskAt) : 0;
    if (const AtomicMode atomic = controlOf(core).atomic; atomic.enabled()) {
        const uint64_t type = std::ranges::find(kAtomicTypes, atomic.type) - kAtomicTypes + 1;
        control |= type << kAtomicTypeAt | (static_cast<uint64_t>(atomic.op) - 1) << kAtomicKindAt;
    } else {
        control |= uint64_t{controlOf(core).idleAtomicKind} << kAtomicKindAt;
    }
    for (const auto& [at, saturates, whenSet] : kSaturationBits) {
        if (controlOf(core).saturation.*saturates == whenSet) control |= bit(at) & kSettable[core.arch().id];
    }
    for (const auto& [at, isOn] : cubeModesOf(controlOf(core))) control |= *isOn ? bit(at) : 0;
    return control;
}

uint64_t fieldOf(Core& core, int first, int last) {
    core.requireRange("startBit", first, 0, 63);
    core.requireRange("endBit", last, first, 63);
    return (~uint64_t{0} >> (63 - last + first)) << first;
}

void writeControl(Core& core, uint64_t field, uint64_t bits) {
    const uint64_t before = readControl(core);
    const uint64_t control = (before & ~field) | (bits & field);
    const uint64_t settable = kSettable[core.arch().id] | (~field == 0 ? kCubeModes[core.arch().id] : 0);
    if (const uint64_t fixed = (before ^ control) & ~settable; fixed != 0) {
        core.unsupported(fmt::format("changing CTRL[{}]", std::countr_zero(fixed)));
    }
    const auto type = static_cast<int64_t>(control >> kAtomicTypeAt & 0b111);
    const auto kind = static_cast<int64_t>(control >> kAtomicKindAt & 0b11);
    core.requireRange("CTRL[8:6]", type, 0, std::ssize(kAtomicTypes));
    core.requireRange("CTRL[10:9]", kind, 0, 2);
    controlOf(core).idleAtomicKind = static_cast<uint8_t>(kind);
    controlOf(core).atomic =
        type == 0 ? AtomicMode{} : AtomicMode{static_cast<AtomicKind>(kind + 1), kAtomicTypes[type - 1]};
    for (const auto& [at, saturates, whenSet] : kSaturationBits) {
        if ((field & kSettable[core.arch().id] & bit(at)) == 0) continue;
        controlOf(core).saturation.*saturates = ((control & bit(at)) != 0) == whenSet;
    }
    for (const auto& [at, isOn] : cubeModesOf(controlOf(core))) *isOn = (control & bit(at)) != 0;
}

}  // namespace

int64_t systemCycle() { return static_cast<int64_t>(Core::enter("GetSystemCycle").readSystemCounter()); }

uint32_t archVersion() { return kArchVersions[Core::enter("GetArchVersion").arch().id]; }

int64_t controlBits(int first, int last) {
    Core& core = Core::enter("GetCtrlSpr");
    const uint64_t field = fieldOf(core, first, last);
    return static_cast<int64_t>((readControl(core) & field) >> first);
}

void setControlBits(int first, int last, int64_t value) {
    Core& core = Core::enter("SetCtrlSpr");
    const uint64_t field = fieldOf(core, first, last);
    writeControl(core, field, static_cast<uint64_t>(value) << first);
}

// The reference gives 0 as the default of every bit that can change here but one.
void resetControlBits(int first, int last) {
    Core& core = Core::enter("ResetCtrlSpr");
    writeControl(core, fieldOf(core, first, last), (bit(60) & kSettable[core.arch().id]));
}

uint8_t& storeAtomicType(const char* api) { return controlOf(Core::enter(api)).storeAtomicType; }

}  // namespace belay::device
