#include "trial.h"

#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <limits>

#include "api/ascendc/front_end.h"
#include "check/checker.h"
#include "check/written_memory.h"
#include "machine/core.h"
#include "numeric/thread_pool.h"
#include "support/region_audit.h"
#include "timing/profiler.h"

namespace belay::test {
namespace {

using AscendC::TPosition;
using machine::Core;

constexpr size_t kGlobalBytes = 32 << 10;
constexpr size_t kAllocations = 3;
constexpr size_t kLargestAllocation = 256 << 20;
// CPU time, so a busy host does not count. Sanitizers need the margin.
constexpr int kHangSeconds = 20;

struct Current {
    const Trial* trial = nullptr;
    const Device* device = nullptr;
    std::atomic<uint32_t> draws = 0;
    std::atomic<bool> mutated = false;
    std::atomic<uint64_t> buffers = 0;  // the sum of the cores' digests
    char story[1024] = {};              // plain, for the signal handler
} current;

struct DrawsOfCore {
    uint32_t drawn = 0;
    uint32_t chosen = 0;
};

template <typename... Values>
void tell(fmt::format_string<Values...> format, Values&&... values) {
    const size_t length = std::strlen(current.story);
    *fmt::format_to_n(current.story + length, sizeof(current.story) - length - 1, format,
                      std::forward<Values>(values)...)
         .out = '\0';
}

uint64_t scatter(uint64_t seed) {
    seed = (seed ^ seed >> 31) * 0x9E3779B97F4A7C15;
    seed = (seed ^ seed >> 29) * 0x9E3779B97F4A7C15;
    return seed ^ seed >> 32;
}

uint64_t replacement(const Mutation& mutation, uint64_t valid, uint32_t bits) {
    const uint64_t power = uint64_t{1} << (mutation.bits % bits);
    const uint64_t small = (mutation.bits >> 8) % 64;
    const uint64_t nudge = small % 3 - 1;
    const uint64_t sign = uint64_t{1} << (bits - 1);
    const uint64_t options[] = {0,
                                1,
                                valid + 1,
                                valid - 1,
                                valid * 2,
                                valid / 2,
                                small,
                                small * 16,
                                valid * small,
                                valid + 32 * small,
                                -small - 1,
                                -valid,
                                ~uint64_t{0},
                                sign + nudge,
                                power,
                                power + nudge,
                                valid + power,
                                valid * power,
                                mutation.bits};
    return options[mutation.kind % std::size(options)];
}

// Every core draws the same values, so one of them tells.
bool tells(const Core& core) {
    return core.index() == 0 &&
           (core.kind() == device::CoreKind::Vector) == (core.launch().kernel.type != KernelType::Cube);
}

device::LaneChoice::Form laneForm() {
    return static_cast<device::LaneChoice::Form>(scatter(current.trial->choices) % 5);
}

// Zeros, small numbers or any bits.
const std::vector<uint8_t>& contents(uint32_t kind) {
    static const auto all = [] {
        std::array<std::vector<uint8_t>, 3> made;
        for (auto& bytes : made) bytes.resize(16 * kSlotBytes);
        for (size_t i = 0; i < made[0].size(); ++i) {
            made[1][i] = i % 4 == 0 ? scatter(i) % 32 * 4 : 0;
            made[2][i] = scatter(i);
        }
        return made;
    }();
    return all[kind % all.size()];
}

Device& deviceWith(const std::vector<uint8_t>& bytes) {
    static Device device;
    while (device.allocations().size() < kAllocations) device.upload(std::vector<uint8_t>(kGlobalBytes));
    for (const machine::Allocation& allocation : device.allocations())
        std::memcpy(reinterpret_cast<void*>(allocation.begin), bytes.data(), kGlobalBytes);
    return device;
}

uint64_t digestOf(std::string_view bytes, uint64_t place) {
    return scatter(std::hash<std::string_view>()(bytes) + place);
}

// How far a buffer has been filled with poison is no part of the result.
void addBuffersToDigest(Core& core) {
    core.drain(machine::Pipe::All);
    for (size_t i = 1; i < kSpaceCount; ++i) {
        const auto space = static_cast<Space>(i);
        const std::string_view bytes(core.at<char>(space, 0), core.memory().reached(space));
        const size_t end = bytes.find_last_not_of(static_cast<char>(machine::kPoison)) + 1;
        current.buffers += digestOf(bytes.substr(0, end), core.index() * kSpaceCount + i);
    }
}

std::string outcomeOf(const std::optional<machine::Finding>& fault, const Device& device) {
    if (fault) {
        return fmt::format("fault {} on pipe '{}': {}", static_cast<int>(fault->kind),
                           fault->sites.empty() ? "" : fault->sites[0].pipe, fault->message);
    }
    uint64_t global = 0;
    for (const machine::Allocation& allocation : device.allocations())
        global += digestOf({reinterpret_cast<const char*>(allocation.begin), allocation.size}, allocation.id);
    return fmt::format("global memory {:x}, buffers {:x}", global, current.buffers.load());
}

void runEntry(const void* /*arguments*/) {
    const Trial& trial = *current.trial;
    const std::vector<uint8_t>& bytes = contents(trial.choices);
    const Space space = device::coreKind() == device::CoreKind::Vector ? Space::UB : Space::L1;
    if (trial.choices % 4 != 3) std::memcpy(onChip(space, 0, bytes.size()), bytes.data(), bytes.size());
    trial.entry.call();
    addBuffersToDigest(*Core::running());
}

// The audit costs passes over all memory, so it follows a core's first instructions only.
class BriefAudit : public RegionAudit {
public:
    using RegionAudit::RegionAudit;

