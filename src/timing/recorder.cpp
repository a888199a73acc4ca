#include "timing/recorder.h"

#include <algorithm>
#include <utility>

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

const Region* firstIn(const Instruction& instruction, bool global) {
    for (const Region& region : instruction.regions()) {
        if ((region.space == Space::Global) == global && region.run != 0) return &region;
    }
    return nullptr;
}

}  // namespace

Recorder::Recorder(machine::Core& core, Tape& tape, Recording& recording)
    : core_(core), tape_(tape), recording_(recording), timing_(chip::timingOf(core.arch().id)) {}

uint32_t Recorder::findCall(const CallKey& key, const char* api) {
    const auto [entry, isNew] = calls_.try_emplace(key, tape_.calls.size());
    if (isNew) {
        tape_.calls.push_back({key.site, api, key.operation, tape_.kind, key.pipe == Pipe::All ? Pipe::S : key.pipe});
        callStates_.emplace_back();
    }
    return entry->second;
}

inline uint32_t Recorder::callOf(const CallKey& key, const char* api) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const uint64_t hash =
        (key.site * 8 + indexOf(key.pipe) + reinterpret_cast<uintptr_t>(key.operation)) * kGoldenRatio;
    // Two entries, so that calls with one hash do not keep displacing each other.
    auto& [first, second] = recentCalls_[(hash >> 32) % recentCalls_.size()];
    if (first.key != key) [[unlikely]] {
        if (second.key != key) second = {key, findCall(key, api)};
        std::swap(first, second);
    }
    ++tape_.calls[first.number].count;
    return first.number;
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

void Recorder::flushScalarWork() {
    Op& op = tape_.ops.append({});
    op.cycles = static_cast<float>(std::exchange(scalarCycles_, 0));
    op.call = scalarCall_;
}

Op& Recorder::append(Kind kind, Pipe pipe, uint32_t call) {
    if (scalarCycles_ != 0) flushScalarWork();
    lastPolled_ = 0;
    if (tape_.ops.size() >= countedOps_ + kOpsInBatch) {
        countedOps_ += kOpsInBatch;
        recording_.ops += kOpsInBatch;
        stopped_ = recording_.overflowed();
    }
    Op& op = tape_.ops.append({});
    op.kind = kind;
    op.pipe = pipe;
    op.issue = Op::Issue::Plain;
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
    if (scalarWork && isRepeatedLook(instruction)) return nullptr;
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

bool Recorder::isRepeatedLook(const Instruction& instruction) {
    const Region* global = firstIn(instruction, true);
    if (global == nullptr) return instruction.operation->caching == machine::Caching::Flush && lastPolled_ != 0;
    const uint64_t address = global->access == machine::Access::Write ? 0 : global->address;
    return std::exchange(lastPolled_, address) == global->address;
}

void Recorder::recordScalar(const Instruction& instruction, uint32_t call) {
    double cycles = timing_.scalar.access;
    if (instruction.operation->caching == machine::Caching::Flush) {
        cachedLines_ = {};
    } else if (const Region* global = firstIn(instruction, true)) {
        const uint64_t line = deviceAddressOf(global->address) / machine::kCacheLineBytes;
        const bool cached = std::exchange(cachedLines_[line % cachedLines_.size()], line) == line;
        if (!cached || instruction.signals) cycles += timing_.memory.l2Latency;
        tape_.polls |= instruction.signals;
    }
    scalarCycles_ += cycles;
    scalarCall_ = call;
    tape_.calls[call].busy += cycles;
}

// Where vectors are in registers, a routine of the library is one vector function: it starts once, and its
// intermediate values never reach UB.
void Recorder::fuseWithRoutine(Cost& cost) {
    const uint64_t routine = core_.routineCall();
    if (std::exchange(lastRoutine_, routine) != routine || routine == 0 || timing_.vector.dualIssue <= 1) return;
    cost.cycles = std::max(cost.leastCycles, 1.0);
    cost.conflictCycles = 0;
}

[[gnu::always_inline]] inline const Cost& Recorder::costAt(uint32_t call, const Instruction& instruction,
                                                           bool misaligned) {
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
    return state.lastCost = costOf(instruction, *state.rate, timing_, misaligned);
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
    Cost cost = costAt(call, instruction, transfer != nullptr && transfer->misaligned);
    if (instruction.pipe == Pipe::V) fuseWithRoutine(cost);
    Op& op = append(transfer != nullptr ? Kind::Transfer : Kind::Work, instruction.pipe, call);
    op.cycles = static_cast<float>(cost.cycles);
    op.detail = static_cast<uint16_t>(cost.latency);
    op.afterBarrier = instruction.afterBarrier;
    account(cost, instruction.pipe, call);
    if (instruction.pipe == Pipe::M && core_.routineCall() != 0) op.issue = Op::Issue::MatmulStep;
    return op;
}

// Returns the last one, if the instruction touches global memory.
const Transfer* Recorder::recordTransfers(const Instruction& instruction, uint32_t call) {
    const Region* onChip = firstIn(instruction, false);
    Call& facts = tape_.calls[call];
    Chunks<Transfer>& transfers = tape_.transfers[indexOf(instruction.pipe)];
    Transfer* last = nullptr;
    for (const Region& region : instruction.regions()) {
        if (region.space != Space::Global || region.run == 0) continue;
        const uint64_t bytes = region.bytes();
        if (bytes == 0 || bytes > kMostCopiedBytes) continue;
        Region outer = region;
        outer.address = deviceAddressOf(region.address);
        const bool misaligned = isMisaligned(outer, timing_);
        facts.bytes += bytes;
        facts.bursts += bytes / region.run;
        facts.misalignedBytes += misaligned ? bytes : 0;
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
            last =
                &transfers.append({address, rows.stride, static_cast<uint32_t>(run), static_cast<uint32_t>(rows.count),
                                   machine::writes(region.access), region.bypassL2, misaligned,
                                   onChip != nullptr && onChip->space == Space::L1, true});
        });
    }
    if (last == nullptr) return nullptr;
    last->continues = false;
    if (onChip != nullptr) {
        const uint64_t buffer = onChip->owner.slot != 0 ? onChip->owner.begin : onChip->address;
        uint64_t& first = callStates_[call].firstBuffer;
        if (first == ~uint64_t{0}) first = buffer;
        facts.alternates |= buffer != first;
        facts.bufferSite = onChip->owner.site;
        facts.bufferIsQueued = onChip->owner.slot != 0;
    }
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
    op.link = *static_cast<const uint32_t*>(note.get());
}

