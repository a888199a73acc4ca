#include "check/register_values.h"

#include "belay/ascendc/vector_select.h"

namespace belay::check {

using isa::bytesAt;
using isa::kRegisterBytes;
using isa::Mask;
using isa::outputSize;
using isa::RegisterCall;
using isa::RegisterOp;
using isa::RegisterShape;
using isa::Scratch;
using isa::Transfer;

namespace {

constexpr RegisterShape kMaskShape = {ElementType::Uint8, 0};

// One operand of a call.
struct Input {
    Input(const void* operand, RegisterShape itsShape) : value(operand), shape(itsShape) {}

    void setTwin(const void* twin) {
        defined = twin == value;
        if (defined) return;
        for (uint32_t i = 0; i < isa::sizeOf(shape); ++i) undefined.bytes[i] = bytesAt(twin)[i] ^ bytesAt(value)[i];
    }

    const void* probed(Probe probe) {
        if (defined) return value;
        // A pair of registers holds the low halves of its elements in one and the high halves in the other.
        const ElementType type =
            shape.registers == 2 && shape.type == ElementType::Int64 ? ElementType::Int32 : shape.type;
        applyProbe(probe, type, bytesAt(value), undefined.bytes, trial.bytes, isa::sizeOf(shape));
        return trial.bytes;
    }

    const void* value;
    RegisterShape shape;
    bool defined = true;
    Scratch undefined;
    Scratch trial;
};

// No choice of values shows that a test for equality depends on a lane. Testing the undefined bits for zero does.
void addUndefinedLanes(RegisterCall comparison, const Input* inputs, machine::Core& core, Scratch& result) {
    using enum ElementType;
    constexpr ElementType kWords[] = {Uint8, Uint16, Uint32, Uint64};
    Mask lanes{};
    comparison.op = RegisterOp::Compares;
    comparison.options.mode = static_cast<uint8_t>(AscendC::CMPMODE::NE);
    comparison.src.type = kWords[std::countr_zero(bytesOf(comparison.src.type))];
    comparison.in[1] = nullptr;
    comparison.scalar = 0;
    comparison.out[0] = &lanes;
    for (const Input& input : std::span(inputs, 2)) {
        if (input.defined) continue;
        comparison.in[0] = input.undefined.bytes;
        isa::carryOut(comparison, core);
        for (size_t i = 0; i < sizeof(lanes); ++i) result.bytes[i] |= bytesAt(&lanes)[i];
    }
}

}  // namespace

// What a call gives, and the bits in which trials of it give something else. Neither touches the real outputs.
class RegisterValues::Outputs {
public:
    template <typename Run>
    Outputs(const RegisterCall& call, Run&& run) {
        runInto(values, call, run);
        for (size_t i = 0; i < 2 && call.out[i] != nullptr; ++i) std::memset(undefined[i], 0, outputSize(call, i));
    }

    template <typename Run>
    void addTrial(const RegisterCall& trial, Run&& run) {
        Scratch results[2];
        runInto(results, trial, run);
        for (size_t i = 0; i < 2 && trial.out[i] != nullptr; ++i) {
            const uint32_t bytes = outputSize(trial, i);
            for (uint32_t k = 0; k < bytes; ++k) undefined[i].bytes[k] |= results[i].bytes[k] ^ values[i].bytes[k];
        }
    }

