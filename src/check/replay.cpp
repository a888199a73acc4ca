#include "check/replay.h"

#include "check/byte_set.h"
#include "isa/copy/to_cube.h"
#include "isa/vector/lane_bits.h"

namespace belay::check {
namespace {

using isa::CompareRegister;
using machine::Access;
using machine::Instruction;

static_assert(sizeof(RegisterBits) == sizeof(CompareRegister));

constexpr uint64_t kMirrorAlignment = 64;

// Calls move(the run in the core's memory, its place in `flat`, bytes).
template <typename Move>
void forEachPlace(machine::Core& core, const Region& region, std::byte* flat, Move&& move) {
    machine::Core& holder = core.holderOf(region);
    region.forEachRun([&](uint64_t address, uint64_t bytes) {
        std::byte* const run = holder.at(region.space, address);
        // The commonest short run, which is too short to be worth a call.
        bytes == 4 ? move(run, flat, std::integral_constant<size_t, 4>()) : move(run, flat, bytes);
        flat += bytes;
    });
}

void copyIn(machine::Core& core, const Region& region, std::byte* flat) {
    forEachPlace(core, region, flat,
                 [](std::byte* run, std::byte* from, auto bytes) { std::memcpy(run, from, bytes); });
}

void addDifferences(const std::byte* a, const std::byte* b, std::byte* __restrict differences, uint64_t bytes) {
    for (uint64_t i = 0; i < bytes; ++i) differences[i] |= a[i] ^ b[i];
}

}  // namespace

void copyOut(machine::Core& core, const Region& region, std::byte* flat) {
    forEachPlace(core, region, flat, [](std::byte* run, std::byte* to, auto bytes) { std::memcpy(to, run, bytes); });
}

void Replay::prepare(const Instruction& instruction, const Span* hulls, uint32_t inputs) {
    const std::span<const Region> regions = instruction_.emplace(instruction).regions();
    inputs_ = inputs;
    outputs_ = overwritten_ = 0;
    for (size_t i = 0; i < regions.size(); ++i) {
        const Region& region = regions[i];
        const bool needed = isOutput(region) || !isOnChip(region) || ((inputs >> i) & 1) != 0;
        starts_[i + 1] = starts_[i] + (needed && region.run != 0 ? region.bytes() : 0);
        if (!isOutput(region)) continue;
        outputs_ |= 1U << i;
        // An output that is no input needs no restoring, because the real run overwrites it.
        for (size_t j = 0; j < regions.size(); ++j) {
            if (isInput(regions[j]) && region.space == regions[j].space && hulls[i].overlaps(hulls[j]))
                overwritten_ |= 1U << i;
        }
    }
    imageBytes_ = starts_[regions.size()] + sizeof(uint64_t);
    if (images_.size() < ImageCount * imageBytes_) images_.resize(ImageCount * imageBytes_);
    forEachBit(inputs_, [&](int i) { std::memset(image(Undefined, i), 0, starts_[i + 1] - starts_[i]); });
    forEachBit(outputs_, [&](int i) { std::memset(image(Reached, i), 0, starts_[i + 1] - starts_[i]); });
    mirrorGlobalMemory(hulls);
    forEachBit(inputs_ | overwritten_, [&](int i) { copyOut(core_, regions[i], image(Saved, i)); });
}

// No instruction has operands in two allocations, so all its regions there move together.
void Replay::mirrorGlobalMemory(const Span* hulls) {
    Overlap all;
    uint32_t global = 0;
    for (size_t i = 0; i < instruction_->regions().size(); ++i) {
        if (isOnChip(instruction_->region(i)) || instruction_->region(i).run == 0) continue;
        all.add(hulls[i].begin, hulls[i].end);
        global |= 1U << i;
    }
    if ((global & (inputs_ | outputs_)) == 0) return;
    const uint64_t first = all.span.begin / kMirrorAlignment * kMirrorAlignment;
    if (mirror_.size() < all.span.end - first) mirror_ = machine::Mapping(all.span.end - first, kMirrorAlignment);
    forEachBit(global, [&](int i) {
        Region& region = instruction_->region(i);
        if (region.access == Access::Read) {
            copyOut(core_, region, image(Saved, i));
        } else {
            std::memset(image(Saved, i), 0, starts_[i + 1] - starts_[i]);
        }
        region.address += mirror_.address() - first;
        if (isInput(region)) copyIn(core_, region, image(Saved, i));
    });
}

void Replay::alterInputs(Probe probe) {
    forEachBit(inputs_, [&](int i) {
        const Region& input = instruction_->region(i);
        applyProbe(probe, input.type, image(Saved, i), image(Undefined, i), image(Trial, i),
                   starts_[i + 1] - starts_[i]);
        copyIn(core_, input, image(Trial, i));
    });
}

void Replay::restore() {
    forEachBit(inputs_ | overwritten_, [&](int i) { copyIn(core_, instruction_->region(i), image(Saved, i)); });
}

void Replay::executeInto(Image which) {
    instruction_->operation->execute(*instruction_, core_);
    forEachBit(outputs_, [&](int i) { copyOut(core_, instruction_->region(i), image(which, i)); });
    restore();
}

void Replay::run(RegisterBits& inRegister) {
    auto& held = core_.state<CompareRegister>();
    const CompareRegister before = held;
    executeInto(Result);
    const CompareRegister after = held;
    RegisterBits reached = {};
    const bool chooses = instruction_->pipe == Pipe::V && instruction_->operation->flow != machine::Flow::Moved;
    for (const Probe probe : std::span(kProbes).first(chooses ? std::size(kProbes) : 1)) {
        alterInputs(probe);
        applyProbe(probe, ElementType::Uint8, before.bytes, inRegister.data(), held.bytes, sizeof(held));
        executeInto(Trial);
        addDifferences(after.bytes, held.bytes, reached.data(), reached.size());
        forEachBit(outputs_, [&](int i) {
            addDifferences(image(Result, i), image(Trial, i), image(Reached, i), starts_[i + 1] - starts_[i]);
        });
    }
    held = before;
    inRegister = reached;
}

bool Replay::decidesSize() {
    const auto resolvedBytes = [&] {
        Instruction trial = *instruction_;
        trial.operation->resolve(trial, core_);
        uint64_t bytes = 0;
        forEachBit(outputs_, [&](int i) { bytes += trial.region(i).bytes(); });
        return bytes;
    };
    alterInputs(Probe::Highest);
    const uint64_t most = resolvedBytes();
    alterInputs(Probe::Lowest);
    const uint64_t least = resolvedBytes();
    restore();
    // The list of addresses is shared with the real instruction.
    resolvedBytes();
    return most != least;
}

}  // namespace belay::check
