// A launch from a script, on tensors that may lie in the host's memory.
#include <fmt/format.h>

#include <cstring>

#include "belay/embedding.h"
#include "check/findings.h"
#include "check/written_memory.h"
#include "embedding/devices.h"
#include "framework/project/kernel_plan.h"
#include "framework/project/launch.h"
#include "runtime/context.h"
#include "runtime/launch.h"
#include "runtime/memory.h"
#include "runtime/process.h"
#include "runtime/session.h"

namespace belay::embedding {
namespace {

using machine::Span;

Span bytesOf(const belayScriptTensor& tensor) {
    const auto first = reinterpret_cast<uint64_t>(device::withoutTag(tensor.data));
    return {first, first + tensor.bytes};
}

bool shareBytes(const belayScriptTensor& a, const belayScriptTensor& b) {
    return a.role != BELAY_SCRATCH && b.role != BELAY_SCRATCH && bytesOf(a).begin < bytesOf(b).end &&
           bytesOf(b).begin < bytesOf(a).end;
}

// Where the tensors of one launch lie on the device.
class PlacedTensors {
public:
    explicit PlacedTensors(const belayScriptLaunch& launch)
        : launch_(launch), tensors_(launch.tensors, launch.tensorCount), addresses_(tensors_.size()) {}
    PlacedTensors(const PlacedTensors&) = delete;
    PlacedTensors& operator=(const PlacedTensors&) = delete;
    ~PlacedTensors() {
        for (void* block : blocks_) runtime::deallocate(runtime::Location::Device, block, 0);
        for (const auto& [address, name] : renamed_) runtime::markAsTensor(address, name);
    }

    void upload() {
        for (size_t i = 0; i < tensors_.size(); ++i) {
            if (addresses_[i] == nullptr) tensors_[i].isOnDevice != 0 ? adopt(i) : stageWithNeighbours(i);
            std::memcpy(launch_.arguments + tensors_[i].argumentOffset, static_cast<void*>(&addresses_[i]),
                        sizeof(void*));
            if (tensors_[i].isOnDevice != 0 || tensors_[i].role >= BELAY_OUT || tensors_[i].bytes == 0) continue;
            runtime::noteWritten(onDevice(i), tensors_[i].bytes);
            std::memcpy(onDevice(i), tensors_[i].data, tensors_[i].bytes);
        }
    }

    void checkOutputs(const char* kernel) const {
        for (size_t i = 0; i < tensors_.size(); ++i) {
            const belayScriptTensor& tensor = tensors_[i];
            if (tensor.role == BELAY_OUT && tensor.bytes != 0 && runtime::settings().check) checkWhole(i, kernel);
            if (tensor.role == BELAY_READ_ONLY && hasChanged(i)) {
                report({.kind = machine::Kind::BadParameter,
                        .kernel = kernel,
                        .message = fmt::format("the kernel has changed {}, which is read-only", tensor.name),
                        .fix = "pass a copy that can be written"},
                       i, "");
            }
        }
    }

    void download() const {
        for (size_t i = 0; i < tensors_.size(); ++i) {
            const bool isWanted = tensors_[i].role == BELAY_WRITABLE || tensors_[i].role == BELAY_OUT;
            if (isWanted && hasChanged(i)) std::memcpy(tensors_[i].data, onDevice(i), tensors_[i].bytes);
        }
    }

private:
    std::byte* onDevice(size_t index) const { return device::withoutTag(addresses_[index]); }

    bool hasChanged(size_t index) const {
        const belayScriptTensor& tensor = tensors_[index];
        return tensor.isOnDevice == 0 && tensor.bytes != 0 &&
               std::memcmp(tensor.data, onDevice(index), tensor.bytes) != 0;
    }

    void adopt(size_t index) {
        const belayScriptTensor& tensor = tensors_[index];
        addresses_[index] = static_cast<std::byte*>(tensor.data);
        if (tensor.bytes == 0) return;
        const std::optional<machine::Allocation> allocation = runtime::findAllocation(tensor.data);
        if (!allocation)
            runtime::refuse(ACL_ERROR_INVALID_PARAM, "{} is not in the memory of the current device", tensor.name);
        renamed_.try_emplace(reinterpret_cast<void*>(allocation->begin), allocation->tensor);
        runtime::markAsTensor(tensor.data, project::interned(tensor.name));
        const auto feedsIt = [&](const belayScriptTensor& other) {
            return other.role != BELAY_OUT && shareBytes(tensor, other);
        };
        if (tensor.role != BELAY_OUT || !runtime::settings().check || std::ranges::any_of(tensors_, feedsIt)) return;
        // What it held before must not pass for the kernel's work.
        const auto written = runtime::writtenMemory().of(*allocation);
        if (written->undefinedIn(check::runAt(Space::Global, bytesOf(tensor).begin, tensor.bytes)).bytes ==
            tensor.bytes)
            return;
        written->mark(bytesOf(tensor));
        std::memset(onDevice(index), machine::kPoison, tensor.bytes);
        written->markUndefined(bytesOf(tensor), onDevice(index), {launch_.line, "belay.out"});
    }

