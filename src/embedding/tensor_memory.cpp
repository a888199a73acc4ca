// A tensor library's memory.
#include <deque>

#include "belay/embedding.h"
#include "embedding/devices.h"
#include "runtime/immortal.h"
#include "runtime/memory.h"
#include "runtime/pages.h"
#include "runtime/session.h"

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
