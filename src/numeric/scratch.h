#pragma once

#include <cstddef>
#include <new>

namespace belay::numeric {

// Uninitialised memory on a cache line boundary that only grows. As a thread_local it keeps allocation off hot paths.
class Scratch {
public:
    Scratch() = default;
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { release(); }

    // Room for `count` elements. Growing loses the contents.
    template <typename T = float>
    T* reserve(size_t count) {
        if (count * sizeof(T) > bytes_) {
            release();
            data_ = ::operator new(count * sizeof(T), kAlignment);
            bytes_ = count * sizeof(T);
        }
        return static_cast<T*>(data_);
    }

private:
    static constexpr std::align_val_t kAlignment{64};

    void release() {
        ::operator delete(data_, kAlignment);
        data_ = nullptr;
        bytes_ = 0;
    }

    void* data_ = nullptr;
    size_t bytes_ = 0;
};

}  // namespace belay::numeric
