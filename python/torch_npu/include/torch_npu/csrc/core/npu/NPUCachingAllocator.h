#pragma once

#include <c10/core/Allocator.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu::NPUCachingAllocator {

inline c10::Allocator* get() { return c10::GetAllocator(NPUStream::device_type()); }
inline void* raw_alloc(size_t bytes) { return get()->raw_allocate(bytes); }
inline void raw_delete(void* data) { get()->raw_deallocate(data); }
inline void emptyCache(bool /*check_error*/ = true) { checkStatus(belayEmptyCache()); }
// Belay never hands out memory again while any stream may use it.
inline void recordStream(const c10::DataPtr& /*data*/, NPUStream /*stream*/) {}

}  // namespace c10_npu::NPUCachingAllocator
