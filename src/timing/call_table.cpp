#include "timing/call_table.h"

#include <execinfo.h>

#include <algorithm>
#include <tuple>

namespace belay::timing {
namespace {

void add(Call& sum, const Call& call) {
    sum.count += call.count;
    sum.busy += call.busy;
    sum.conflictCycles += call.conflictCycles;
    sum.bytes += call.bytes;
    sum.bursts += call.bursts;
    sum.misalignedBytes += call.misalignedBytes;
    sum.alternates |= call.alternates;
}

}  // namespace

uint32_t CallTable::find(const CallKey& key, const char* api) {
    const auto [entry, isNew] = numbers_.try_emplace(key, tape_.calls.size());
    if (isNew)
        tape_.calls.push_back({key.site, api, key.operation, tape_.kind, key.pipe == Pipe::All ? Pipe::S : key.pipe});
    return entry->second;
}

void CallTable::noteCallers(Call& call) {
    constexpr int kMostFrames = 32;
    void* stack[kMostFrames];
    void** const end = stack + backtrace(stack, kMostFrames);
    std::vector<machine::CallSite> frames;
    for (void** frame = stack; frame != end; ++frame) frames.push_back(reinterpret_cast<machine::CallSite>(*frame));
    const auto own = std::ranges::find(frames, call.site);
    frames.erase(frames.begin(), own != frames.end() ? own + 1 : own);
    if (call.count != 1) frames.erase(std::ranges::mismatch(frames, call.callers).in1, frames.end());
    call.callers = std::move(frames);
}

void mergeInto(Profile& profile, Tapes& tapes) {
    std::map<std::pair<CallKey, device::CoreKind>, uint32_t> numbers;
    for (const std::unique_ptr<Tape>& tape : tapes) {
        tape->callNumbers.clear();
        for (const Call& call : tape->calls) {
            const auto [entry, isNew] =
                numbers.try_emplace({{call.site, call.operation, call.pipe}, call.kind}, profile.calls.size());
            isNew ? profile.calls.push_back(call) : add(profile.calls[entry->second], call);
            ++profile.calls[entry->second].cores;
            tape->callNumbers.push_back(entry->second);
        }
        profile.buffers.insert(profile.buffers.end(), tape->buffers.begin(), tape->buffers.end());
        profile.cubeOperations += tape->cubeOperations;
        profile.cubeCycles += tape->cubeCycles;
        profile.vectorOperations += tape->vectorOperations;
        profile.vectorCycles += tape->vectorCycles;
        profile.emulates |= tape->emulates;
        profile.runsThreads |= tape->runsThreads;
    }
    const auto placeOf = [](const Buffer& buffer) { return std::tuple(buffer.space, buffer.begin, buffer.end); };
    std::ranges::stable_sort(profile.buffers, {}, placeOf);
    profile.buffers.erase(std::ranges::unique(profile.buffers, {}, placeOf).begin(), profile.buffers.end());
}

}  // namespace belay::timing
