#pragma once

namespace at_npu::native::env {

// Belay compiles no graph.
inline bool CheckJitDisable() { return true; }

}  // namespace at_npu::native::env
