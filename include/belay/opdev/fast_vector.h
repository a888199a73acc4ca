// The vector of hand-written aclnn layers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace op {

template <typename T, size_t = 8>
struct FVector : std::vector<T> {
    using std::vector<T>::vector;
    FVector() = default;
    FVector(std::vector<T> elements) : std::vector<T>(std::move(elements)) {}
};

// A std::vector<bool> has no data().
template <size_t Inline>
struct FVector<bool, Inline> : std::basic_string<bool> {
    using std::basic_string<bool>::basic_string;
    FVector() = default;
    explicit FVector(size_t count) : std::basic_string<bool>(count, false) {}
    void emplace_back(bool value) { push_back(value); }
};

using Strides = FVector<int64_t>;

}  // namespace op
