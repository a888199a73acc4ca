// The three forms of a vector call of the C API: with repeats and strides, with a count, and ending in _sync.
#pragma once

#include "belay/ascendc/builtin_vector.h"
#include "belay/c/types.h"

namespace belay::device {

// While one lives, the mask register holds the count. Afterwards that number stays, as lane bits.
class CountedCall {
public:
    CountedCall(const char* api, uint32_t count);
    ~CountedCall();

private:
    Routine routine_;
};

// Ends with a wait for every pipe.
class FinishingCall {
public:
    explicit FinishingCall(const char* api);
    ~FinishingCall();

private:
    Routine routine_;
};

template <typename T, typename... Allowed>
inline constexpr bool kIsAmong = (std::is_same_v<T, Allowed> || ...);

// A template, so that only a call that is compiled is refused. With no chip stated, the library decides.
template <typename>
#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 2201
inline constexpr bool kComputesInMemory = false;
#else
inline constexpr bool kComputesInMemory = true;
#endif

// The blocks that a repeat takes of an operand, beside one of another type.
template <typename Own, typename Other>
inline constexpr uint8_t kBlocksBeside = bitsOf(kElementType<Own>) >= bitsOf(kElementType<Other>)
                                             ? 8
                                             : 8 * bitsOf(kElementType<Own>) / bitsOf(kElementType<Other>);

}  // namespace belay::device

// Lists of types, parameters and arguments are passed in parentheses.
#define BELAY_C_LIST(...) __VA_ARGS__

#define BELAY_C_STEPS_1(Repeat) \
    uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, Repeat dstRepeat, Repeat srcRepeat
#define BELAY_C_STEPS_2                                                                                             \
    uint8_t repeats, uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, \
        uint8_t src1Repeat
#define BELAY_C_PASS_1 repeats, dstBlock, srcBlock, dstRepeat, srcRepeat
#define BELAY_C_PASS_2 repeats, dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat

// A call of either chip, whose body is the last argument. T must be among the types, or is void if no parameter has it.
#define BELAY_C_TYPED(name, types, parameters, ...)                                                                   \
    template <typename T = void>                                                                                      \
    BELAY_INLINE void name parameters {                                                                               \
        static_assert(device::kIsAmong<T, BELAY_C_LIST types>, #name " has no form for this type, only for " #types); \
        const device::Routine routine(#name);                                                                         \
        __VA_ARGS__;                                                                                                  \
    }

// The same for dav-2201 alone.
#define BELAY_C_IN_MEMORY(name, types, parameters, ...)                                                       \
    BELAY_C_TYPED(                                                                                            \
        name, types, parameters,                                                                              \
        static_assert(device::kComputesInMemory<T>, #name " takes pointers only on dav-2201: use registers"); \
        __VA_ARGS__)

#define BELAY_C_SYNC(name, parameters, arguments)        \
    template <typename T = void>                         \
    BELAY_INLINE void name##_sync parameters {           \
        const device::FinishingCall call(#name "_sync"); \
        name arguments;                                  \
    }

// The form that takes a count after the operands, in terms of the one with steps.
#define BELAY_C_COUNT(name, strided, operands, arguments, steps)    \
    template <typename T = void>                                    \
    BELAY_INLINE void name(BELAY_C_LIST operands, uint32_t count) { \
        const device::CountedCall call(#name, count);               \
        strided(BELAY_C_LIST arguments, BELAY_C_LIST steps);        \
    }

#define BELAY_C_COUNT_AND_SYNC(name, operands, arguments, steps) \
    BELAY_C_COUNT(name, name, operands, arguments, steps)        \
    BELAY_C_SYNC(name, (BELAY_C_LIST operands, uint32_t count), (BELAY_C_LIST arguments, count))
