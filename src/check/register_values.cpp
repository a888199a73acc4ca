#include "check/register_values.h"

namespace belay::check {

using machine::bytesAt;
using machine::kRegisterBytes;
using machine::Mask;
using machine::outputSize;
using machine::RegisterCall;
using machine::Scratch;
using machine::Transfer;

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

template <typename Run>
void RegisterValues::runBoth(const RegisterCall& call, RegisterCall twin, Run&& run) {
    RegisterCall real = call;
    Scratch values[2];
    Scratch twins[2];
    for (size_t i = 0; i < 2 && call.out[i] != nullptr; ++i) {
        real.out[i] = std::memcpy(values[i], call.out[i], outputSize(call, i));
        twin.out[i] = std::memcpy(twins[i], twin.out[i], outputSize(call, i));
    }
    run(real, false);
    run(twin, true);
    forget(call);
    for (size_t i = 0; i < 2 && call.out[i] != nullptr; ++i) {
        const uint32_t part = std::min(outputSize(call, i), kRegisterBytes);
        for (uint32_t at = 0; at < outputSize(call, i); at += part) {
            if (std::memcmp(values[i].bytes + at, twins[i].bytes + at, part) == 0) continue;
            Twin& added = twins_.emplace_back();
            added.at = bytesAt(call.out[i]) + at;
            std::memcpy(added.value, values[i].bytes + at, part);
            std::memcpy(added.twin, twins[i].bytes + at, part);
        }
    }
}

void RegisterValues::followCall(const RegisterCall& call) {
    if (twins_.empty() || call.out[0] == nullptr || core_.launch().skipsArithmetic) return;
    Scratch room[5];
    RegisterCall twin = call;
    for (size_t i = 0; i < 2; ++i) twin.in[i] = twinOf(call.in[i], machine::sizeOf(call.src), room[i]);
    twin.mask = static_cast<const Mask*>(twinOf(call.mask, sizeof(Mask), room[2]));
    twin.carry = static_cast<const Mask*>(twinOf(call.carry, sizeof(Mask), room[3]));
    if (call.options.merges || machine::rowOf(call.op).readsDst)
        twin.out[0] = const_cast<void*>(twinOf(call.out[0], machine::sizeOf(call.dst), room[4]));
    const auto inputsOf = [](const RegisterCall& c) { return std::tuple(c.in[0], c.in[1], c.mask, c.carry, c.out[0]); };
    if (inputsOf(twin) == inputsOf(call)) return forget(call);
    runBoth(call, twin, [&](const RegisterCall& each, bool) { machine::carryOut(each, core_); });
}

void RegisterValues::followLoad(const Transfer& transfer, Span hull) {
    const RegisterCall& call = *transfer.call;
    if (hull.begin == hull.end) return forget(call);
    const ByteSet& undefined = undefined_.inUnifiedBuffer(hull.end);
    if (!undefined.mayHaveAny(hull)) return forget(call);
    Scratch room;
    Scratch inverted;
    const std::byte* const image = readImage(transfer, core_, room);
    std::memcpy(inverted, image, transfer.contiguous ? transfer.unit : machine::sizeOf(call.dst));
    transfer.forEachPiece([&](uint64_t address, int32_t place) {
        anyWord(address, address + transfer.unit, [&](uint64_t word, uint64_t bits) {
            for (bits &= undefined.load(word); bits != 0; bits &= bits - 1)
                inverted.bytes[word * 64 + std::countr_zero(bits) - address + place] ^= std::byte{0xFF};
            return false;
        });
    });
    runBoth(call, call,
            [&](const RegisterCall& each, bool isTwin) { machine::fillRegisters(each, isTwin ? inverted : image); });
}

void RegisterValues::followStore(const Transfer& transfer, Span hull) {
    if (hull.begin == hull.end) return;
    ByteSet& undefined = undefined_.inUnifiedBuffer(hull.end);
    if (undefined.mayHaveAny(hull)) {
        transfer.forEachPiece(
            [&](uint64_t address, int32_t) { undefined.assign(address, address + transfer.unit, false); });
    }
    // A byte of a stored mask stands for several lanes, and one undefined lane should not spoil the others.
    const RegisterCall& call = *transfer.call;
    if (twins_.empty() || call.src.registers == 0) return;
    Scratch room[3];
    RegisterCall twin = call;
    twin.in[0] = twinOf(call.in[0], machine::sizeOf(call.src), room[0]);
    if (call.op == machine::RegisterOp::StoreAlign) twin.in[1] = twinOf(call.in[1], kRegisterBytes, room[1]);
    if (twin.in[0] == call.in[0] && twin.in[1] == call.in[1]) return;
    const std::byte* const image = machine::imageOf(twin, room[2]);
    transfer.forEachPiece([&](uint64_t address, int32_t place) {
        // What an unaligned store held back has lost its twin.
        for (int32_t i = std::max(0, -place); i < static_cast<int32_t>(transfer.unit); ++i) {
            if (image[place + i] == transfer.image[place + i]) continue;
            undefined.assign(address + i, address + i + 1, true);
            exposed_.withdraw((address + i) / ByteSet::kBlockBytes);
        }
    });
}

}  // namespace belay::check
