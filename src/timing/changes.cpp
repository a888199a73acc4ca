#include "timing/changes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "chip/timing.h"
#include "numeric/arithmetic.h"

namespace belay::timing {
namespace {

using Entries = std::vector<Entry>;
using Kind = Op::Kind;

// Data flows through the pipes in this order.
int stageOf(Pipe pipe) {
    constexpr int kStages[] = {2, 2, 2, 1, 0, 3, 3, 2};
    return kStages[indexOf(pipe)];
}

void remove(Entries& entries, const std::vector<bool>& gone) {
    std::erase_if(entries, [&](const Entry& entry) { return gone[&entry - entries.data()]; });
}

// A pipe that waits for a later one waits for a buffer. With one buffer that is for the turn before, and with two for
// the turn before that.
void addSecondBuffers(Entries& entries) {
    const std::vector<size_t> partners = partnersIn(entries);
    std::map<std::pair<uint32_t, Pipe>, std::vector<size_t>> waitsByCall;
    for (size_t i = 0; i < entries.size(); ++i) {
        const Op& op = entries[i].op;
        if (partners[i] >= i || op.pipe == Pipe::S) continue;
        const Pipe source = entries[partners[i]].op.pipe;
        if (source != Pipe::S && stageOf(source) > stageOf(op.pipe)) waitsByCall[{op.call, source}].push_back(i);
    }
    std::vector<bool> gone(entries.size());
    uint32_t id = machine::kFlagSlots;
    for (const auto& [key, waits] : waitsByCall) {
        const auto hasTwo = [&](size_t earlier, size_t wait) { return partners[wait] < earlier; };
        if (std::ranges::adjacent_find(waits, hasTwo) != waits.end() || id == kMostFlagIds) continue;
        const uint16_t flag = flagCode(key.second, entries[waits[0]].op.pipe, id++);
        for (const size_t wait : waits) {
            Op& set = entries[partners[wait]].op;
            Op& op = entries[wait].op;
            set.kind = Kind::SetFlag;
            op.kind = Kind::WaitFlag;
            set.detail = op.detail = flag;
        }
        gone[waits[0]] = true;
    }
    remove(entries, gone);
}

// Pipes that share data are next to each other in the flow. Scalar work that follows still needs them all.
void replaceBarriers(Entries& entries) {
    std::vector<Pipe> pipes;
    for (const Entry& entry : entries) {
        if (entry.isWork() && std::ranges::count(pipes, entry.op.pipe) == 0) pipes.push_back(entry.op.pipe);
    }
    std::ranges::stable_sort(pipes, {}, stageOf);
    Entries changed;
    for (size_t i = 0; i < entries.size(); ++i) {
        const Op op = entries[i].op;
        if (op.kind != Kind::Barrier || op.pipe != Pipe::All || i + 1 == entries.size() ||
            entries[i + 1].op.pipe == Pipe::S) {
            changed.push_back(std::move(entries[i]));
            continue;
        }
        for (const Kind kind : {Kind::SetFlag, Kind::WaitFlag}) {
            for (size_t next = 1; next < pipes.size(); ++next) {
                for (const auto& [from, to] :
                     {std::pair(pipes[next - 1], pipes[next]), {pipes[next], pipes[next - 1]}}) {
                    Op& flag = changed.emplace_back().op;
                    flag.kind = kind;
                    flag.pipe = kind == Kind::SetFlag ? from : to;
                    flag.detail = flagCode(from, to, machine::kFlagSlots);
                }
            }
        }
        if (!changed.empty() && pipes.size() > 1) changed.back().op.lead = op.lead;
    }
    entries = std::move(changed);
}

void dropScalarWaits(Entries& entries, uint32_t call) {
    const std::vector<size_t> partners = partnersIn(entries);
    std::vector<bool> gone(entries.size());
    for (size_t i = 0; i < entries.size(); ++i) {
        if (entries[i].isScalarWait() && entries[i].op.call == call && partners[i] != kNoPartner)
            gone[i] = gone[partners[i]] = true;
    }
    remove(entries, gone);
}

// Each tile's loads move ahead of the first scalar wait in the tile before.
void prefetch(Entries& entries) {
    Entries changed;
    Entries held;  // from that wait on
    bool isLoading = false;
    const auto release = [&] {
        std::ranges::move(held, std::back_inserter(changed));
        held.clear();
        isLoading = false;
    };
    for (Entry& entry : entries) {
        if (entry.isScalarWait() && isLoading) release();
        const bool loads = entry.op.pipe == Pipe::MTE2;
        isLoading |= loads && entry.isWork() && !held.empty();
        (entry.isScalarWait() || (!held.empty() && !loads) ? held : changed).push_back(std::move(entry));
    }
    release();
    entries = std::move(changed);
}

// The cube core waits for what its vector cores did one turn earlier.
void runAhead(Entries& entries, const Profile& profile) {
    const std::vector<size_t> partners = partnersIn(entries);
    std::map<uint32_t, uint32_t> lastLinks;
    for (size_t i = 0; i < entries.size(); ++i) {
        Op& op = entries[i].op;
        if (op.kind != Kind::Receive || partners[i] != kNoPartner || !profile.calls[op.call].repeats()) continue;
        op.link = std::exchange(lastLinks[op.call], op.link);
        if (op.link == 0) op.kind = Kind::Publish;
    }
}

void shareEvenly(std::vector<Draft>& drafts, size_t blocks) {
    std::vector<std::vector<size_t>> turns;
    size_t total = 0;
    for (const Draft& draft : drafts)
        total += draft.entries.empty() ? turns.emplace_back(1).size() - 1
                                       : turns.emplace_back(turnsOf(draft.entries)).size() - 1;
    std::vector<Draft> shares(blocks, {drafts[0].kind, drafts[0].place});
    size_t source = 0;
    size_t turn = 0;
    for (size_t block = 0; block < blocks; ++block) {
        shares[block].place.block = static_cast<uint32_t>(block);
        for (size_t left = total / blocks + (block < total % blocks ? 1 : 0); left != 0;) {
            const std::vector<size_t>& starts = turns[source];
            const size_t taken = std::min(left, starts.size() - 1 - turn);
            appendWhole(std::span(drafts[source].entries).first(starts[turn + taken]).subspan(starts[turn]),
                        shares[block].entries);
            left -= taken;
            turn += taken;
            if (turn + 1 != starts.size()) continue;
            ++source;
            turn = 0;
        }
    }
    drafts = std::move(shares);
}

// One instruction in place of two, with one start.
void join(Entry& first, const Entry& second, const chip::Timing& timing) {
    const double start = first.op.pipe == Pipe::V ? timing.vector.overhead.value : 0;
    first.op.cycles += static_cast<float>(std::max(0.0, second.op.cycles - start));
    for (const Transfer& transfer : second.transfers) {
        Transfer* last = first.transfers.empty() ? nullptr : &first.transfers.back();
        const bool widens =
            last != nullptr && last->rows == transfer.rows && last->address + last->run == transfer.address;
        widens ? void(last->run += transfer.run) : first.transfers.push_back(transfer);
    }
}

// The first turns keep their ordering, and each gets the work of `factor` turns. The calls of an inner loop would run
// more often and not for longer.
void enlargeTiles(Entries& entries, size_t factor, const chip::Timing& timing) {
    constexpr size_t kMostCallsOutsideLoops = 4;
    const std::vector<size_t> starts = turnsOf(entries);
    const size_t turns = starts.size() - 1;
    const size_t kept = ceilDiv(turns, factor);
    Entries changed;
    for (size_t turn = 0; turn < kept; ++turn) {
        std::map<uint32_t, std::vector<const Entry*>> workByCall;
        const size_t joined = std::min(factor, turns - turn * factor);
        for (size_t i = starts[turn * factor]; i < starts[turn * factor + joined]; ++i) {
            if (entries[i].isWork()) workByCall[entries[i].op.call].push_back(&entries[i]);
        }
        std::map<uint32_t, size_t> seen;
        for (size_t i = starts[turn]; i < starts[turn + 1]; ++i) {
            const std::vector<const Entry*>& work = workByCall[entries[i].op.call];
            if (!entries[i].isWork() || work.size() < joined) {
                changed.push_back(entries[i]);
                continue;
            }
            const size_t each = work.size() / joined;
            const size_t place = seen[entries[i].op.call]++ % each;
            for (size_t part = 0; part < joined; ++part) {
                const Entry& next = *work[part * each + place];
                part == 0 || each > kMostCallsOutsideLoops ? changed.push_back(next)
                                                           : join(changed.back(), next, timing);
            }
        }
    }
    entries.clear();
    appendWhole(changed, entries);
}

// Within a stretch of nothing but vector work, the short instructions of each call become one.
void lengthenVectors(Entries& entries, const chip::Timing& timing) {
    constexpr double kShort = 4;
    Entries changed;
    std::map<uint32_t, size_t> firstOfCall;
    for (Entry& entry : entries) {
        const bool isShort = entry.op.kind == Kind::Work && entry.op.cycles <= timing.vector.overhead + kShort;
        if (entry.op.pipe != Pipe::V || !(isShort || entry.op.kind == Kind::Barrier)) {
            firstOfCall.clear();
        } else if (const auto [first, isNew] = firstOfCall.try_emplace(entry.op.call, changed.size()); !isNew) {
            join(changed[first->second], entry, timing);
            continue;
        }
        changed.push_back(std::move(entry));
    }
    entries = std::move(changed);
}

// As if the tensor were stored tile by tile.
void packRows(Transfer& transfer) {
    if (transfer.rows == 1 || transfer.stride <= 0) return;
    const uint64_t column = transfer.address % transfer.stride;
    transfer.address = (transfer.address + column * (transfer.rows - 1)) / chip::kL2LineBytes * chip::kL2LineBytes;
    transfer.run *= std::exchange(transfer.rows, 1);
}

void alignRows(Transfer& transfer, uint64_t boundary) {
    boundary = std::min<uint64_t>(boundary, std::bit_ceil(transfer.run));
    transfer.address = transfer.address / boundary * boundary;
    if (transfer.stride > 0)
        transfer.stride = static_cast<int64_t>(ceilDiv(static_cast<uint64_t>(transfer.stride), boundary) * boundary);
}

void changeEach(Entry& entry, const Remedy& remedy, const Profile& profile, const chip::Timing& timing) {
    using enum Remedy::Kind;
    const Call& call = profile.calls[entry.op.call];
    const bool isOwn = entry.op.call == remedy.call;
    if (remedy.kind == NoBankConflicts && isOwn && entry.op.kind == Kind::Work)
        entry.op.cycles =
            std::max(1.0F, entry.op.cycles - static_cast<float>(call.conflictCycles / static_cast<double>(call.count)));
    if (remedy.kind == NoScalarCode && entry.op.pipe == Pipe::S && entry.op.kind <= Kind::Transfer) entry = {};
    for (Transfer& transfer : entry.transfers) {
        if (remedy.kind == LongerBursts && isOwn) packRows(transfer);
        if (remedy.kind == AlignedRows && call.misalignedBytes != 0)
            alignRows(transfer, static_cast<uint64_t>(timing.memory.preferredAlignment.value));
        if (remedy.kind == BypassL2 && !transfer.writes) transfer.bypassesL2 = true;
    }
}

}  // namespace

void apply(const Remedy& remedy, const Profile& profile, std::vector<Draft>& drafts) {
    using enum Remedy::Kind;
    if (remedy.kind == MoreBlocks || remedy.kind == EvenShares) return shareEvenly(drafts, remedy.amount);
    const chip::Timing& timing = chip::timingOf(profile.soc->arch->id);
    for (auto& [kind, place, entries] : drafts) {
        if (remedy.kind == SecondBuffers) addSecondBuffers(entries);
        if (remedy.kind == FlagsForBarriers) replaceBarriers(entries);
        if (remedy.kind == NoScalarWait) dropScalarWaits(entries, remedy.call);
        if (remedy.kind == Prefetch) prefetch(entries);
        if (remedy.kind == RunAhead && kind == device::CoreKind::Cube) runAhead(entries, profile);
        if (remedy.kind == LargerTiles) enlargeTiles(entries, remedy.amount, timing);
        if (remedy.kind == LongerVectors) lengthenVectors(entries, timing);
        for (Entry& entry : entries) changeEach(entry, remedy, profile, timing);
    }
}

}  // namespace belay::timing