    Scratch values[2];
    Scratch undefined[2];

private:
    template <typename Run>
    static void runInto(Scratch* results, RegisterCall call, Run&& run) {
        for (size_t i = 0; i < 2 && call.out[i] != nullptr; ++i)
            call.out[i] = std::memcpy(results[i], call.out[i], outputSize(call, i));
        run(call);
    }
};

const void* RegisterValues::twinOf(const void* operand, uint32_t bytes, Scratch& room) const {
    const void* result = operand;
    for (const Twin& each : twins_) {
        const uint64_t offset = reinterpret_cast<uint64_t>(each.at) - reinterpret_cast<uint64_t>(operand);
        const uint32_t part = std::min(bytes, kRegisterBytes);
        if (offset >= bytes || offset % part != 0 || std::memcmp(each.at, each.value, part) != 0) continue;
        if (result == operand) result = std::memcpy(room, operand, bytes);
        std::memcpy(room.bytes + offset, each.twin, part);
    }
    return result;
}

void RegisterValues::forget(const RegisterCall& call) {
    for (size_t i = 0; i < 2 && call.out[i] != nullptr; ++i) {
        std::erase_if(twins_, [&](const Twin& each) {
            return reinterpret_cast<uint64_t>(each.at) - reinterpret_cast<uint64_t>(call.out[i]) < outputSize(call, i);
        });
    }
}

void RegisterValues::keep(const RegisterCall& call, const Outputs& outputs) {
    forget(call);
    for (size_t i = 0; i < 2 && call.out[i] != nullptr; ++i) {
        const uint32_t part = std::min(outputSize(call, i), kRegisterBytes);
        for (uint32_t at = 0; at < outputSize(call, i); at += part) {
            const std::byte* const undefined = outputs.undefined[i].bytes + at;
            if (std::all_of(undefined, undefined + part, [](std::byte bits) { return bits == std::byte{0}; })) continue;
            Twin& added = twins_.emplace_back();
            added.at = bytesAt(call.out[i]) + at;
            std::memcpy(added.value, outputs.values[i].bytes + at, part);
            // Each bit of a mask stands alone. A byte of a number does not.
            for (uint32_t k = 0; k < part; ++k) {
                const bool whole = part != sizeof(Mask) && undefined[k] != std::byte{0};
                added.twin[k] = added.value[k] ^ (whole ? std::byte{0xFF} : undefined[k]);
            }
        }
    }
}

void RegisterValues::followCall(const RegisterCall& call) {
    if (twins_.empty() || call.out[0] == nullptr || core_.launch().skipsArithmetic) return;
    const bool readsDst = call.options.merges || isa::rowOf(call.op).readsDst;
    Input inputs[] = {{call.in[0], call.src},
                      {call.in[1], call.src},
                      {call.mask, kMaskShape},
                      {call.carry, kMaskShape},
                      {call.out[0], call.dst}};
    for (Input& input : std::span(inputs).first(std::size(inputs) - (readsDst ? 0 : 1))) {
        Scratch room;
        input.setTwin(twinOf(input.value, isa::sizeOf(input.shape), room));
    }
    if (std::ranges::all_of(inputs, &Input::defined)) return forget(call);

    const auto run = [&](const RegisterCall& each) { isa::carryOut(each, core_); };
    Outputs outputs(call, run);
    for (const Probe probe : kProbes) {
        RegisterCall trial = call;
        trial.in[0] = inputs[0].probed(probe);
        trial.in[1] = inputs[1].probed(probe);
        trial.mask = static_cast<const Mask*>(inputs[2].probed(probe));
        trial.carry = static_cast<const Mask*>(inputs[3].probed(probe));
        trial.out[0] = const_cast<void*>(inputs[4].probed(probe));
        outputs.addTrial(trial, run);
    }
    if (call.op == RegisterOp::Compare || call.op == RegisterOp::Compares)
        addUndefinedLanes(call, inputs, core_, outputs.undefined[0]);
    keep(call, outputs);
}

void RegisterValues::followLoad(const Transfer& transfer, Span hull) {
    const RegisterCall& call = *transfer.call;
    if (hull.begin == hull.end) return forget(call);
    const ByteSet& undefined = undefined_.inUnifiedBuffer(hull.end);
    if (!undefined.mayHaveAny(hull)) return forget(call);
    undefined_.noteLoadIntoRegister(hull);
    Scratch room;
    Scratch inverted;
    const std::byte* const image = readImage(transfer, core_, room);
    std::memcpy(inverted, image, transfer.contiguous ? transfer.unit : isa::sizeOf(call.dst));
    transfer.forEachPiece([&](uint64_t address, int32_t place) {
        anyWord(address, address + transfer.unit, [&](uint64_t word, uint64_t bits) {
            forEachBit(bits & undefined.load(word), [&](int bit) {
                const uint64_t byte = word * 64 + bit;
                inverted.bytes[byte - address + place] ^= undefined_.maskBits().undefinedBitsAt(byte);
            });
            return false;
        });
    });
    Outputs outputs(call, [&](const RegisterCall& each) { isa::fillRegisters(each, image); });
    outputs.addTrial(call, [&](const RegisterCall& each) { isa::fillRegisters(each, inverted.bytes); });
    keep(call, outputs);
}

void RegisterValues::followStore(const Transfer& transfer, Span hull) {
    if (hull.begin == hull.end) return;
    ByteSet& undefined = undefined_.inUnifiedBuffer(hull.end);
    if (undefined.mayHaveAny(hull)) {
        transfer.forEachPiece(
            [&](uint64_t address, int32_t) { undefined.assign(address, address + transfer.unit, false); });
    }
    const RegisterCall& call = *transfer.call;
    if (twins_.empty()) return;
    Scratch room[3];
    RegisterCall twin = call;
    twin.in[0] = twinOf(call.in[0], isa::sizeOf(call.src), room[0]);
    if (call.op == RegisterOp::StoreAlign) twin.in[1] = twinOf(call.in[1], kRegisterBytes, room[1]);
    if (twin.in[0] == call.in[0] && twin.in[1] == call.in[1]) return;
    const std::byte* const image = isa::imageOf(twin, room[2]);
    transfer.forEachPiece([&](uint64_t address, int32_t place) {
        // What an unaligned store held back has lost its twin.
        for (int32_t i = std::max(0, -place); i < static_cast<int32_t>(transfer.unit); ++i) {
            if (image[place + i] == transfer.image[place + i]) continue;
            undefined.assign(address + i, address + i + 1, true);
            MaskBits& bits = undefined_.maskBits();
            call.src.registers == 0 ? bits.set(address + i, image[place + i] ^ transfer.image[place + i])
                                    : bits.forget(Span{address + i, address + i + 1});
            undefined_.noteStoreFromRegister(address + i);
        }
    });
}

}  // namespace belay::check
