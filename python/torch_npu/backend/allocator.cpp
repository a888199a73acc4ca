#include "allocator.h"

#include <torch/library.h>

#include <map>
#include <mutex>

#include "torch_npu/csrc/core/npu/NPUGuard.h"

namespace belay::torch_npu {
namespace {

struct Block {
    c10::DeviceIndex device;
    int64_t bytes;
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
        const auto block = blocks().all.extract(data);
        if (block) blocks().usage[block.mapped().device].now -= block.mapped().bytes;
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
            const std::lock_guard lock(blocks().mutex);
            blocks().all.emplace(data, Block{device.index(), static_cast<int64_t>(bytes)});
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

TORCH_LIBRARY_FRAGMENT(npu, library) {
    c10::SetAllocator(kNpu, deviceAllocator());
    library.def("_memory_use", memoryUse);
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
