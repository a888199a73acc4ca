#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

namespace belay::machine {

// At most one value of each type, made on first use. It lets an API family keep state that no other has to know of.
class StateBag {
public:
    StateBag() = default;
    StateBag(const StateBag&) = delete;
    StateBag& operator=(const StateBag&) = delete;

    template <typename T>
    [[gnu::always_inline]] T& get() {
        const size_t index = kIndexOf<T>;
        if (!made_[index]) [[unlikely]]
            make<T>(index);
        if constexpr (kFitsInSlot<T>) {
            return *std::launder(reinterpret_cast<T*>(&slots_[index]));
        } else {
            return *static_cast<T*>(slots_[index]);
        }
    }

    void clear() {
        std::fill(std::begin(made_), std::end(made_), false);
        boxes_.reset();
    }

private:
    static constexpr size_t kMaxTypes = 96;

    struct Box {
        virtual ~Box() = default;
        std::unique_ptr<Box> next;
    };
    template <typename T>
    struct BoxOf : Box {
        T value = T();
    };

    static size_t takeIndex() {
        static constinit std::atomic<size_t> taken = 0;
        const size_t index = taken++;
        if (index >= kMaxTypes) std::abort();
        return index;
    }

    // Numbered as the library loads, so that no look-up has to ask whether that has happened.
    template <typename T>
    static inline const size_t kIndexOf = takeIndex();
    template <typename T>
    static constexpr bool kFitsInSlot = sizeof(T) <= sizeof(void*) && std::is_trivially_destructible_v<T>;

    template <typename T>
    [[gnu::noinline]] void make(size_t index) {
        if constexpr (kFitsInSlot<T>) {
            new (&slots_[index]) T();
        } else {
            auto box = std::make_unique<BoxOf<T>>();
            slots_[index] = &box->value;
            box->next = std::move(boxes_);
            boxes_ = std::move(box);
        }
        made_[index] = true;
    }

    bool made_[kMaxTypes] = {};
    std::unique_ptr<Box> boxes_;
    void* slots_[kMaxTypes];
};

}  // namespace belay::machine
