#include "allocator.h"

#include <torch/library.h>

#include <map>
#include <mutex>

#include "capture.h"
#include "torch_npu/csrc/core/npu/NPUGuard.h"

namespace belay::torch_npu {
namespace {

struct Block {
    c10::DeviceIndex device;
    int64_t bytes;
    int64_t pool = 0;  // that of the graph in whose capture it was made
    std::optional<NzContents> nz = {};
};

struct Usage {
    int64_t now = 0;
    int64_t peak = 0;
};

struct Blocks {
    std::mutex mutex;
    std::unordered_map<const void*, Block> all;
    std::map<int64_t, Usage> usage;  // by device
    std::unordered_map<aclmdlRI, int64_t> poolOfModel;
    // By pool, the blocks that have no tensor any more, but that replays use.
    std::map<int64_t, std::vector<void*>> keptForGraphs;
};

// Never destroyed: tensors die until the process ends.
Blocks& blocks() {
    static auto* instance = new Blocks;
    return *instance;
}

void freePinned(void* data) { belayFreeTensor(data); }

void freeOnDevice(void* data) {
    {
        const std::lock_guard lock(blocks().mutex);
        if (const auto block = blocks().all.find(data); block != blocks().all.end()) {
            blocks().usage[block->second.device].now -= std::exchange(block->second.bytes, 0);
            const auto pool = blocks().keptForGraphs.find(block->second.pool);
            if (pool != blocks().keptForGraphs.end()) return pool->second.push_back(data);
            blocks().all.erase(block);
        }
    }
    belayFreeTensor(data);
}

void* allocateBytes(size_t bytes, bool isPinned) {
    void* data = nullptr;
    TORCH_CHECK_WITH(OutOfMemoryError, bytes == 0 || belayAllocateTensor(&data, bytes, isPinned) == ACL_SUCCESS,
                     c10_npu::acl_error_message());
    return data;
}

struct DeviceAllocator : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override {
        const c10::Device device(kNpu, c10_npu::current_device());
        void* const data = allocateBytes(bytes, false);
        if (data != nullptr) {
            const aclmdlRI model = modelInCapture();
            const std::lock_guard lock(blocks().mutex);
            blocks().all.emplace(data, Block{device.index(), static_cast<int64_t>(bytes), blocks().poolOfModel[model]});
            Usage& usage = blocks().usage[device.index()];
            usage.now += static_cast<int64_t>(bytes);
            usage.peak = std::max(usage.peak, usage.now);
        }
        return {data, data, freeOnDevice, device};
    }

    c10::DeleterFnPtr raw_deleter() const override { return freeOnDevice; }

    void copy_data(void* to, const void* from, size_t bytes) const override {
        if (bytes == 0) return;
        c10_npu::checkStatus(
            aclrtMemcpyAsync(to, bytes, from, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, c10_npu::getCurrentNPUStream()));
    }
};

struct PinnedAllocator : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override {
        void* const data = allocateBytes(bytes, true);
        return {data, data, freePinned, c10::kCPU};
    }

    void copy_data(void* to, const void* from, size_t bytes) const override { default_copy_data(to, from, bytes); }
};

// The bytes in use and their peak, which may then start again from the first.
std::vector<int64_t> memoryUse(int64_t device, bool resetsPeak) {
    const std::lock_guard lock(blocks().mutex);
    Usage& usage = blocks().usage[device];
    if (resetsPeak) usage.peak = usage.now;
    return {usage.now, usage.peak};
}

// What is allocated in the current stream's capture lasts as long as the pool.
void allocateToPool(int64_t pool) {
    const aclmdlRI model = modelInCapture();
    const std::lock_guard lock(blocks().mutex);
    blocks().poolOfModel[model] = pool;
    blocks().keptForGraphs.try_emplace(pool);
}

void releasePool(int64_t pool) {
    std::unique_lock lock(blocks().mutex);
    const auto kept = blocks().keptForGraphs.extract(pool);
    for (auto each = blocks().poolOfModel.begin(); each != blocks().poolOfModel.end();)
        each = each->second == pool ? blocks().poolOfModel.erase(each) : std::next(each);
    lock.unlock();
    if (kept) std::for_each(kept.mapped().begin(), kept.mapped().end(), freeOnDevice);
}

TORCH_LIBRARY_FRAGMENT(npu, library) {
    c10::SetAllocator(kNpu, deviceAllocator());
    library.def("_memory_use", memoryUse);
    library.def("_allocate_to_pool", allocateToPool);
    library.def("_release_pool", releasePool);
}

}  // namespace

c10::Allocator* deviceAllocator() {
    static auto* instance = new DeviceAllocator;
    return instance;
}

c10::Allocator* pinnedAllocator() {
    static auto* instance = new PinnedAllocator;
    return instance;
}

std::optional<NzContents> nzContentsOf(const c10::Storage& storage) {
    const std::lock_guard lock(blocks().mutex);
    const auto found = blocks().all.find(storage.data());
    return found != blocks().all.end() ? found->second.nz : std::nullopt;
}

void setNzContents(const c10::Storage& storage, NzContents contents) {
    const std::lock_guard lock(blocks().mutex);
    blocks().all.at(storage.data()).nz = std::move(contents);
}

void resizeStorage(const c10::Storage& storage, size_t bytes) {
    TORCH_CHECK(storage.resizable() && !nzContentsOf(storage), "this storage cannot be resized");
    const c10::DeviceGuard guard(storage.device());
    c10::DataPtr data = deviceAllocator()->allocate(bytes);
    deviceAllocator()->copy_data(data.get(), storage.data(), std::min(bytes, storage.nbytes()));
    storage.set_data_ptr_noswap(std::move(data));
    storage.set_nbytes(bytes);
}

}  // namespace belay::torch_npu
