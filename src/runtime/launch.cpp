// Kernel launches: from the program's <<<>>> to the machine, and from the machine's result back to the program.
#include "runtime/launch.h"

#include <algorithm>
#include <numeric>

#include "api/ascendc/front_end.h"
#include "belay/kernel_launch.h"
#include "check/checker.h"
#include "machine/core.h"
#include "machine/launch.h"
#include "machine/scheduler.h"
#include "machine/thread_event.h"
#include "report/located_finding.h"
#include "runtime/context.h"
#include "runtime/coverage.h"
#include "runtime/inspection.h"
#include "runtime/keyed_launch.h"
#include "runtime/memory.h"
#include "runtime/modules.h"
#include "runtime/process.h"
#include "runtime/profiling.h"
#include "runtime/session.h"
#include "runtime/undefined_bytes.h"

namespace belay::runtime {
namespace {

aclError codeOf(device::KernelType type, machine::Kind kind) {
    const bool vector = type == device::KernelType::Vector;
    switch (kind) {
        case machine::Kind::Deadlock:
        case machine::Kind::Timeout:
            return vector ? ACL_ERROR_RT_VECTOR_CORE_TIMEOUT : ACL_ERROR_RT_AICORE_TIMEOUT;
        case machine::Kind::Assert:
            return vector ? ACL_ERROR_RT_VECTOR_CORE_TRAP_EXCEPTION : ACL_ERROR_RT_AICORE_TRAP_EXCEPTION;
        default:
            return vector ? ACL_ERROR_RT_VECTOR_CORE_EXCEPTION : ACL_ERROR_RT_AICORE_EXCEPTION;
    }
}

bool onSameLine(const machine::Site& a, const machine::Site& b) {
    const std::vector<report::SourceLocation> first = report::userCalls(a.frames);
    const std::vector<report::SourceLocation> second = report::userCalls(b.frames);
    return std::ranges::equal(first, second, [](const report::SourceLocation& x, const report::SourceLocation& y) {
        return x.line == y.line && x.file == y.file;
    });
}

struct Launch {
    machine::LaunchRequest request;
    std::shared_ptr<const void> arguments;
    Frames frames;
    Moment madeAt = nextMoment();

    void noteUsesOf(const check::Checker& checker, const machine::LaunchResult& result) const {
        const Task& task = *runningTask();
        const Caller caller = {task.api, {task.frames.begin(), task.frames.end()}, request.kernel.name};
        if (!task.hasNotedUses) noteUses(caller, checker.footprints());
        if (!result.gathering) return;
        const auto coresOf = [&](device::CoreKind kind) {
            return request.blocks * machine::coresPerBlock(request.kernel.type, kind);
        };
        noteGathering(caller, {*result.gathering,
                               {coresOf(device::CoreKind::Cube), coresOf(device::CoreKind::Vector)},
                               {request.soc->cubeCores, request.soc->vectorCores},
                               request.kernel.isBatched});
    }

