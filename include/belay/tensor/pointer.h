// Pointers whose type says which memory they point into.
#pragma once

#include "belay/tensor/pattern.h"

// The scales of MX products lie in buffers that have no qualifier.
// clang-format off
#define BELAY_TENSOR_LOCATIONS(X) \
    X(GM, __gm__, Global) X(UB, __ubuf__, UB) X(L1, __cbuf__, L1) X(L0A, __ca__, L0A) \
    X(L0B, __cb__, L0B) X(L0C, __cc__, L0C) X(BIAS, __biasbuf__, Bias) X(FIXBUF, __fbuf__, Fixpipe) \
    X(SSBUF, __ssbuf__, SharedScalars) X(L0ScaleA, , Private) X(L0ScaleB, , Private)
// clang-format on

namespace AscendC::Te::Location {

#define BELAY_LOCATION(name, qualifier, space) \
    struct name {};
BELAY_TENSOR_LOCATIONS(BELAY_LOCATION)
#undef BELAY_LOCATION
struct INVALID {};

}  // namespace AscendC::Te::Location

namespace belay::tensor {

template <typename Location>
struct Memory {};
#define BELAY_LOCATION(name, qualifier, space)                      \
    template <>                                                     \
    struct Memory<Te::Location::name> {                             \
        template <typename T>                                       \
        using Pointer = qualifier T*;                               \
        static constexpr PointerSpace kSpace = PointerSpace::space; \
    };
BELAY_TENSOR_LOCATIONS(BELAY_LOCATION)
#undef BELAY_LOCATION

#ifdef __BELAY_DEVICE_PASS__
inline constexpr bool kPlainIsGlobal = false;
#else
inline constexpr bool kPlainIsGlobal = true;
#endif

namespace At = Te::Location;

// In the order of PointerSpace.
template <PointerSpace space>
using LocationOf =
    std::tuple_element_t<static_cast<size_t>(space),
                         std::tuple<std::conditional_t<kPlainIsGlobal, At::GM, At::INVALID>, At::GM, At::UB, At::L1,
                                    At::L0A, At::L0B, At::L0C, At::BIAS, At::FIXBUF, At::SSBUF>>;

template <typename Iterator>
using Referent = std::remove_reference_t<decltype(*std::declval<Iterator&>())>;
template <typename Iterator>
using IfIterator = std::enable_if_t<std::is_object_v<Referent<Iterator>>, int>;

template <typename T>
BELAY_INLINE uint64_t addressOf(T* pointer) {
    return reinterpret_cast<uint64_t>(pointer);
}
template <typename Adaptor>
BELAY_INLINE uint64_t addressOf(const Adaptor& adaptor) {
    return addressOf(adaptor.Get());
}

}  // namespace belay::tensor

namespace AscendC::Te {

template <typename Place, typename Pointer>
struct HardwareMemPtr {
    using ptrPattern = Place;
    using iterator = Pointer;
    using elementType = belay::tensor::Referent<Pointer>;
    using valueType = Std::remove_cv_t<elementType>;
    using reference = elementType&;

    constexpr HardwareMemPtr(Pointer pointer = {}) : pointer_(pointer) {}

    constexpr Pointer Get() const { return pointer_; }
    constexpr reference operator*() const { return *pointer_; }
    template <typename Index>
    constexpr reference operator[](const Index& index) const {
        return *(*this + index);
    }
    // An index counts the halves of a 4-bit pair.
    template <typename Index>
    constexpr HardwareMemPtr operator+(const Index& index) const {
        return pointer_ + (index >> (IsB4Type<valueType> ? 1 : 0));
    }
    HardwareMemPtr operator&(uint64_t mask) const { return at(belay::tensor::addressOf(pointer_) & mask); }
    HardwareMemPtr operator|(uint64_t mask) const { return at(belay::tensor::addressOf(pointer_) | mask); }

#define BELAY_COMPARISON(op) \
    constexpr bool operator op(const HardwareMemPtr& other) const { return pointer_ op other.pointer_; }
    BELAY_COMPARISON(==)
    BELAY_COMPARISON(!=)
    BELAY_COMPARISON(<)
    BELAY_COMPARISON(<=)
    BELAY_COMPARISON(>)
    BELAY_COMPARISON(>=)
#undef BELAY_COMPARISON

private:
    static Pointer at(uint64_t address) { return reinterpret_cast<Pointer>(address); }

    Pointer pointer_;
};

// The address counts bytes, on chip from the start of the buffer.
template <typename Place, typename T, typename Address,
          Std::enable_if_t<Std::is_convertible_v<Address, uint64_t>, int> = 0>
BELAY_INLINE auto MakeMemPtr(Address address) {
    using Pointer = typename belay::tensor::Memory<Place>::template Pointer<T>;
    return HardwareMemPtr<Place, Pointer>(reinterpret_cast<Pointer>(static_cast<uint64_t>(address)));
}

template <typename Place, typename Iterator, belay::tensor::IfIterator<Iterator> = 0,
          belay::PointerSpace = belay::tensor::Memory<Place>::kSpace>
constexpr auto MakeMemPtr(Iterator iterator) {
    return HardwareMemPtr<Place, Iterator>(iterator);
}

template <typename Iterator, belay::tensor::IfIterator<Iterator> = 0>
constexpr auto MakeMemPtr(Iterator iterator) {
    using Place = belay::tensor::LocationOf<belay::device::Pointed<belay::tensor::Referent<Iterator>>::kSpace>;
    static_assert(!Std::is_same_v<Place, Location::INVALID>,
                  "MakeMemPtr needs a location, or a pointer such as __gm__ T*");
    return HardwareMemPtr<Place, Iterator>(iterator);
}

template <typename Iterator>
struct ViewEngine {
    using iterator = Iterator;
    using elementType = belay::tensor::Referent<Iterator>;
    using valueType = Std::remove_cv_t<elementType>;
    using reference = elementType&;

    constexpr ViewEngine(Iterator begin = {}, CacheMode mode = CacheMode::CACHE_MODE_NORMAL)
        : begin_(begin), mode_(mode) {}

    constexpr Iterator& Begin() { return begin_; }
    constexpr const Iterator& Begin() const { return begin_; }
    constexpr uint8_t GetCacheMode() const { return static_cast<uint8_t>(mode_); }
    constexpr void SetCacheMode(CacheMode mode) { mode_ = mode; }
    template <typename Index>
    constexpr ViewEngine operator+(const Index& index) const {
        return {begin_ + index, mode_};
    }

private:
    Iterator begin_;
    CacheMode mode_;
};

// Of a tensor or an engine.
template <typename T>
using GetMemLocation = typename T::iterator::ptrPattern;

}  // namespace AscendC::Te
