#include "isa/vector/elementwise_scalar.h"

#include "isa/vector/cast_scalar.h"

namespace belay::isa {
namespace {

using enum ElementType;

bool isSigned(ElementType type) { return type == Int8 || type == Int16 || type == Int32 || type == Int64; }

Wide wrapped(ElementType type, __int128_t value) {
    const uint32_t unused = 64 - bitsOf(type);
    const uint64_t high = static_cast<uint64_t>(value) << unused;
    if (isSigned(type)) return {static_cast<int64_t>(high) >> unused};
    return {high >> unused};
}

Wide clamped(ElementType type, __int128_t value) {
    const __int128_t end = __int128_t{1} << (bitsOf(type) - (isSigned(type) ? 1 : 0));
    return {std::clamp(value, isSigned(type) ? -end : 0, end - 1)};
}

// A negative number of places is out of range like a large one.
int placesOf(Wide count, ElementType type) {
    const auto bits = static_cast<int>(bitsOf(type));
    return count.value < 0 || count.value > bits ? bits + 1 : static_cast<int>(count.value);
}

}  // namespace

Wide operator*(Wide a, Wide b) {
    __int128_t product = 0;
    // Only two uint64_t can overflow. What counts then is the low word, and that the result is too large.
    if (__builtin_mul_overflow(a.value, b.value, &product)) {
        return {(__int128_t{1} << 64) | static_cast<uint64_t>(product)};
    }
    return {product};
}

Wide WideLanes::load(ElementType type, const void* elements, size_t index) {
    switch (bitsOf(type)) {
        case 8:
            return wrapped(type, loadElement<uint8_t>(elements, index));
        case 16:
            return wrapped(type, loadElement<uint16_t>(elements, index));
        case 32:
            return wrapped(type, loadElement<uint32_t>(elements, index));
        default:
            return wrapped(type, loadElement<uint64_t>(elements, index));
    }
}

void WideLanes::store(Wide result, void* elements, size_t index) const {
    if (mode.dst == Float) return storeElement(static_cast<float>(result.value), elements, index);
    const __int128_t value = mode.dst == mode.src ? rounded(result).value : clamped(mode.dst, result.value).value;
    switch (bitsOf(mode.dst)) {
        case 8:
            return storeElement(static_cast<uint8_t>(value), elements, index);
        case 16:
            return storeElement(static_cast<uint16_t>(value), elements, index);
        case 32:
            return storeElement(static_cast<uint32_t>(value), elements, index);
        default:
            return storeElement(static_cast<uint64_t>(value), elements, index);
    }
}

Wide WideLanes::rounded(Wide value) const {
    return mode.saturates || mode.dst != mode.src ? clamped(mode.src, value.value) : wrapped(mode.src, value.value);
}

Wide WideLanes::shiftedLeft() const { return wrapped(mode.src, a.value << placesOf(b, mode.src)); }

Wide WideLanes::shiftedRight() const {
    const int places = placesOf(b, mode.src);
    const bool roundsUp = mode.roundsShift && places > 0 && ((a.value >> (places - 1)) & 1) != 0;
    return {(a.value >> places) + (roundsUp ? 1 : 0)};
}

ComplexFloat ComplexLanes::load(ElementType type, const void* elements, size_t index) {
    if (type == Complex64)
        return {loadElement<float>(elements, 2 * index), loadElement<float>(elements, 2 * index + 1)};
    return {loadElement<belay::Half>(elements, 2 * index), loadElement<belay::Half>(elements, 2 * index + 1)};
}

void ComplexLanes::store(ComplexFloat result, void* elements, size_t index) const {
    const float parts[] = {result.real(), result.imag()};
    const size_t count = mode.dst == mode.src ? 2 : 1;
    for (size_t i = 0; i < count; ++i) {
        if (mode.src == Complex64) {
            storeElement(withChipNan(parts[i]), elements, index * count + i);
        } else {
            storeElement(toNarrowFloat<belay::Half>(parts[i], mode), elements, index * count + i);
        }
    }
}

}  // namespace belay::isa
