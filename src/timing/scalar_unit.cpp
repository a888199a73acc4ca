// The recorder's account of the scalar unit: its code, its accesses and cache, and its waits by polling.
#include <utility>

#include "belay/instrumentation.h"
#include "timing/recorder.h"

[[gnu::tls_model("initial-exec")]] __thread belay::instrumentation::ScalarWork belayScalarWork;

void belayEnterScalarLoop() { belayScalarWork.loop = reinterpret_cast<uintptr_t>(__builtin_return_address(0)); }

namespace belay::timing {

using machine::Access;
using machine::Caching;
using machine::Instruction;
using machine::kCacheLineBytes;
using machine::Region;

// What runs inside a vector function or a thread is the vector unit's.
void Recorder::takeScalarCode() {
    const auto [counts, loop] = std::exchange(belayScalarWork, {});
    if (functionDepth_ != 0 || threads_) return;
    const chip::ScalarTiming& costs = timing_.scalar;
    const auto of = [&counted = counts](instrumentation::ScalarClass kind) {
        return static_cast<double>(static_cast<int64_t>(counted[static_cast<size_t>(kind)]));
    };
    using enum instrumentation::ScalarClass;
    lead_ += (of(Simple) * costs.simple + of(Product) * costs.product + of(Division) * costs.division +
              of(Branch) * costs.branch + of(Call) * costs.call) /
             instrumentation::kPartsOfInstruction;
    if (loop != 0) scalarLoop_ = loop;
}

// Code that is long, or in a loop, is work of its own and not just the lead of the next call.
void Recorder::spendLead(uint32_t call) {
    const machine::CallSite site = scalarLoop_ != 0 ? std::exchange(scalarLoop_, 0) : tape_.calls[call].site;
    scalarCall_ = callOf({site, kScalarCode, Pipe::S}, kScalarCode);
    tape_.calls[scalarCall_].busy += lead_;
    scalarCycles_ += std::exchange(lead_, 0);
}

void Recorder::flushScalarWork() {
    Op& op = tape_.ops.append({});
    op.cycles = static_cast<float>(std::exchange(scalarCycles_, 0));
    op.call = scalarCall_;
}

// Only a look that can get past the cache is part of a wait.
bool Recorder::isRepeatedLook(const Instruction& instruction) {
    const Region* global = firstIn(instruction, true);
    if (global == nullptr) {
        const bool flushes = instruction.operation->caching == Caching::Flush;
        hasFlushed_ |= flushes;
        if (!flushes || lastPolled_ == 0) return false;
        const auto& flush = instruction.parameters<machine::CacheFlush>();
        return flush.entire || flush.line == lastPolled_ / kCacheLineBytes * kCacheLineBytes;
    }
    if (global->access != Access::Read || global->address != lastPolled_ || !(instruction.signals || hasFlushed_))
        return false;
    hasFlushed_ = false;
    return true;
}

void Recorder::sharedWithBlock(const machine::SharedAccess& access) {
    const uint64_t address = access.isVolatile && !access.writes ? access.bytes.end : 0;
    if (std::exchange(lastPolled_, address) != address || address == 0) return takeScalarCode();
    belayScalarWork = {};
}

void Recorder::recordScalar(const Instruction& instruction, uint32_t call) {
    if (scalarLoop_ != 0) spendLead(call);
    const double cycles = timing_.scalar.access + std::exchange(lead_, 0);
    scalarCycles_ += cycles;
    scalarCall_ = call;
    tape_.calls[call].busy += cycles;
    if (const Region* global = firstIn(instruction, true)) return recordGlobalAccess(instruction, *global, call);
    if (instruction.operation->caching != Caching::Flush) return;
    const auto& flush = instruction.parameters<machine::CacheFlush>();
    if (flush.space != Space::Global) return;
    if (flush.entire) cachedLines_.clear();
    if (!cachedLines_.empty()) cachedLines_[deviceAddressOf(flush.line) / kCacheLineBytes % cachedLines_.size()] = 0;
    lastStored_ = 0;
}

void Recorder::recordGlobalAccess(const Instruction& instruction, const Region& region, uint32_t call) {
    const bool isLook = region.access == Access::Read && (std::exchange(hasFlushed_, false) || instruction.signals);
    const uint64_t address = deviceAddressOf(region.address);
    const uint64_t line = address / kCacheLineBytes;
    if (cachedLines_.empty()) {
        const chip::Architecture& arch = core_.arch();
        cachedLines_.resize((tape_.kind == device::CoreKind::Cube ? arch.cubeCacheBytes : arch.vectorCacheBytes) /
                            kCacheLineBytes);
    }
    uint64_t& cached = cachedLines_[line % cachedLines_.size()];
    if (instruction.signals || std::exchange(cached, line) != line) {
        const bool isAtomic = instruction.signals && region.access != Access::Read && region.access != Access::Write;
        tape_.transfers[indexOf(Pipe::S)].append(
            {.address = line * kCacheLineBytes,
             .run = kCacheLineBytes,
             .holds = isAtomic ? static_cast<float>(timing_.memory.scalarAtomic) : 0,
             .mover = Transfer::Mover::Scalar,
             .writes = instruction.signals && machine::writes(region.access),
             .isAtomic = isAtomic});
        append(Op::Kind::Transfer, Pipe::S, call);
    }
    // At the store and not at its flush, since another thread of the host can see it in between.
    if (machine::writes(region.access) && (instruction.signals || lastStored_ != line)) {
        signalAt(region.address, Pipe::S, call);
        lastStored_ = line;
    }
    lastPolled_ = isLook ? region.address : 0;
    if (isLook) look_ = {region.hull(), Pipe::S, call};
}

void Recorder::signalAt(uint64_t address, Pipe pipe, uint32_t call) {
    if (core_.place().blocks == 1 && core_.launch().kernel.type == device::KernelType::Vector) return;
    Op& op = append(Op::Kind::Publish, pipe, call);
    op.lead = 0;
    op.link = recording_.signals.addAt(address / kCacheLineBytes, &tape_);
}

// The core has gone on, so its last look saw all that it was waiting for.
void Recorder::concludeLook() {
    const auto [bytes, pipe, call] = std::exchange(look_, std::nullopt).value_or(Look{});
    if (!recording_.signals.hasLines()) return;
    for (uint64_t line = bytes.begin / kCacheLineBytes; line * kCacheLineBytes < bytes.end; ++line) {
        const uint32_t signal = recording_.signals.latestAt(line, &tape_);
        if (signal == 0) continue;
        Op& op = tape_.ops.append({});
        op.kind = Op::Kind::Receive;
        op.pipe = pipe;
        op.call = call;
        op.link = signal;
    }
}

}  // namespace belay::timing