void Recorder::enterVectorFunction() {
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

void Recorder::enterThreads() { threads_ = std::make_unique<ThreadBlockCost>(timing_); }

// The reads carry the block's own cycles, and the writes follow. Both share the chip's bandwidth as copies do.
void Recorder::leaveThreads() {
    const std::unique_ptr<ThreadBlockCost> threads = std::move(threads_);
    if (stopped_) return;
    const Cost cost = threads->finish();
    const machine::CallSite site = threads->site() != 0 ? threads->site() : core_.site();
    const uint32_t call = callOf({site, machine::kThreadCode, Pipe::V}, machine::kThreadCode);
    account(cost, Pipe::V, call);
    double cycles = cost.cycles;
    for (const bool writes : {false, true}) {
        const std::vector<machine::Span> sectors = threads->takeSectors(writes);
        for (const machine::Span& span : sectors) {
            const auto bytes = static_cast<uint32_t>(std::min(span.end - span.begin, kMostCopiedBytes));
            tape_.transfers[indexOf(Pipe::V)].append(
                {deviceAddressOf(span.begin), 0, bytes, 1, writes, false, false, false, &span != &sectors.back()});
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
        clock_ = std::make_unique<OwnClock>(tape_, *core_.launch().soc, blocks * core_.place().subBlocks);
    }
    // Reading it takes time, so a loop that waits for it ends.
    append(Kind::Work, Pipe::S, callOf({core_.site(), "clock", Pipe::S}, core_.api())).cycles =
        static_cast<float>(timing_.scalar.access);
    return static_cast<uint64_t>(clock_->now() + (threads_ ? threads_->cycles() : 0));
}

void Recorder::finish() {
    if (scalarCycles_ != 0) flushScalarWork();
    recording_.ops += tape_.ops.size() - countedOps_;
    ++recording_.coresEnded;
}

}  // namespace belay::timing