    void operator()() {
        // A model queues a launch long after it was made.
        const MemorySnapshot memory(runningTask()->queuedAt, std::max(madeAt, runningTask()->queuedAt));
        request.memory = &memory;
        request.timeoutSeconds = settings().timeoutSeconds;
        auto checker = settings().check ? std::make_unique<check::Checker>(memory, writtenMemory()) : nullptr;
        if (checker) request.observers = {checker.get()};
        std::optional<ProfiledLaunch> profiled;
        const ScriptLaunch* const script = runningTask()->script;
        if (settings().profile.on() || session().timesLaunches || (script != nullptr && script->wantsProfile))
            profiled.emplace(request);
        std::optional<InspectedLaunch> inspected;
        if (InspectedLaunch::isWanted()) inspected.emplace(request);
        machine::LaunchResult result = machine::runLaunch(request, runningTask()->stop);
        if (!result.output.empty()) printKernelOutput(result.output);
        if (checker) {
            std::vector<machine::Finding> findings = checker->takeFindings(request.kernel.name);
            if (result.fault) check::dropWarningsOf(*result.fault, findings);
            reportFindings(findings, frames);
            noteUsesOf(*checker, result);
        }
        if (std::optional<machine::Finding> found = inspected ? inspected->conclude() : std::nullopt)
            reportFinding(std::move(*found), frames);
        if (profiled && !result.fault) profiled->report();
        profiled.reset();
        if (!result.fault) return;

        noteWorkFailed();
        machine::Finding& fault = *result.fault;
        if (fault.kernel.empty()) fault.kernel = request.kernel.name;
        if (fault.kind == machine::Kind::Timeout) machine::foldCores(fault.sites, onSameLine);
        Failure failure = {codeOf(request.kernel.type, fault.kind),
                           fmt::format("{} in kernel {}: {}", report::nameOf(fault.kind), fault.kernel, fault.message)};
        reportFinding(std::move(fault), frames);
        throw failure;
    }
};

void checkThreads(uint32_t maxThreads, const device::LaunchConfig& config) {
    const uint64_t threads = machine::countOf(config.threads);
    if (maxThreads == 0 && (threads != 0 || machine::countOf(config.grid) != 0))
        refuse(ACL_ERROR_RT_PARAM_INVALID, "only a kernel built with --enable-simt takes a grid and threads");
    if (maxThreads == 0) return;
    if (threads == 0)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "a SIMT kernel needs threads; launch it as <<<grid, threads, 0, stream>>>");
    if (threads <= maxThreads) return;
    refuse(ACL_ERROR_RT_PARAM_INVALID, "a block has {} threads, but the kernel allows {}; {}", threads, maxThreads,
           threads > device::kMostThreads ? fmt::format("no kernel can have more than {}", device::kMostThreads)
                                          : fmt::format("declare it __launch_bounds__({})", threads));
}

void start(Launch launch, const device::LaunchConfig& config) {
    checkLaunchShape(launch.request.kernel.maxThreads, config);
    Task* const task = runningTask();
    if (task != nullptr && task->script != nullptr) {
        launch.request.soc = task->script->soc;
    } else if (const chip::Soc* required = session().requiredSoc;
               required != nullptr && required != launch.request.soc) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the test asks for {}, but the kernel was built for {}", required->name,
               launch.request.soc->arch->name);
    }
    // An operator's kernels are steps of its task.
    if (task != nullptr) {
        launch.request.kernel.autoSync |= settings().autoSyncInOperators;
        try {
            launch();
        } catch (Failure& failure) {
            if (!task->nestedFailure) task->nestedFailure = std::move(failure);
        }
        return;
    }
    const device::KernelInfo kernel = launch.request.kernel;
    findStreamToSubmit(config.stream)
        ->submit({.api = "launch",
                  .frames = launch.frames,
                  .usesMemory = true,
                  .run = std::move(launch),
                  .kernel = kernel.name,
                  .arguments = {kernel.arguments.bytes, kernel.arguments.size}});
}

void enqueue(const device::KernelInfo& kernel, const device::LaunchConfig& config, const device::KernelBody& body,
             void (*release)(const void* arguments), const Frames& frames) try {
    const Call call("launch");
    Device& device = session().deviceOf(static_cast<chip::Arch>(kernel.arch));
    const OnDevice onDevice(device);
    Launch launch = {.request = {.frontEnd = api::kAscendC,
                                 .kernel = kernel,
                                 .body = body,
                                 .blocks = static_cast<uint32_t>(config.blocks),
                                 .dynamicUbBytes = config.dynamicUbBytes,
                                 .soc = device.soc,
                                 .grid = config.grid,
                                 .threads = config.threads,
                                 .threadStackBytes = session().threadStackBytes},
                     .arguments = {body.arguments, release},
                     .frames = frames};
    session().verdict.noteLaunch();
    if (!insideQueuedWork()) holdModuleOf(kernel.name);
    attachExtras(launch.request.kernel, launch.request.body, launch.arguments);
    try {
        start(std::move(launch), config);
    } catch (const Failure& failure) {
        // A launch returns nothing, so its refusal would otherwise pass unseen.
        setLastError(failure);
        reportFinding({.kind = machine::Kind::BadParameter,
                       .kernel = kernel.name,
                       .message = failure.what(),
                       .sites = {{.frames = {frames.begin(), frames.end()}, .core = "host"}}});
    }
} catch (std::exception& error) {
    reportLostLaunch(kernel.name, error);
}