    std::unique_ptr<machine::CoreObserver> attach(Core& core) override {
        struct Brief : machine::CoreObserver {
            void observe(const machine::Instruction& instruction, bool wasQueued) override {
                if (instruction.operation->role == machine::Role::Work && ++seen <= 3)
                    audit->observe(instruction, wasQueued);
            }
            std::unique_ptr<CoreObserver> audit;
            uint64_t seen = 0;
        };
        auto brief = std::make_unique<Brief>();
        brief->audit = RegionAudit::attach(core);
        return brief;
    }
};

void endAfterSeconds(int seconds) {
    std::signal(SIGPROF, [](int) {
        for (const char* text : {"hangs: ", static_cast<const char*>(current.story), "\n"})
            std::ignore = write(STDERR_FILENO, text, std::strlen(text));
        _exit(EXIT_FAILURE);
    });
    const itimerval timer = {{}, {seconds, 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

std::optional<machine::Finding> launch(const Trial& trial, Device& device) {
    const Entry& entry = trial.entry;
    machine::LaunchRequest request{
        .frontEnd = api::kAscendC,
        .kernel = {entry.name, entry.type, static_cast<uint16_t>(trial.arch), trial.choices % 5 != 0},
        .body = {{runEntry, runEntry}, nullptr},
        .blocks = entry.blocks,
        .soc = &chip::defaultSoc(trial.arch),
        .memory = &device,
        .skipsArithmetic = trial.watch == Watch::TimingOnly};
    check::WrittenMemory written;
    check::Checker checker(device, written);
    BriefAudit audit(device.allocations());
    std::optional<timing::Profiler> profiler;
    if (trial.watch == Watch::Checker || trial.watch == Watch::Both) request.observers.push_back(&checker);
    if (trial.watch == Watch::Audit && entry.blocks == 1) request.observers.push_back(&audit);
    if (trial.watch >= Watch::Timing && trial.watch <= Watch::TimingOnly)
        request.observers.push_back(&profiler.emplace(request));
    // Which of two cores that misuse a barrier gets through it is a race, so runs that are compared take one thread.
    static const int threads = numeric::threadCount();
    if (entry.blocks > 1) numeric::setThreadCount(trial.watch == Watch::TimingOnly ? threads : 1);
    machine::LaunchResult result = machine::runLaunch(request);
    if (entry.blocks > 1) numeric::setThreadCount(threads);
    checker.takeFindings(entry.name);
    if (profiler && !result.fault) profiler->predict({16, true});
    return std::move(result.fault);
}

// A signal or an exception inside Belay also comes back as a fault, but the entries have no code that could raise one.
bool isCrash(const machine::Finding& fault) {
    return fault.message.empty() || fault.message.starts_with("an exception left") || fault.sites.empty() ||
           fault.sites[0].api == std::string_view("scalar code");
}

}  // namespace

Verdict run(const Trial& trial) {
    Device& device = deviceWith(contents(trial.choices));
    current.trial = &trial;
    current.device = &device;
    current.draws = 0;
    current.mutated = false;
    current.buffers = 0;
    current.story[0] = '\0';
    tell("{} on dav-{}, watch {}, choices {}", trial.entry.name, static_cast<int>(trial.arch),
         static_cast<int>(trial.watch), trial.choices);
    const auto failedChecks = [] {
        return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count();
    };
    const int failedBefore = failedChecks();
    Verdict verdict;
    endAfterSeconds(kHangSeconds);
    try {
        verdict.fault = launch(trial, device);
        if (verdict.fault && isCrash(*verdict.fault)) verdict.defect = "crashes: " + verdict.fault->message;
    } catch (const std::exception& error) {
        verdict.defect = fmt::format("throws {}", error.what());
    }
    endAfterSeconds(0);
    if (failedChecks() != failedBefore) verdict.defect = "fails the audit of its regions";
    if (!verdict.defect.empty()) verdict.defect += fmt::format("\n  in {}", current.story);
    verdict.outcome = outcomeOf(verdict.fault, device);
    verdict.story = current.story;
    verdict.draws = current.draws;
    verdict.mutated = current.mutated;
    return verdict;
}

uint64_t draw(uint64_t valid, uint32_t bits) {
    Core& core = *Core::running();
    const uint32_t index = core.state<DrawsOfCore>().drawn++;
    if (tells(core)) current.draws = index + 1;
    for (const Mutation& mutation : current.trial->mutations) {
        if (index - mutation.first >= mutation.span) continue;
        const uint64_t value = replacement(mutation, valid, bits) & (~uint64_t{0} >> (64 - bits));
        if (value != valid) current.mutated = true;
        if (tells(core)) tell("; value {} ({} bits) from {} to {:#x}", index, bits, valid, value);
        return value;
    }
    return valid;
}

float drawReal(float valid) {
    using Limits = std::numeric_limits<float>;
    const float options[] = {
        valid, 0, -1, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::denorm_min(), -Limits::max()};
    return options[draw(0, 3)];
}

uint32_t choose(uint32_t count) {
    const uint32_t index = Core::running()->state<DrawsOfCore>().chosen++;
    return scatter(uint64_t{current.trial->choices} << 32 | (index + 1)) % count;
}

bool on3510() { return current.trial->arch == Arch::Dav3510; }

ElementType typeAmong(std::initializer_list<ElementType> valid) {
    return static_cast<ElementType>(draw(static_cast<uint64_t>(pick(valid)), 5) %
                                    (static_cast<uint64_t>(ElementType::Other) + 1));
}

Operand local(TPosition position, uint32_t slot, ElementType type) {
    const uint32_t address = wild(slot * kSlotBytes);
    position = wild(position);
    return {address,
            {slot * kSlotBytes, kSlotBytes, 0, 0, 1},
            device::spaceOf(position),
            type,
            device::placementOf(position),
            true,
            false};
}

Operand gm(uint32_t allocation, ElementType type) {
    const uint64_t begin = current.device->allocations()[allocation].begin;
    const uint64_t offset = 0_w;
    return {begin + offset, {begin, 0, 0, 0, 0}, Space::Global, type, device::Placement::Plain, true, false};
}

Operand offsetTable(uint32_t slot, uint32_t step) {
    if (device::coreKind() == device::CoreKind::Vector) {
        auto* table = reinterpret_cast<uint32_t*>(onChip(Space::UB, uint64_t{slot} * kSlotBytes, kSlotBytes));
        for (uint32_t i = 0; i < kSlotBytes / 4; ++i) table[i] = i * step % kSlotBytes;
        table[1] = wild(step);
    }
    return ub(slot, ElementType::Uint32);
}

void* pointerTo(const Operand& operand) {
    return reinterpret_cast<void*>(operand.space == Space::Global ? operand.address : device::exposeAddress(operand));
}

Wild stride(uint16_t valid) { return {valid, laneForm() <= device::LaneChoice::Form::CountInRegister}; }

device::LaneChoice lanes(uint32_t repeatBits) {
    using enum device::LaneChoice::Form;
    const auto form = laneForm();
    const auto repeats = static_cast<uint32_t>(draw(3, repeatBits));
    const uint64_t length = wild(form == Count || form == CountInRegister ? 192 : 27);
    const uint64_t high = 0_w;
    const bool counter = wild(form == CountInRegister);
    device::setCounterMode(counter);
    if (form == CountInRegister) device::setMaskBits(0, length);
    if (form == MaskInRegister) device::setMaskBits(high, length);
    if (form == MaskInRegister) return {form, repeats, {}};
    return {form, form == Count || form == CountInRegister ? 1 : repeats, {length, form == Bits ? high : 0}};
}

}  // namespace belay::test

// No parameter may make Belay ask for more memory than this.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return bytes <= belay::test::kLargestAllocation ? std::malloc(bytes) : nullptr;
}
void* operator new(std::size_t bytes) {
    void* memory = operator new(bytes, std::nothrow);
    return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
