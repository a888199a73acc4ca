// What Belay's Python packages call. It is not for programs, and changes with any release.
//
// A function that returns aclError leaves its message for aclGetRecentErrMsg. Text that one returns lasts until the
// thread's next call.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "belay/acl/base.h"

#ifdef __cplusplus
extern "C" {
#endif

// A line of a script, for findings. The finder gives the one that the calling thread runs, or 0.
uintptr_t belayScriptLine(const char* file, int line, const char* function);
void belaySetLineFinder(uintptr_t (*find)(void));

// Each thread has a current device, 0 at first, and a current stream on each device. A device of -1 is the current one.
aclError belayGetDevice(int32_t* device);
aclError belaySetDevice(int32_t device);
typedef enum { BELAY_STREAM_CURRENT, BELAY_STREAM_DEFAULT, BELAY_STREAM_FROM_POOL } belayStreamChoice;
aclError belayGetStream(int32_t device, belayStreamChoice choice, aclrtStream* stream);
aclError belaySetStream(int32_t device, aclrtStream stream);

// Memory as PyTorch's allocator gives it, on the current device or page-locked. As there, what is freed stays usable
// until it is handed out again or belayEmptyCache is called.
aclError belayAllocateTensor(void** data, size_t bytes, bool isPinned);
aclError belayFreeTensor(void* data);
aclError belayEmptyCache(void);

typedef enum { BELAY_READS, BELAY_UPDATES, BELAY_OVERWRITES } belayTensorAccess;
typedef struct {
    const char* name;
    belayTensorAccess access;
    const void* first;
    int64_t elementBytes;
    size_t rank;
    const int64_t* sizes;
    const int64_t* strides;
} belayTensorUse;

// Returns when the current stream has reached this point, so that the caller can compute on the tensors as its next
// step.
aclError belayBeginHostOperator(const char* name, const belayTensorUse* uses, size_t count);
// While the current stream is capturing: each replay calls `run`, which may begin host operators, and gives null or
// what has gone wrong. `release` is called once, when the model ends or this call fails.
aclError belayCaptureHostOperator(const char* name, const char* (*run)(void*), void (*release)(void*), void* work);

typedef struct {
    const void* first;
    int64_t outerStride;  // along m or n, in elements
    int64_t depthStride;
} belayFactor;
// A product of half, bfloat16 or float on the calling thread, with the bits that Mmad gives.
aclError belayMultiplyAsCube(aclDataType type, int64_t m, int64_t n, int64_t k, belayFactor a, belayFactor b,
                             float* sums);

typedef enum { BELAY_WRITABLE, BELAY_READ_ONLY, BELAY_OUT, BELAY_SCRATCH } belayTensorRole;
typedef struct {
    const char* name;
    void* data;  // in the host's memory or the device's
    uint64_t bytes;
    uint64_t argumentOffset;  // where its address on the device goes
    uint32_t role;
    uint32_t isOnDevice;
} belayScriptTensor;

typedef struct {
    const void* kernel;  // a CompiledKernel
    const char* soc;
    uint64_t blocks;
    uint64_t dynamicUbBytes;
    uint32_t grid[3];
    uint32_t threads[3];
    char* arguments;  // one after another, with no padding
    const belayScriptTensor* tensors;
    uint64_t tensorCount;
    uintptr_t line;
    uint64_t wantsProfile;
} belayScriptLaunch;

// Runs the kernel and waits. The report is null if there is nothing to say, and else JSON with "findings" and
// "profile".
aclError belayLaunchForScript(const belayScriptLaunch* launch, const char** report);

// Waits for all work, and gives a JSON list of the findings that count and have occurred since the last call.
aclError belayTakeFindings(const char** findings);
// The SoC of that name, or the current one for null, with its architecture.
aclError belayFindSoc(const char* name, const char** soc, const char** architecture);
// Makes it the SoC of every launch, until a call with null.
aclError belayRequireSoc(const char* name);
// Turns timing of all launches on or off, and gives the sum of all predicted times so far.
aclError belayTimeLaunches(bool isOn, double* microseconds);

// Collects what kernels write at that line, until belayEndWatch.
aclError belayWatch(const char* file, int line, void** watch);
// Waits for all work. `calls` is a JSON list with the core of each call and the type and size of each of its tensors,
// whose bytes follow one another in `values`.
aclError belayEndWatch(void* watch, const char** calls, const void** values);
// From now on, launches explain that element, such as "out[130]". Null ends this and gives their text.
aclError belayExplain(const char* element, const char** text);

#ifdef __cplusplus
}
#endif
