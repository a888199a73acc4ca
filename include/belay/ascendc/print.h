// printf and assertions. A file mixes host and device code under the same names, so each call asks where it runs.
#pragma once

// These come first, so that their declarations keep their names.
#include <cassert>
#include <cstdio>

#include "belay/ascendc/tiny_float.h"

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
#define BELAY_DEVICE_PRINTS false
#else
#define BELAY_DEVICE_PRINTS true
#endif

namespace belay::device {

// A value with its kind, since the chip prints by type and not by the format's length modifiers.
struct PrintArgument {
    enum class Kind : uint8_t { Integer, Real, Pointer, Text, Unprintable };

    template <typename T>
    BELAY_SHARED_INLINE PrintArgument(const T& value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            kind = Kind::Integer;
            bits = static_cast<uint64_t>(value);
        } else if constexpr (std::is_floating_point_v<T> || kIsNarrowFloat<T>) {
            kind = Kind::Real;
            bits = __builtin_bit_cast(uint64_t, static_cast<double>(value));
        } else if constexpr (std::is_same_v<T, hifloat8_t> || std::is_same_v<T, fp8_e8m0_t>) {
            kind = Kind::Real;
            bits = __builtin_bit_cast(uint64_t, static_cast<double>(AscendC::ToFloat(value)));
        } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
            kind = std::is_convertible_v<T, const char*> || std::is_convertible_v<T, const __gm__ char*>
                       ? Kind::Text
                       : Kind::Pointer;
            bits = reinterpret_cast<uint64_t>(value);
        }
    }

    uint64_t bits = 0;
    Kind kind = Kind::Unprintable;
};

struct Message {
    const char* format;
    const PrintArgument* arguments;
    size_t count;
};

struct Assertion {
    const char* condition;
    const char* file;
    unsigned line;
    const char* function;
};

int printOnCore(const Message& message);
int printOnHost(const char* format, ...);
// An ASCENDC_ASSERT that fails around it quotes the message.
void logMessage(const char* level, const Message& message);
void forgetLog();
// Ends the launch, or on the host the process. A null format stands for the last log.
[[noreturn]] void failAssertion(const Assertion& assertion, const Message& message);
[[noreturn]] void trap();

template <typename T>
BELAY_SHARED_INLINE auto forHost(T value) {
    return static_cast<std::conditional_t<kIsNarrowFloat<T>, double, T>>(value);
}

template <typename... Args>
BELAY_SHARED_INLINE void logWith(const char* level, const char* format, Args... args) {
    const PrintArgument arguments[] = {args..., 0};
    logMessage(level, {format, arguments, sizeof...(Args)});
}

template <typename... Args>
[[noreturn]] BELAY_SHARED_INLINE void failWith(const Assertion& assertion, const char* format = "", Args... args) {
    const PrintArgument arguments[] = {args..., 0};
    failAssertion(assertion, {format, arguments, sizeof...(Args)});
}

}  // namespace belay::device

template <typename... Args>
BELAY_SHARED_INLINE int belayPrintf(const char* format, Args... args) {
    if (!belay::device::insideCore()) return belay::device::printOnHost(format, belay::device::forHost(args)...);
    const belay::device::PrintArgument arguments[] = {args..., 0};
    return BELAY_DEVICE_PRINTS ? belay::device::printOnCore({format, arguments, sizeof...(Args)}) : 0;
}

// No overload can take printf("text") from the C library, so a macro does, under whatever qualifier it is called.
#undef printf
#define printf(...) belayPrintf(__VA_ARGS__)
namespace std {
using ::belayPrintf;
}

namespace AscendC {

using ::belayPrintf;

template <typename... Args>
BELAY_SHARED_INLINE void PRINTF(const char* format, Args... args) {
    belayPrintf(format, args...);
}

[[noreturn]] BELAY_INLINE void Trap() { belay::device::trap(); }

}  // namespace AscendC

using AscendC::PRINTF;

// Including <cassert> again brings back the C library's macro, which then lands here.
extern "C" [[noreturn]] void belayAssertFail(const char* condition, const char* file, unsigned line,
                                             const char* function) noexcept;
#define __assert_fail belayAssertFail

#undef assert
#undef ASCENDC_ASSERT
#if BELAY_DEVICE_PRINTS && !defined(NDEBUG)
#define ascendc_assert(condition, ...) \
    (static_cast<bool>(condition)      \
         ? void(0)                     \
         : ::belay::device::failWith({#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__}, ##__VA_ARGS__))
#else
#define ascendc_assert(...) void(0)
#endif
// The vendor checks these only in its CPU mode. So a source in which one does not compile is built without them.
#if BELAY_DEVICE_PRINTS && !defined(NDEBUG) && !defined(__BELAY_UNREAD_ASSERTIONS__)
#define ASCENDC_ASSERT(condition, ...)                                                                 \
    do {                                                                                               \
        if (!(condition)) {                                                                            \
            ::belay::device::forgetLog();                                                              \
            __VA_ARGS__;                                                                               \
            ::belay::device::failWith({#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__}, nullptr); \
        }                                                                                              \
    } while (false)
#define KERNEL_LOG(level, ...) ::belay::device::logWith(#level, __VA_ARGS__)
#else
#define ASCENDC_ASSERT(...) void(0)
#define KERNEL_LOG(...) void(0)
#endif
#if !defined(ASSERT) && defined(__BELAY_UNREAD_ASSERTIONS__)
#define ASSERT(...) void(0)
#elif !defined(ASSERT)
#define ASSERT(...) ascendc_assert(__VA_ARGS__)
#endif
#define assert(...) ascendc_assert(__VA_ARGS__)
