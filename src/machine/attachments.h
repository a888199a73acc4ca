#pragma once

#include <atomic>
#include <memory_resource>
#include <vector>

namespace belay::machine {

// At most one value of each type, made on first use. It lets the layers above keep state that the engine cannot name.
class Attachments {
public:
    Attachments() : values_(types_, nullptr, &memory_) {}
    Attachments(const Attachments&) = delete;
    Attachments& operator=(const Attachments&) = delete;
    ~Attachments() {
        for (const auto& [destroy, value] : destructors_) destroy(value);
    }

    template <typename T>
    [[gnu::always_inline]] T& get() {
        void* const value = values_[kIndexOf<T>];
        return value != nullptr ? *static_cast<T*>(value) : make<T>();
    }

private:
    template <typename T>
    [[gnu::noinline]] T& make() {
        T* const value = new (memory_.allocate(sizeof(T), alignof(T))) T();
        if constexpr (!std::is_trivially_destructible_v<T>)
            destructors_.emplace_back([](void* ended) { static_cast<T*>(ended)->~T(); }, value);
        values_[kIndexOf<T>] = value;
        return *value;
    }

    // Types are numbered as the library loads, before there is any launch.
    static inline constinit std::atomic<size_t> types_ = 0;
    template <typename T>
    static inline const size_t kIndexOf = types_++;

    // Enough for most kernels, so that a short block never calls malloc.
    alignas(std::max_align_t) std::byte firstBytes_[4096];
    std::pmr::monotonic_buffer_resource memory_{firstBytes_, sizeof(firstBytes_)};
    std::pmr::vector<void*> values_;
    std::pmr::vector<std::pair<void (*)(void*), void*>> destructors_{&memory_};
};

}  // namespace belay::machine