    // Views that overlap on the host overlap in the same way on the device.
    void stageWithNeighbours(size_t first) {
        std::vector<size_t> group = {first};
        Span hull = bytesOf(tensors_[first]);
        std::string name = tensors_[first].name;
        for (size_t member = 0; member < group.size(); ++member) {
            for (size_t i = first + 1; i < tensors_.size(); ++i) {
                if (!shareBytes(tensors_[group[member]], tensors_[i]) || std::ranges::count(group, i) != 0) continue;
                group.push_back(i);
                hull = {std::min(hull.begin, bytesOf(tensors_[i]).begin), std::max(hull.end, bytesOf(tensors_[i]).end)};
                name += fmt::format(" and {}", tensors_[i].name);
            }
        }
        blocks_.reserve(blocks_.size() + 1);
        void* const block = blocks_.emplace_back(project::allocateOnDevice(hull.end - hull.begin, launch_.line));
        runtime::markAsTensor(block, project::interned(name));
        for (const size_t i : group)
            addresses_[i] = static_cast<std::byte*>(runtime::tagged(block)) + (bytesOf(tensors_[i]).begin - hull.begin);
    }

    void checkWhole(size_t index, const char* kernel) const {
        const auto first = reinterpret_cast<uint64_t>(onDevice(index));
        const belayScriptTensor& tensor = tensors_[index];
        const auto written = runtime::writtenMemory().of(runtime::findAllocation(addresses_[index]).value());
        const check::Overlap left = written->undefinedIn(check::runAt(Space::Global, first, tensor.bytes));
        if (left.bytes == 0) return;
        const check::Place place = {Space::Global, first, 0, tensor.name};
        report({.kind = machine::Kind::Uninitialized,
                .kernel = kernel,
                .message = fmt::format(
                    "the kernel leaves {} of the {} bytes of {} unwritten, or computes them from such bytes",
                    left.bytes, tensor.bytes, tensor.name),
                .fix = "check the count of blocks and the last tile, or pass the tensor without belay.out"},
               index, "they lie in " + place.describe(left.span));
    }

    void report(machine::Finding finding, size_t index, std::string note) const {
        finding.severity = machine::Severity::Error;
        finding.sites = {{{launch_.line}, tensors_[index].name, "host", "", std::move(note)}};
        runtime::reportFinding(std::move(finding));
    }

    const belayScriptLaunch& launch_;
    std::span<const belayScriptTensor> tensors_;
    std::vector<std::byte*> addresses_;
    std::vector<void*> blocks_;
    std::map<void*, const char*> renamed_;
};

void runForScript(const belayScriptLaunch& launch, const device::LaunchConfig& config) {
    const auto& kernel = *static_cast<const device::CompiledKernel*>(launch.kernel);
    PlacedTensors tensors(launch);
    tensors.upload();
    std::vector<const void*> arguments(kernel.argumentCount);
    for (size_t i = 0, offset = 0; i < arguments.size(); offset += kernel.argumentBytes[i++])
        arguments[i] = launch.arguments + offset;
    runtime::Task& task = *runtime::runningTask();
    runtime::launchCompiled(kernel, config, arguments.data(), task.frames);
    if (!task.nestedFailure) tensors.checkOutputs(kernel.name);
    tensors.download();
    // The script raises the fault, so the stream need not.
    if (!task.script->findings.empty()) task.nestedFailure.reset();
}

std::string launchForScript(const belayScriptLaunch& launch) {
    const auto& kernel = *static_cast<const device::CompiledKernel*>(launch.kernel);
    const device::LaunchConfig config = {launch.blocks,
                                         launch.dynamicUbBytes,
                                         nullptr,
                                         {launch.grid[0], launch.grid[1], launch.grid[2]},
                                         {launch.threads[0], launch.threads[1], launch.threads[2]}};
    runtime::checkLaunchShape(static_cast<uint32_t>(kernel.maxThreads), config);
    runtime::ScriptLaunch script = {chip::findSoc(launch.soc), launch.wantsProfile != 0};
    const std::shared_ptr<runtime::Stream> stream = currentStream();
    if (stream->recorder())
        runtime::refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a launch from Python waits, so it cannot be captured");
    stream->submit({.api = "launch",
                    .frames = {launch.line},
                    .usesMemory = true,
                    .run = [&] { runForScript(launch, config); },
                    .script = &script});
    runtime::synchronize(*stream);
    if (script.findings.empty() && !script.wantsProfile) return "";
    return fmt::format(R"({{"findings": [{}], "profile": {}}})", fmt::join(script.findings, ","),
                       script.profile.empty() ? "null" : script.profile);
}

}  // namespace
}  // namespace belay::embedding

aclError belayLaunchForScript(const belayScriptLaunch* launch, const char** report) {
    thread_local std::string text;
    const auto run = [&] {
        text = belay::embedding::launchForScript(*launch);
        *report = text.empty() ? nullptr : text.c_str();
    };
    return belay::runtime::guarded(run, ACL_ERROR_RT_MEMORY_ALLOCATION,
                                   static_cast<const belay::device::CompiledKernel*>(launch->kernel)->name);
}
