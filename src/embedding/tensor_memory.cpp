// A tensor library's memory, and the operators that it computes on the host.
#include <deque>

#include "belay/embedding.h"
#include "embedding/devices.h"
#include "framework/operand_bytes.h"
#include "framework/overlap.h"
#include "framework/project/kernel_plan.h"
#include "runtime/immortal.h"
#include "runtime/memory.h"
#include "runtime/pages.h"

namespace belay::embedding {
namespace {

using runtime::Location;

// The vendor's allocator for PyTorch gives multiples of this.
constexpr uint64_t kTensorGranule = 512;
constexpr size_t kMostFreedTensors = 64;
constexpr uint64_t kMostFreedTensorBytes = 64 << 20;

class FreedTensors {
public:
    void add(const runtime::Block& block) {
        const std::lock_guard lock(mutex_);
        blocks_.push_back(block);
        bytes_ += block.allocation.size;
    }

    // The oldest go if there are too many, and so does the one that the vendor's allocator would hand out again.
    void makeRoomFor(uint64_t size) {
        const std::lock_guard lock(mutex_);
        const auto same =
            std::ranges::find_if(blocks_, [&](const auto& block) { return block.allocation.size == size; });
        if (same != blocks_.end()) release(same);
        while (blocks_.size() > kMostFreedTensors || bytes_ > kMostFreedTensorBytes) release(blocks_.begin());
    }

    void releaseAll() {
        const std::lock_guard lock(mutex_);
        while (!blocks_.empty()) release(blocks_.begin());
    }

private:
    void release(const std::deque<runtime::Block>::iterator& block) {
        runtime::deallocate(block->location, reinterpret_cast<void*>(block->allocation.begin), 0);
        bytes_ -= block->allocation.size;
        blocks_.erase(block);
    }

    os::ForkSafe<> mutex_;
    std::deque<runtime::Block> blocks_;
    uint64_t bytes_ = 0;
};

void* allocateTensor(uint64_t bytes, Location location) {
    currentCard();
    const uint64_t padding = runtime::currentSoc().arch->mallocPadding;
    const uint64_t padded = runtime::roundUp(std::min<uint64_t>(bytes, INT64_MAX), chip::kBlockBytes) + padding;
    const uint64_t size = runtime::roundUp(padded, location == Location::Device ? kTensorGranule : runtime::pageSize());
    runtime::immortal<FreedTensors>().makeRoomFor(size);
    void* const block = runtime::allocate(location, bytes, size, runtime::currentScriptLine());
    runtime::markAsTensor(block, "", static_cast<uint16_t>(location == Location::Device ? size - padded : 0));
    return location == Location::Device ? runtime::tagged(block) : block;
}

// As bytes, with one more axis for those of an element.
framework::Operand operandOf(const belayTensorUse& use) {
    framework::Tensor tensor = {.dataType = ACL_UINT8,
                                .viewShape = {use.sizes, use.sizes + use.rank},
                                .strides = {use.strides, use.strides + use.rank},
                                .data = const_cast<void*>(device::withoutTag(use.first))};
    for (int64_t& stride : tensor.strides) stride *= use.elementBytes;
    tensor.viewShape.push_back(use.elementBytes);
    tensor.strides.push_back(1);
    const auto first = reinterpret_cast<uint64_t>(tensor.data);
    const auto block = runtime::findBlock(reinterpret_cast<uint64_t>(use.first));
    if (!tensor.empty() &&
        (!block || block->freed() || !block->allocation.holds(first, first + tensor.extentBytes().value())))
        runtime::refuse(ACL_ERROR_INVALID_PARAM, "{} does not lie in live device memory", use.name);
    using enum framework::Operand::Role;
    return {use.access == BELAY_READS ? Input : Output, use.name, tensor};
}

void beginHostOperator(const char* name, std::span<const belayTensorUse> uses) {
    framework::Plan plan = {.name = name, .operands = {}, .job = {}};
    std::vector<framework::Tensor> tensors;
    for (const belayTensorUse& use : uses) tensors.push_back(plan.operands.emplace_back(operandOf(use)).descriptor);
    const auto follow = [&] {
        framework::noteOperatorUses(plan, tensors, {});
        for (size_t i = 0; i < uses.size(); ++i) {
            if (uses[i].access == BELAY_READS) framework::checkOperatorInput(plan.operands[i], tensors[i]);
        }
        for (size_t i = 0; i < uses.size(); ++i) {
            if (uses[i].access != BELAY_READS) framework::noteOperatorOutput(tensors[i]);
            const auto overlaps = [&](const framework::Tensor& other) { return framework::overlap(tensors[i], other); };
            if (uses[i].access == BELAY_OVERWRITES && tensors[i].contiguous() &&
                std::ranges::count_if(tensors, overlaps) == 1)
                runtime::prepareToOverwrite(tensors[i].data, *tensors[i].extentBytes());
        }
    };
    const std::shared_ptr<runtime::Stream> stream = currentStream();
    if (stream->recorder())
        runtime::refuse(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Belay cannot capture an operator that the CPU computes");
    runtime::session().verdict.noteOperator();
    // The program has not waited, as far as the checker is concerned.
    stream->wait(
        stream->submit({.api = name, .frames = {runtime::currentScriptLine()}, .usesMemory = true, .run = follow}));
}

}  // namespace
}  // namespace belay::embedding

using namespace belay;

aclError belayAllocateTensor(void** data, size_t bytes, bool isPinned) {
    const auto location = isPinned ? runtime::Location::Host : runtime::Location::Device;
    return runtime::guarded([&] { *data = embedding::allocateTensor(bytes, location); }, ACL_ERROR_RT_MEMORY_ALLOCATION,
                            "NPU out of memory");
}

aclError belayFreeTensor(void* data) {
    return runtime::guarded([&] {
        if (const auto block = runtime::findBlock(reinterpret_cast<uint64_t>(data)))
            runtime::immortal<embedding::FreedTensors>().add(*block);
    });
}

aclError belayEmptyCache() {
    return runtime::guarded([] { runtime::immortal<embedding::FreedTensors>().releaseAll(); });
}

aclError belayBeginHostOperator(const char* name, const belayTensorUse* uses, size_t count) {
    return runtime::guarded(
        [&] {
            embedding::beginHostOperator(project::interned(name), {uses, count});
        },
        ACL_ERROR_RT_MEMORY_ALLOCATION, name);
}
