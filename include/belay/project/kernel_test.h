// The vendor's entry points for testing a kernel on a CPU.
#pragma once

// Tests written for the vendor's header count on getting these.
#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#ifdef __NPU_ARCH__
#define BELAY_TEST_ARCH __NPU_ARCH__
#else
#define BELAY_TEST_ARCH 2201
#endif

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace belay::project {

void setTestTilingKey(uint64_t key);

// Waits for the kernel that `call` launches, or whose body it is. Throws std::runtime_error after a fault, or an error
// that the checker finds, which fails a GoogleTest test.
void runTestLaunch(uint16_t arch, uint64_t blocks, const std::function<void()>& call);

template <typename Kernel, typename... Arguments>
void runTestKernel(const Kernel& kernel, uint64_t blocks, Arguments... arguments) {
    runTestLaunch(BELAY_TEST_ARCH, blocks, [&] { kernel(arguments...); });
}

}  // namespace belay::project

namespace AscendC {

using ::KernelMode;

// Device memory, zeroed, that the host may read and write between launches.
void* GmAlloc(size_t size);
void GmFree(void* pointer);

// From now on, in place of the type that a kernel states.
void SetKernelMode(KernelMode mode);

}  // namespace AscendC

#define ICPU_SET_TILING_KEY(key) ::belay::project::setTestTilingKey(key)
#define ICPU_RUN_KF(...) ::belay::project::runTestKernel(__VA_ARGS__)
