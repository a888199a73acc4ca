#include "timing/remedies.h"

#include <algorithm>
#include <bit>

#include "timing/changes.h"
#include "timing/launch_replay.h"

namespace belay::timing {
namespace {

using enum Remedy::Kind;
using device::CoreKind;

// Of the task's time.
constexpr double kWorthSaying = 0.03;
// Of a longer launch, the start of each core stands for the whole.
constexpr size_t kMostOpsReplayed = size_t{1} << 18;
constexpr uint64_t kLargestTileFactor = 8;

class Candidates {
public:
    explicit Candidates(const Profile& profile) : profile_(profile) {}

    std::vector<Remedy> find() && {
        findInOrdering();
        findInCopies();
        findInArithmetic();
        findInShares();
        return std::move(found_);
    }

private:
    // Proposes the remedy for the call with the most cycles at stake, if those matter.
    template <typename Stake>
    void propose(Remedy::Kind kind, Stake stakeOf, uint32_t amount = 0) {
        const auto meanOf = [&](const Call& call) { return stakeOf(call) / std::min(call.cores, coresOf(call.kind)); };
        const auto worst = std::ranges::max_element(profile_.calls, {}, meanOf);
        if (worst != profile_.calls.end() && meanOf(*worst) > kWorthSaying / 2 * profile_.cycles)
            found_.push_back({kind, static_cast<uint32_t>(worst - profile_.calls.begin()), amount});
    }

    uint32_t coresOf(CoreKind kind) const {
        return kind == CoreKind::Cube ? profile_.soc->cubeCores : profile_.soc->vectorCores;
    }
    bool isMixed() const { return profile_.cores.size() != profile_.blocks; }

    void findInOrdering() {
        const auto waitsOfScalar = [](std::string_view operation) {
            return [=](const Call& call) {
                return call.pipe == Pipe::S && call.repeats() && call.operation == operation ? call.waited : 0;
            };
        };
        propose(SecondBuffers, [](const Call& call) { return call.hasOneBuffer() ? call.busy : 0; });
        propose(FlagsForBarriers, waitsOfScalar("PipeBarrier"));
        propose(Prefetch, waitsOfScalar("WaitFlag"));
        propose(NoScalarWait, waitsOfScalar("WaitFlag"));
        if (isMixed())
            propose(RunAhead, [](const Call& call) {
                return call.meets && call.kind == CoreKind::Cube && call.repeats() ? call.waited : 0;
            });
    }

    void findInCopies() {
        propose(LongerBursts, [](const Call& call) {
            return call.bursts > call.count && call.bytes < call.bursts * chip::kL2LineBytes ? call.busy : 0;
        });
        propose(AlignedRows, [](const Call& call) { return call.misalignedBytes != 0 ? call.busy : 0; });
        const Traffic& traffic = profile_.traffic;
        const auto reads = [](const Call& call) { return call.pipe == Pipe::MTE2 ? call.busy : 0; };
        if (traffic.fromHbm > traffic.distinct) propose(KeepInL2, reads);
        if (traffic.toHbm != 0 && traffic.read <= traffic.distinct) propose(BypassL2, reads);
        const uint64_t used = profile_.bytesUsedOf(Space::UB);
        if (used == 0 || profile_.type != device::KernelType::Vector) return;
        const uint64_t capacity = profile_.soc->arch->capacityOf(Space::UB);
        const uint64_t forLibrary = std::ranges::any_of(profile_.buffers, &Buffer::isSpare) ? capacity / 4 : 0;
        const uint64_t room = std::bit_floor((capacity - forLibrary) / used);
        if (room > 1)
            propose(
                LargerTiles,
                [](const Call& call) {
                    return call.bytes != 0 && call.repeats() && call.pipe != Pipe::S ? call.busy : 0;
                },
                static_cast<uint32_t>(std::min(room, kLargestTileFactor)));
    }

    void findInArithmetic() {
        propose(NoBankConflicts, [](const Call& call) { return call.conflictCycles; });
        propose(LongerVectors, [](const Call& call) { return call.pipe == Pipe::V && call.repeats() ? call.busy : 0; });
        propose(NoScalarCode, [&](const Call& call) {
            constexpr double kMoreThanSetUp = 0.2;
            return call.pipe == Pipe::S && call.critical > kMoreThanSetUp * profile_.cycles ? call.busy : 0;
        });
    }

    void findInShares() {
        if (isMixed() || profile_.runsThreads) return;
        const uint32_t cores = coresOf(profile_.cores[0].kind);
        double longest = 0;
        double sum = 0;
        for (const CoreProfile& core : profile_.cores) {
            longest = std::max(longest, core.end - core.start);
            sum += core.end - core.start;
        }
        const bool isUneven = longest * profile_.blocks > (1 + kWorthSaying) * sum || profile_.blocks % cores != 0;
        if (profile_.blocks < cores || isUneven)
            found_.push_back({profile_.blocks < cores ? MoreBlocks : EvenShares, 0, cores});
    }

    const Profile& profile_;
    std::vector<Remedy> found_;
};

double cyclesOf(const std::vector<Draft>& drafts, const Profile& original, const SignalList& signals, L2Cache cache) {
    Tapes tapes;
    for (const Draft& draft : drafts) tapes.push_back(tapeOf(draft));
    const auto blocks = static_cast<uint32_t>(drafts.size() * original.blocks / original.cores.size());
    Profile profile{{}, original.soc, original.type, blocks, original.clockMhz};
    profile.calls.resize(1);
    replayLaunch(profile, tapes, signals, cache);
    return profile.cycles;
}

}  // namespace

std::vector<Remedy> findRemedies(const Profile& profile, const Tapes& tapes, const SignalList& signals,
                                 const L2Cache& cache) {
    std::vector<Remedy> remedies = Candidates(profile).find();
    if (remedies.empty()) return {};
    size_t ops = 0;
    for (const std::unique_ptr<Tape>& tape : tapes) ops += tape->ops.size();
    const bool isCut = ops > kMostOpsReplayed;
    std::vector<Draft> drafts;
    for (const std::unique_ptr<Tape>& tape : tapes)
        drafts.push_back(draftOf(*tape, isCut ? tape->ops.size() * kMostOpsReplayed / ops : tape->ops.size()));
    const double unchanged = isCut ? cyclesOf(drafts, profile, signals, cache) : profile.cycles;
    for (Remedy& remedy : remedies) {
        std::vector<Draft> changed = drafts;
        apply(remedy, profile, changed);
        L2Cache changedCache = cache;
        if (remedy.kind == KeepInL2) changedCache.keepAll();
        remedy.saved = profile.cycles * (1 - cyclesOf(changed, profile, signals, std::move(changedCache)) / unchanged);
    }
    std::erase_if(remedies, [&](const Remedy& remedy) { return remedy.saved < kWorthSaying * profile.cycles; });
    const auto rank = [](const Remedy& remedy) { return std::pair(!remedy.isBound(), remedy.saved); };
    std::ranges::stable_sort(remedies, std::greater(), rank);
    return remedies;
}

}  // namespace belay::timing
