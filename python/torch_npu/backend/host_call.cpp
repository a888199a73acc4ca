#include "host_call.h"

#include <ATen/ops/empty_strided.h>
#include <c10/core/CPUAllocator.h>

#include "belay/device_pointer.h"
#include "formats.h"
#include "torch_npu/csrc/core/npu/NPUException.h"

namespace belay::torch_npu {
namespace {

void* hostAddressOf(const c10::Storage& storage) { return device::withoutTag(storage.mutable_data()); }

belayTensorUse useOf(const at::Tensor& tensor, const char* name, belayTensorAccess access) {
    return {name,
            access,
            tensor.const_data_ptr(),
            tensor.element_size(),
            tensor.sizes().size(),
            tensor.sizes().data(),
            tensor.strides().data()};
}

void upload(const std::string& name, const c10::Storage& to, const void* from, int64_t bytes) {
    if (bytes == 0) return;
    const int64_t stride = 1;
    const belayTensorUse use = {"the result", BELAY_OVERWRITES, to.data(), 1, 1, &bytes, &stride};
    c10_npu::checkStatus(belayBeginHostOperator(name.c_str(), &use, 1));
    std::memcpy(hostAddressOf(to), from, bytes);
}

}  // namespace

at::Tensor viewLike(const at::Tensor& like, c10::Storage storage, c10::DispatchKey key) {
    at::Tensor view =
        at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), like.dtype());
    view.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(), like.storage_offset());
    view._set_conj(like.is_conj());
    view._set_neg(like.is_neg());
    return view;
}

void HostCall::add(const at::Tensor& tensor, const char* name, belayTensorAccess access) {
    if (!tensor.defined() || !tensor.is_privateuseone()) return;
    const auto isIts = [&](const SharedStorage& each) {
        // A graph has a storage for each of its tensors.
        return each.device.is_alias_of(tensor.storage()) ||
               (tensor.storage().data() != nullptr && each.device.data() == tensor.storage().data() &&
                each.device.nbytes() == tensor.storage().nbytes());
    };
    const auto known = std::find_if(storages_.begin(), storages_.end(), isIts);
    SharedStorage& storage =
        known != storages_.end()
            ? *known
            : storages_.emplace_back(SharedStorage{tensor.storage(), nzContentsOf(tensor.storage())});
    storage.isWritten |= access != BELAY_READS;
    arguments_.push_back({tensor, name, access, &storage});
}

void HostCall::begin() {
    std::vector<belayTensorUse> uses;
    for (const auto& [tensor, name, access, storage, host] : arguments_) {
        if (storage->nz) {
            const belayTensorAccess whole = access == BELAY_READS ? BELAY_READS : BELAY_UPDATES;
            uses.push_back({name, whole, storage->device.data(), static_cast<int64_t>(storage->device.nbytes()), 0,
                            nullptr, nullptr});
        } else if (tensor.numel() != 0) {
            uses.push_back(useOf(tensor, name, access));
        }
    }
    c10_npu::checkStatus(belayBeginHostOperator(name_.c_str(), uses.data(), uses.size()));
    for (SharedStorage& storage : storages_) {
        void* const bytes = hostAddressOf(storage.device);
        if (storage.nz) storage.unpacked = unpackNz(bytes, *storage.nz);
        // If the operator enlarges it, it moves into the CPU's memory.
        storage.host = storage.nz ? storage.unpacked.storage()
                                  : c10::Storage(c10::Storage::use_byte_size_t(), storage.device.nbytes(),
                                                 c10::DataPtr(bytes, c10::kCPU), c10::GetCPUAllocator(), true);
    }
    for (Argument& argument : arguments_) {
        // Some operators ask whether two arguments are one tensor.
        argument.host = viewLike(argument.device, argument.storage->host, c10::DispatchKey::CPU);
        argument.host = onHost(argument.device);
    }
}

at::Tensor HostCall::onHost(const at::Tensor& tensor) const {
    const auto found = std::find_if(arguments_.begin(), arguments_.end(),
                                    [&](const Argument& each) { return each.device.is_same(tensor); });
    return found != arguments_.end() ? found->host : tensor;
}

void HostCall::finish() {
    for (const SharedStorage& storage : storages_) {
        if (storage.nz) {
            if (storage.isWritten) packNz(storage.unpacked, hostAddressOf(storage.device), *storage.nz);
        } else if (storage.host.data() != hostAddressOf(storage.device)) {
            resizeStorage(storage.device, storage.host.nbytes());
            upload(name_, storage.device, storage.host.data(), static_cast<int64_t>(storage.host.nbytes()));
        }
    }
    for (const auto& [tensor, name, access, storage, host] : arguments_) {
        if (access == BELAY_READS) continue;
        if (!host.storage().is_alias_of(storage->host)) {
            tensor.set_(onDevice(host.alias()));
        } else if (host.sizes() != tensor.sizes() || host.strides() != tensor.strides()) {
            tensor.unsafeGetTensorImpl()->set_sizes_and_strides(host.sizes(), host.strides(), host.storage_offset());
            if (host.numel() == 0) continue;
            const belayTensorUse use = useOf(tensor, name, BELAY_UPDATES);
            c10_npu::checkStatus(belayBeginHostOperator(name_.c_str(), &use, 1));
        }
    }
}

at::Tensor HostCall::onDevice(const at::Tensor& result) const {
    if (!result.defined() || !result.is_cpu()) return result;
    TORCH_CHECK_NOT_IMPLEMENTED(result.layout() == at::kStrided && !result.is_quantized(), name_,
                                ": Belay's torch_npu has only dense tensors");
    for (const Argument& argument : arguments_) {
        if (argument.host.is_same(result)) return argument.device;
    }
    for (const SharedStorage& storage : storages_) {
        if (storage.host.is_alias_of(result.storage()))
            return viewLike(result, storage.device, c10::DispatchKey::PrivateUse1);
    }
    const at::Tensor plain = result.resolve_conj().resolve_neg();
    const at::Tensor dense = plain.is_non_overlapping_and_dense() && !plain._is_zerotensor()
                                 ? plain
                                 : plain.clone(at::MemoryFormat::Contiguous);
    at::Tensor made = at::empty_strided(dense.sizes(), dense.strides(), dense.options().device(kNpu));
    upload(name_, made.storage(), dense.const_data_ptr(), static_cast<int64_t>(dense.nbytes()));
    return made;
}

}  // namespace belay::torch_npu
