#pragma once

#include <atomic>
#include <memory>
#include <vector>

namespace belay::machine {

// At most one value of each type, made on first use. It lets an API family keep state that no other has to know of.
class StateBag {
public:
    template <typename T>
    T& get() {
        static const size_t index = nextIndex++;
        if (index >= values_.size() || !values_[index]) [[unlikely]] {
            if (index >= values_.size()) values_.resize(index + 1);
            values_[index] = std::make_shared<T>();
        }
        return *static_cast<T*>(values_[index].get());
    }

    void clear() { values_.clear(); }

private:
    static inline std::atomic<size_t> nextIndex = 0;
    std::vector<std::shared_ptr<void>> values_;
};

}  // namespace belay::machine
