#include "timing/recorder.h"

#include <algorithm>
#include <utility>

#include "belay/instrumentation.h"
#include "machine/instruction.h"
#include "machine/scheduler.h"

namespace belay::timing {
namespace {

using machine::Instruction;
using machine::Region;
using machine::Role;
using Kind = Op::Kind;

constexpr uint64_t kOpsInBatch = 4096;
// More than any on-chip buffer holds: such a copy is about to fault.
constexpr uint64_t kMostCopiedBytes = uint64_t{1} << 30;
constexpr uint64_t kMostTransfers = 4096;
constexpr const char* kVectorFunction = "vector function";
constexpr const char* kMeeting = "between cores";

// Copies that are longer than these carry data, and no signal.
constexpr uint64_t kLongestSignal = 64;
constexpr uint64_t kLongestLook = 2048;
// A loop has shown all its buffers by then.
constexpr uint64_t kCallsForBuffers = 16;
constexpr size_t kMostBuffers = 256;

}  // namespace

Recorder::Recorder(machine::Core& core, Tape& tape, Recording& recording)
    : core_(core),
      tape_(tape),
      recording_(recording),
      timing_(chip::timingOf(core.arch().id)),
      calls_(tape),
      fetchesCode_(core.index() < (core.kind() == device::CoreKind::Cube ? core.launch().soc->cubeCores
                                                                         : core.launch().soc->vectorCores)) {
    belayScalarWork = {};
}

uint32_t Recorder::callOf(const CallKey& key, const char* api) {
    const uint32_t call = calls_.numberOf(key, api);
    if (call == callStates_.size()) [[unlikely]] {
        callStates_.emplace_back();
        tape_.calls[call].isComposed = core_.routineCall() != 0;
        if (fetchesCode_) lead_ += timing_.scalar.fetch;
    }
    return call;
}

// As if every allocation started on a line of L2, at a place that is the same in every run.
uint64_t Recorder::deviceAddressOf(uint64_t address) {
    constexpr uint64_t kSpacing = (uint64_t{1} << 38) + (uint64_t{37} << 19) + 5 * chip::kL2LineBytes;
    const auto holdsIt = [&](const machine::Allocation& known) { return known.holds(address, address + 1); };
    auto* found = std::ranges::find_if(allocations_, holdsIt);
    if (found == allocations_.end()) {
        found = &allocations_[nextAllocation_++ % allocations_.size()];
        *found = core_.launch().memory->findNear(address).value_or(machine::Allocation{});
    }
    return (found->id + 1) * kSpacing + (address - found->begin);
}

Op& Recorder::append(Kind kind, Pipe pipe, uint32_t call) {
    if (look_) concludeLook();
    if (lead_ + timing_.scalar.issue >= Op::kLongestLead || scalarLoop_ != 0) [[unlikely]]
        spendLead(call);
    if (scalarCycles_ != 0) flushScalarWork();
    lastPolled_ = lastStored_ = 0;
    if (tape_.ops.size() >= countedOps_ + kOpsInBatch) {
        countedOps_ += kOpsInBatch;
        recording_.ops += kOpsInBatch;
        stopped_ = recording_.overflowed();
    }
    Op& op = tape_.ops.append({});
    op.kind = kind;
    op.pipe = pipe;
    op.lead = static_cast<uint32_t>((std::exchange(lead_, 0) + timing_.scalar.issue) * Op::kLeadsInCycle);
    op.call = call;
    return op;
}

uint16_t Recorder::numberOf(const machine::Flag& flag) {
    uint16_t& number = flagNumbers_[indexOf(flag.source)][indexOf(flag.destination)][flag.id];
    if (number == 0) {
        tape_.flags.push_back(flag);
        number = static_cast<uint16_t>(tape_.flags.size());
    }
    return number - 1;
}

void Recorder::queued(const Instruction& instruction) {
    meeting_ = nullptr;
    queued_[indexOf(instruction.pipe)].push_back(record(instruction));
}

void Recorder::observe(const Instruction& instruction, bool wasQueued) {
    Op* op = nullptr;
    if (wasQueued) {
        op = queued_[indexOf(instruction.pipe)].front();
        queued_[indexOf(instruction.pipe)].pop_front();
    } else {
        op = record(instruction);
    }
    const Role role = instruction.operation->role;
    meeting_ = role == Role::BetweenCores || role == Role::Lock ? op : nullptr;
    if (instruction.handover != machine::Handover::None && op != nullptr) followUnitFlag(instruction, *op);
}

Op* Recorder::record(const Instruction& instruction) {
    if (stopped_) return nullptr;
    const Role role = instruction.operation->role;
    if (functionDepth_ != 0 && instruction.pipe == Pipe::V) {
        if (role == Role::Work) function_->access(instruction);
        return nullptr;
    }
    // How often a core looks while it waits depends on the host, so only the first look counts.
    const bool scalarWork = role == Role::Work && instruction.pipe == Pipe::S;
    if (scalarWork && isRepeatedLook(instruction)) {
        belayScalarWork = {};
        return nullptr;
    }
    takeScalarCode();
    const uint32_t call = callOf({instruction.site, instruction.operation->name, instruction.pipe}, instruction.api);
    if (scalarWork) {
        recordScalar(instruction, call);
        return nullptr;
    }
    switch (role) {
        case Role::Raise:
        case Role::Await: {
            Op& op = append(role == Role::Raise ? Kind::SetFlag : Kind::WaitFlag, instruction.pipe, call);
            op.detail = numberOf(instruction.parameters<machine::Flag>());
            return &op;
        }
        case Role::Barrier:
            return &append(Kind::Barrier, instruction.pipe, call);
        case Role::Lock:
        case Role::BetweenCores:
            // What it is, and with whom, shows when it runs.
            return &append(Kind::Publish, instruction.pipe, call);
        default:
            return &recordWork(instruction, call);
    }
}

// Where vectors are in registers, a routine of the library is one vector function: it starts once, and its
// intermediate values never reach UB.
void Recorder::fuseWithRoutine(Cost& cost) {
    const uint64_t routine = core_.routineCall();
    if (std::exchange(lastRoutine_, routine) != routine || routine == 0 || timing_.vector.dualIssue <= 1) return;
    cost.cycles = std::max(cost.leastCycles, 1.0);
    cost.conflictCycles = 0;
}

[[gnu::always_inline]] inline const Cost& Recorder::costAt(uint32_t call, const Instruction& instruction) {
    CallState& state = callStates_[call];
    std::array<uint64_t, 3> operands = {};
    if (instruction.inRunsOfUb) {
        for (size_t i = 0; const Region& region : instruction.regions())
            operands[i++] = region.address | region.run << 24 | static_cast<uint64_t>(region.type) << 48;
        if (((operands[0] ^ state.lastOperands[0]) | (operands[1] ^ state.lastOperands[1]) |
             (operands[2] ^ state.lastOperands[2])) == 0)
            return state.lastCost;
    }
    if (!state.rate) state.rate = chip::vectorRateOf(core_.arch().id, instruction.operation->cost.kind);
    state.lastOperands = operands;
    return state.lastCost = costOf(instruction, *state.rate, timing_);
}

[[gnu::always_inline]] inline void Recorder::account(const Cost& cost, Pipe pipe, uint32_t call) {
    tape_.emulates |= cost.emulated;
    tape_.bytes[indexOf(pipe)] += cost.bytes;
    tape_.calls[call].conflictCycles += cost.conflictCycles;
    (pipe == Pipe::M ? tape_.cubeOperations : tape_.vectorOperations) += cost.operations;
    (pipe == Pipe::M ? tape_.cubeCycles : tape_.vectorCycles) += cost.leastCycles;
}

Op& Recorder::recordWork(const Instruction& instruction, uint32_t call) {
    const Transfer* transfer = instruction.pipe != Pipe::V ? recordTransfers(instruction, call) : nullptr;
    if (tape_.place.block == 0 && tape_.calls[call].count <= kCallsForBuffers) noteBuffers(instruction, call);
    Cost cost = costAt(call, instruction);
    if (instruction.pipe == Pipe::V) fuseWithRoutine(cost);
    if (instruction.pipe == Pipe::M && core_.routineCall() != 0) lead_ += timing_.scalar.matmulStep;
    Op& op = append(transfer != nullptr ? Kind::Transfer : Kind::Work, instruction.pipe, call);
    op.cycles = static_cast<float>(cost.cycles);
    op.detail = static_cast<uint16_t>(cost.latency);
    op.afterBarrier = instruction.afterBarrier;
    account(cost, instruction.pipe, call);
    // The library's own signals show as meetings.
    if (transfer == nullptr || transfer->rows != 1 || transfer->run > kLongestLook || instruction.signals) return op;
    const Region& global = *firstIn(instruction, true);
    if (!transfer->writes) look_ = {global.hull(), instruction.pipe, call};
    if (transfer->writes && transfer->run <= kLongestSignal) signalAt(global.address, instruction.pipe, call);
    return op;
}

void Recorder::noteBuffers(const Instruction& instruction, uint32_t call) {
    Call& facts = tape_.calls[call];
    bool isFirst = instruction.pipe != Pipe::V && instruction.pipe != Pipe::M;
    for (const Region& region : instruction.regions()) {
        if (region.space == Space::Global || region.run == 0) continue;
        const device::Owner& owner = region.owner;
        if (std::exchange(isFirst, false)) {
            const uint64_t buffer = owner.slot != 0 ? owner.begin : region.address;
            uint64_t& first = callStates_[call].firstBuffer;
            if (first == ~uint64_t{0}) first = buffer;
            facts.alternates |= buffer != first;
            facts.buffer = owner;
        }
        if (region.space != Space::UB && region.space != Space::L1) continue;
        // A tensor may have been given all that follows its start.
        const bool isKnown = owner.size != 0 && owner.begin + owner.size < core_.arch().capacityOf(region.space);
        const machine::Span bytes = isKnown ? machine::Span{owner.begin, owner.begin + owner.size} : region.hull();
        const auto holdsIt = [&](const Buffer& buffer) {
            return buffer.space == region.space && buffer.begin <= bytes.begin && bytes.end <= buffer.end;
        };
        if (tape_.buffers.size() == kMostBuffers || std::ranges::any_of(tape_.buffers, holdsIt)) continue;
        const machine::CallSite site = owner.site != 0 ? owner.site : facts.site;
        tape_.buffers.push_back(
            {tape_.kind, region.space, bytes.begin, bytes.end, site, facts.isComposed && site == facts.site});
    }
}

// Returns the last one, if the instruction touches global memory.
const Transfer* Recorder::recordTransfers(const Instruction& instruction, uint32_t call) {
    const Region* onChip = firstIn(instruction, false);
    Call& facts = tape_.calls[call];
    Chunks<Transfer>& transfers = tape_.transfers[indexOf(instruction.pipe)];
    const Transfer::Mover mover = instruction.pipe == Pipe::FIX ? Transfer::Mover::Fixpipe
                                  : instruction.operation->cost.kind == chip::CostClass::MoveToNz
                                      ? Transfer::Mover::CopyToNz
                                      : Transfer::Mover::Copy;
    Transfer* last = nullptr;
    for (const Region& region : instruction.regions()) {
        if (region.space != Space::Global || region.run == 0) continue;
        const uint64_t bytes = region.bytes();
        if (bytes == 0 || bytes > kMostCopiedBytes) continue;
        Region outer = region;
        outer.address = deviceAddressOf(region.address);
        facts.bytes += bytes;
        facts.bursts += bytes / region.run;
        // The longest axis becomes the rows, and the others are spelled out.
        machine::Axis rows{1, 0};
        if (region.rank > 0) {
            machine::Axis& longest =
                *std::ranges::max_element(outer.axes, outer.axes + outer.rank, {}, &machine::Axis::count);
            rows = std::exchange(longest, {1, 0});
        }
        uint64_t listed = 0;
        outer.forEachRun([&](uint64_t address, uint64_t run) {
            if (++listed > kMostTransfers) return;
            last = &transfers.append({.address = address,
                                      .stride = rows.stride,
                                      .run = static_cast<uint32_t>(run),
                                      .rows = static_cast<uint32_t>(rows.count),
                                      .mover = mover,
                                      .writes = machine::writes(region.access),
                                      .isAtomic = region.access == machine::Access::Atomic,
                                      .bypassesL2 = region.bypassL2,
                                      .toL1 = onChip != nullptr && onChip->space == Space::L1,
                                      .continues = true});
            facts.misalignedBytes += isMisaligned(*last, timing_.memory) ? last->bytes() : 0;
        });
    }
    if (last != nullptr) last->continues = false;
    return last;
}

// It follows the last instruction of the other pipe that handed over the same part of L0C.
void Recorder::followUnitFlag(const Instruction& instruction, Op& op) {
    const auto regions = instruction.regions();
    const auto sums = std::ranges::find(regions, Space::L0C, &Region::space);
    if (sums == regions.end()) return;
    const machine::Span bytes = sums->hull();
    const auto overlaps = [&](const Flip& flip) { return flip.bytes.overlaps(bytes); };
    const size_t own = op.pipe == Pipe::M ? 0 : 1;
    for (const Flip& flip : flips_[1 - own]) {
        if (overlaps(flip)) op.link = flip.number;
    }
    if (instruction.handover != machine::Handover::Flip) return;
    op.flips = true;
    std::erase_if(flips_[own],
                  [&](const Flip& flip) { return flip.bytes.begin >= bytes.begin && flip.bytes.end <= bytes.end; });
    flips_[own].push_back({bytes, flipNumber(op.pipe, flipCounts_[own]++)});
}

Op& Recorder::meetingOp(Pipe pipe) {
    Op* const running = std::exchange(meeting_, nullptr);
    if (running != nullptr && running->pipe == pipe) return *running;
    return append(Kind::Publish, pipe, callOf({core_.site(), kMeeting, pipe}, core_.api()));
}

void Recorder::publish(Pipe pipe, machine::Note& note) {
    if (stopped_) return;
    const uint32_t signal = recording_.signals.add(note ? *static_cast<const uint32_t*>(note.get()) : 0);
    note = std::make_shared<uint32_t>(signal);
    meetingOp(pipe).link = signal;
}

void Recorder::receive(Pipe pipe, const machine::Note& note) {
    if (stopped_ || !note) return;
    Op& op = meetingOp(pipe);
    op.kind = Kind::Receive;
    tape_.calls[op.call].meets = true;
    op.link = *static_cast<const uint32_t*>(note.get());
}

void Recorder::enterVectorFunction() {
    if (functionDepth_ == 0) takeScalarCode();
    if (functionDepth_++ != 0) return;
    if (!function_) function_ = std::make_unique<VectorFunction>(core_.arch());
    function_->begin();
    functionSite_ = 0;
}

void Recorder::step(const machine::RegisterStep& step) {
    if (functionDepth_ == 0) return;
    if (functionSite_ == 0) functionSite_ = step.site;
    function_->step(step);
}

void Recorder::leaveVectorFunction(machine::FunctionRun run) {
    --functionDepth_;
    belayScalarWork = {};
    const auto [site, cost] = run.isRepeat ? traces_[*run.trace] : std::pair(functionSite_, function_->cost());
    if (run.trace) {
        traces_.resize(std::max<size_t>(traces_.size(), *run.trace + 1));
        traces_[*run.trace] = {site, cost};
    }
    if (stopped_ || site == 0) return;
    const uint32_t call = callOf({site, kVectorFunction, Pipe::V}, kVectorFunction);
    append(Kind::Work, Pipe::V, call).cycles = static_cast<float>(cost.cycles);
    account(cost, Pipe::V, call);
}

void Recorder::enterThreads() {
    takeScalarCode();
    threads_ = std::make_unique<ThreadBlockCost>();
    tape_.runsThreads = true;
}

// The reads carry the block's own cycles, and the writes follow. Both share the chip's bandwidth as copies do.
void Recorder::leaveThreads() {
    const std::unique_ptr<ThreadBlockCost> threads = std::move(threads_);
    belayScalarWork = {};
    if (stopped_) return;
    const Cost cost = threads->finish();
    const machine::CallSite site = threads->site() != 0 ? threads->site() : core_.site();
    const uint32_t call = callOf({site, machine::kThreadCode, Pipe::V}, machine::kThreadCode);
    account(cost, Pipe::V, call);
    double cycles = cost.cycles;
    for (const bool writes : {false, true}) {
        std::vector<Transfer> sectors = threads->takeTransfers(writes);
        for (Transfer& transfer : sectors) {
            transfer.address = deviceAddressOf(transfer.address);
            transfer.continues = &transfer != &sectors.back();
            tape_.transfers[indexOf(Pipe::V)].append(transfer);
        }
        if (sectors.empty() && (!writes || cycles == 0)) continue;
        // The memory system adds the latency again.
        if (!sectors.empty() && !writes) cycles = std::max(0.0, cycles - timing_.memory.l2Latency);
        append(sectors.empty() ? Kind::Work : Kind::Transfer, Pipe::V, call).cycles =
            static_cast<float>(std::exchange(cycles, 0));
    }
}

std::optional<uint64_t> Recorder::cycle() {
    if (stopped_) return std::nullopt;
    if (!clock_) {
        const uint32_t blocks = std::min(core_.place().blocks, core_.scheduler().residentLimit());
        clock_ = std::make_unique<OwnClock>(tape_, *core_.launch().soc, recording_.clockMhz,
                                            blocks * core_.place().subBlocks);
    }
    takeScalarCode();
    // Reading it takes time, so a loop that waits for it ends.
    append(Kind::Work, Pipe::S, callOf({core_.site(), "clock", Pipe::S}, core_.api())).cycles =
        static_cast<float>(timing_.scalar.access);
    // The machine converts it at the SoC's own clock.
    return static_cast<uint64_t>((clock_->now() + (threads_ ? threads_->cycles() : 0)) * core_.launch().soc->clockMhz /
                                 recording_.clockMhz);
}

void Recorder::finish() {
    takeScalarCode();
    if (look_) concludeLook();
    if (lead_ != 0) spendLead(callOf({core_.site(), kScalarCode, Pipe::S}, kScalarCode));
    if (scalarCycles_ != 0) flushScalarWork();
    recording_.ops += tape_.ops.size() - countedOps_;
    ++recording_.coresEnded;
}

}  // namespace belay::timing
