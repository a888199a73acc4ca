// Tiling records that the host defines with macros and saves as the bytes of a plain struct.
#pragma once

#include <cstddef>
#include <cstdint>

// Programs written for the vendor's tiling headers count on getting these.
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace belay::tiling {

// Writes nothing, and a line on standard error, if the buffer is too small.
void saveRecord(void* buffer, size_t capacity, const void* record, size_t bytes);

}  // namespace belay::tiling

// Records start and end on multiples of 8 bytes, and their fields are aligned naturally.
#define BEGIN_TILING_DATA_DEF(Name)                                             \
    class alignas(8) Name {                                                     \
    public:                                                                     \
        size_t GetDataSize() const { return sizeof(*this); }                    \
        void SaveToBuffer(void* buffer, size_t capacity) const {                \
            ::belay::tiling::saveRecord(buffer, capacity, this, sizeof(*this)); \
        }

#define TILING_DATA_FIELD_DEF(Type, name)            \
    Type get_##name() const { return name##_; }      \
    void set_##name(Type value) { name##_ = value; } \
    Type name##_ = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                       \
    Type* get_##name() { return name##_; }                                                 \
    void set_##name(const Type* values) { std::memcpy(name##_, values, sizeof(name##_)); } \
    Type name##_[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;

#define END_TILING_DATA_DEF }
