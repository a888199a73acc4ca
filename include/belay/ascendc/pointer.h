// How a raw pointer reaches the library, which knows no address spaces.
#pragma once

#include "belay/ascendc/types.h"

namespace belay::device {

// A pointer's target without its qualifiers, and where it lies.
template <typename T>
struct Pointed {
    using Type = T;
    static constexpr PointerSpace kSpace = PointerSpace::Private;
};

#ifdef __BELAY_ADDRESS_SPACES__
inline constexpr bool kHasAddressSpaces = true;

#define BELAY_POINTED(number)                                                     \
    template <typename T>                                                         \
    struct Pointed<__attribute__((address_space(number))) T> {                    \
        using Type = T;                                                           \
        static constexpr PointerSpace kSpace = static_cast<PointerSpace>(number); \
    }
BELAY_POINTED(1);
BELAY_POINTED(2);
BELAY_POINTED(3);
BELAY_POINTED(4);
BELAY_POINTED(5);
BELAY_POINTED(6);
BELAY_POINTED(7);
BELAY_POINTED(8);
BELAY_POINTED(9);
#undef BELAY_POINTED
#else
inline constexpr bool kHasAddressSpaces = false;
#endif

template <typename T>
using Unqualified = std::remove_cv_t<typename Pointed<T>::Type>;

template <typename T, PointerSpace... allowed>
using IfIn = std::enable_if_t<!kHasAddressSpaces || ((Pointed<T>::kSpace == allowed) || ...), int>;

// The same number as a plain pointer. On chip it is an offset, which only the library can follow.
template <typename T>
BELAY_INLINE Unqualified<T>* plain(T* pointer) {
    return reinterpret_cast<Unqualified<T>*>(reinterpret_cast<uintptr_t>(pointer));
}

template <typename T>
BELAY_INLINE __gm__ T* global(const void* address) {
    return reinterpret_cast<__gm__ T*>(reinterpret_cast<uintptr_t>(address));
}

// A raw pointer whose type selects the instruction.
struct TypedPointer {
    template <typename T>
    BELAY_INLINE TypedPointer(T* pointer) : address(plain(pointer)), type(kElementType<Unqualified<T>>) {}

    const void* address;
    ElementType type;
};

// A parameter that takes a pointer into these buffers alone.
template <PointerSpace... allowed>
struct PointerInto : TypedPointer {
    template <typename T, IfIn<T, allowed...> = 0>
    BELAY_INLINE PointerInto(T* pointer) : TypedPointer(pointer) {}
    BELAY_INLINE PointerInto(std::nullptr_t) : TypedPointer(static_cast<void*>(nullptr)) {}

    BELAY_INLINE operator const void*() const { return address; }
};

using GmPointer = PointerInto<PointerSpace::Global>;
using UbPointer = PointerInto<PointerSpace::UB>;
using L1Pointer = PointerInto<PointerSpace::L1>;
using L0APointer = PointerInto<PointerSpace::L0A>;
using L0BPointer = PointerInto<PointerSpace::L0B>;
using L0CPointer = PointerInto<PointerSpace::L0C>;
using FixpipePointer = PointerInto<PointerSpace::Fixpipe>;

}  // namespace belay::device
