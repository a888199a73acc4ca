#include "timing/draft.h"

#include <algorithm>
#include <deque>
#include <map>

namespace belay::timing {

using Kind = Op::Kind;

uint16_t flagCode(Pipe source, Pipe destination, uint32_t id) {
    return static_cast<uint16_t>((indexOf(source) * kPipeCount + indexOf(destination)) * kMostFlagIds + id);
}

machine::Flag flagOf(uint16_t code) {
    const size_t pipes = code / kMostFlagIds;
    return {static_cast<Pipe>(pipes / kPipeCount), static_cast<Pipe>(pipes % kPipeCount), static_cast<uint8_t>(code)};
}

Draft draftOf(const Tape& tape, size_t ops) {
    Draft draft{tape.kind, tape.place};
    draft.entries.reserve(ops);
    size_t next[kPipeCount] = {};
    for (size_t i = 0; i < ops; ++i) {
        Entry& entry = draft.entries.emplace_back(tape.ops[i]);
        entry.op.call = tape.callNumbers[entry.op.call];
        if (entry.isFlag()) {
            const machine::Flag flag = tape.flags[entry.op.detail];
            entry.op.detail = flagCode(flag.source, flag.destination, flag.id);
        }
        for (bool more = entry.op.kind == Kind::Transfer; more; more = entry.transfers.back().continues)
            entry.transfers.push_back(tape.transfers[indexOf(entry.op.pipe)][next[indexOf(entry.op.pipe)]++]);
    }
    return draft;
}

std::unique_ptr<Tape> tapeOf(const Draft& draft) {
    auto tape = std::make_unique<Tape>(draft.kind, draft.place);
    tape->calls.resize(1);
    tape->callNumbers.resize(1);
    std::map<uint16_t, uint16_t> numbers;
    for (const Entry& entry : draft.entries) {
        Op& op = tape->ops.append(entry.op);
        op.call = 0;
        if (entry.isFlag()) {
            const auto [known, isNew] = numbers.try_emplace(op.detail, tape->flags.size());
            if (isNew) tape->flags.push_back(flagOf(op.detail));
            op.detail = known->second;
        }
        for (const Transfer& transfer : entry.transfers)
            tape->transfers[indexOf(op.pipe)].append(transfer).continues = &transfer != &entry.transfers.back();
    }
    return tape;
}

std::vector<size_t> partnersIn(std::span<const Entry> entries) {
    std::vector<size_t> partners(entries.size(), kNoPartner);
    std::map<uint16_t, std::deque<size_t>> sets;
    std::map<uint32_t, size_t> signals;
    const auto pair = [&](size_t first, size_t second) { partners[partners[first] = second] = first; };
    for (size_t i = 0; i < entries.size(); ++i) {
        const Op& op = entries[i].op;
        if (op.kind == Kind::SetFlag) sets[op.detail].push_back(i);
        if (op.kind == Kind::Publish) signals[op.link] = i;
        if (op.kind == Kind::Receive && signals.contains(op.link)) pair(signals[op.link], i);
        if (op.kind != Kind::WaitFlag || sets[op.detail].empty()) continue;
        pair(sets[op.detail].front(), i);
        sets[op.detail].pop_front();
    }
    return partners;
}

std::vector<size_t> turnsOf(std::span<const Entry> entries) {
    const auto counts = [](const Entry& entry) { return entry.isWork() || entry.op.kind == Kind::Transfer; };
    std::map<uint32_t, size_t> times;
    for (const Entry& entry : entries) times[entry.op.call] += counts(entry) ? 1 : 0;
    const auto first =
        std::ranges::find_if(entries, [&](const Entry& entry) { return counts(entry) && times[entry.op.call] > 1; });
    std::vector<size_t> starts = {0};
    for (size_t i = first - entries.begin() + 1; i < entries.size(); ++i) {
        if (!counts(entries[i]) || entries[i].op.call != first->op.call) continue;
        size_t start = i;
        while (entries[start - 1].op.kind == Kind::WaitFlag && entries[start - 1].op.pipe == first->op.pipe) --start;
        starts.push_back(start);
    }
    starts.push_back(entries.size());
    return starts;
}

void appendWhole(std::span<const Entry> entries, std::vector<Entry>& to) {
    const std::vector<size_t> partners = partnersIn(entries);
    for (size_t i = 0; i < entries.size(); ++i) {
        const Kind kind = entries[i].op.kind;
        const bool orders = entries[i].isFlag() || kind == Kind::Publish || kind == Kind::Receive;
        if (orders && partners[i] == kNoPartner) continue;
        Op& op = to.emplace_back(entries[i]).op;
        // Unit flags are numbered from the start of a tape.
        if (!orders) op.link = 0;
    }
}

}  // namespace belay::timing