// A launch may choose other cores than the compiler saw a need for.
void refuseMissingBuild(const void*) {
    machine::Core::enter("the kernel")
        .refuse(machine::Kind::Unsupported,
                "it was not compiled for this kind of core; state its cores with __mix__, and define it outside any "
                "per-core macro");
}

}  // namespace

void checkLaunchShape(uint32_t maxThreads, const device::LaunchConfig& config) {
    checkThreads(maxThreads, config);
    if (config.blocks < 1 || config.blocks > machine::kMaxBlocks) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the block count is {}, but must be 1 to {}",
               static_cast<int64_t>(config.blocks), machine::kMaxBlocks);
    }
}

void launchCompiled(const device::CompiledKernel& kernel, const device::LaunchConfig& config,
                    const void* const* arguments, const Frames& frames) {
    const std::span sizes(kernel.argumentBytes, kernel.argumentCount);
    char* const packed = new char[std::reduce(sizes.begin(), sizes.end())];
    char* next = packed;
    for (const uint64_t bytes : sizes) next = std::copy_n(static_cast<const char*>(*arguments++), bytes, next);

    device::KernelBody body{{kernel.run[0], kernel.run[1]}, packed};
    std::ranges::replace(body.run, nullptr, &refuseMissingBuild);
    const device::KernelInfo info{kernel.name,
                                  static_cast<device::KernelType>(kernel.type),
                                  static_cast<uint16_t>(kernel.arch),
                                  kernel.autoSync != 0,
                                  static_cast<uint32_t>(kernel.staticUbBytes),
                                  kernel.keyedTypes,
                                  kernel.keyedTypeCount,
                                  kernel.scheduleMode == 1,
                                  {packed, static_cast<size_t>(next - packed)},
                                  static_cast<uint32_t>(kernel.usableUbBytes),
                                  static_cast<uint32_t>(kernel.maxThreads),
                                  &kernel};
    noteLaunchForCoverage(kernel);
    enqueue(
        info, config, body, [](const void* bytes) { delete[] static_cast<const char*>(bytes); }, frames);
}

}  // namespace belay::runtime

void belay::device::enqueueKernel(const KernelInfo& kernel, const LaunchConfig& config, const KernelBody& body,
                                  void (*release)(const void* arguments)) {
    runtime::enqueue(kernel, config, body, release, runtime::callerFrames());
}

void belay::device::launchKernel(const CompiledKernel& kernel, const void* const* arguments) try {
    runtime::launchCompiled(kernel, PendingLaunch::take(kernel.name), arguments, runtime::callerFrames());
} catch (std::bad_alloc& error) {
    runtime::reportLostLaunch(kernel.name, error);
}

// What the compiler's aclrtlaunch_NAME calls.
extern "C" uint32_t belayLaunchByStub(const belay::device::CompiledKernel* kernel, uint32_t blocks, void* stream,
                                      const void* const* arguments) {
    using namespace belay::runtime;
    const Frames frames = callerFrames();
    const auto launch = [&] {
        const belay::device::LaunchConfig config = {blocks, 0, stream};
        checkLaunchShape(static_cast<uint32_t>(kernel->maxThreads), config);
        findStreamToSubmit(stream);
        for (size_t i = 0; i < kernel->argumentCount; ++i) required(arguments[i], "the address of a struct");
        launchCompiled(*kernel, config, arguments, frames);
    };
    return guarded(launch, ACL_ERROR_RT_MEMORY_ALLOCATION, "aclrtlaunch");
}
