// What the benchmarks of the virtual NPU share. A program holds code for one architecture, so each has its own.
#pragma once

#include <span>
#include <string_view>

#include "acl/acl.h"
#include "belay/device_pointer.h"
#include "interleave.h"

namespace belay::bench {

void require(bool condition, const char* what);

// Without its tag a device pointer is one of the host, so a peer can work on the very same pages.
template <typename T>
class DeviceArray {
public:
    explicit DeviceArray(const std::vector<T>& values) {
        const size_t bytes = values.size() * sizeof(T);
        require(aclrtMalloc(reinterpret_cast<void**>(&data), bytes, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS,
                "no memory");
        data = device::withoutTag(data);
        aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    DeviceArray(const DeviceArray&) = delete;
    ~DeviceArray() { aclrtFree(data); }

    T* data = nullptr;
};

// Multiples of 1/8, which half holds and whose sums are exact.
std::vector<float> randomValues(size_t count);
Contender onDevice(bool checked, const std::function<void()>& launch, bool profiled = false);
// The fastest peer counts.
void printRow(const char* name, const std::function<void()>& launch, const std::vector<Contender>& peers,
              double jobsPerRun = 1, int rounds = 9);
void addNatively(float* z, const float* x, const float* y, size_t count);
// The row of the program's own launchStreamingAdd.
void streaming(const char* name);

struct Row {
    const char* name;
    void (*print)(const char* name);
};

// Prints those whose name contains `part`, and returns the exit status.
int printRows(std::span<const Row> rows, std::string_view part);

}  // namespace belay::bench
