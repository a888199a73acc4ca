#include "trace/part.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "numeric/convert.h"
#include "numeric/tiny_float.h"

namespace belay::trace {
namespace {

using enum ElementType;

template <typename T>
T load(const std::byte* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return value;
}

template <typename Word>
bool anyHasAllOf(const Image& image, Word exponent) {
    uint32_t found = 0;
    for (size_t at = 0; at + sizeof(Word) <= image.size(); at += sizeof(Word))
        found |= (load<Word>(&image[at]) & exponent) == exponent ? 1 : 0;
    return found != 0;
}

}  // namespace

bool isFloat(ElementType type) { return TypeSet(Fp8E4M3, Fp8E5M2, HiFloat8, Half, BFloat16, Float).contains(type); }

double largestOf(ElementType type) {
    if (TypeSet(Int8, Int16, Int32, Int64).contains(type)) return std::ldexp(1, static_cast<int>(bitsOf(type)) - 1) - 1;
    if (TypeSet(Uint8, Uint16, Uint32, Uint64).contains(type)) return std::ldexp(1, static_cast<int>(bitsOf(type))) - 1;
    constexpr std::pair<ElementType, double> kLargest[] = {{Fp8E4M3, 448},         {Fp8E5M2, 57344},
                                                           {HiFloat8, 32768},      {Half, 65504},
                                                           {BFloat16, 0x1.FEp127}, {Float, 0x1.FFFFFEp127}};
    const auto* found = std::ranges::find(kLargest, type, &std::pair<ElementType, double>::first);
    return found != std::end(kLargest) ? found->second : std::numeric_limits<double>::infinity();
}

double valueAt(const std::byte* element, ElementType type) {
    switch (type) {
        case Float:
            return load<float>(element);
        case Half:
            return load<belay::Half>(element);
        case BFloat16:
            return load<belay::BFloat16>(element);
        case Fp8E4M3:
        case Fp8E5M2:
        case Fp8E8M0:
        case HiFloat8:
            return numeric::decodeTinyFloat(type, load<uint8_t>(element));
        case Int8:
            return load<int8_t>(element);
        case Int16:
            return load<int16_t>(element);
        case Uint16:
            return load<uint16_t>(element);
        case Int32:
            return load<int32_t>(element);
        case Uint32:
            return load<uint32_t>(element);
        case Int64:
            return static_cast<double>(load<int64_t>(element));
        case Uint64:
            return static_cast<double>(load<uint64_t>(element));
        default:
            return load<uint8_t>(element);
    }
}

std::string textOf(double value, ElementType type) {
    if (std::isnan(value)) return "NaN";
    if (type == Float) return fmt::format("{}", static_cast<float>(value));
    return fmt::format("{:.{}g}", value, isFloat(type) ? 5 : 17);
}

void Part::addRun(uint64_t address, uint64_t length) {
    if (!runs.empty() && runs.back().address + runs.back().bytes == address) {
        runs.back().bytes += length;
    } else {
        runs.push_back({address, bytes, length});
    }
    bytes += length;
}

Image Part::current() const {
    Image image(bytes);
    for (const Run& run : runs)
        std::memcpy(image.data() + run.position, reinterpret_cast<const void*>(run.address), run.bytes);
    return image;
}

uint64_t Part::addressOf(uint64_t element) const {
    const uint64_t position = element * unit();
    const Run& run = *std::prev(std::ranges::upper_bound(runs, position, {}, &Run::position));
    return run.address + (position - run.position);
}

std::string Part::textIn(const Image& image, uint64_t element) const {
    const std::string text = textOf(valueIn(image, element), type);
    if (!isUntyped || (type != Int32 && type != Int16)) return text;
    const ElementType other = type == Int32 ? Float : Half;
    return fmt::format("{} ({} as {})", text, textOf(valueAt(&image[element * unit()], other), other), nameOf(other));
}

bool Part::differs(const Image& a, const Image& b, uint64_t element) const {
    return std::memcmp(&a[element * unit()], &b[element * unit()], unit()) != 0;
}

bool Part::holdsNotFinite(const Image& image) const {
    if (type == Float) return anyHasAllOf<uint32_t>(image, 0x7F800000);
    if (type == Half || type == BFloat16) return anyHasAllOf<uint16_t>(image, type == Half ? 0x7C00 : 0x7F80);
    return isFloat(type) &&
           std::ranges::any_of(image, [&](const std::byte& code) { return !std::isfinite(valueAt(&code, type)); });
}

void Part::makeOrdinary(Image& image, uint64_t element) const {
    std::byte* const place = &image[element * unit()];
    const float other = valueAt(place, type) == 1 ? 2 : 1;
    if (!isFloat(type)) {
        for (uint64_t i = 0; i < unit(); ++i) place[i] = ~place[i];
    } else if (unit() == 1) {
        *place = std::byte{numeric::encodeTinyFloat(type, other)};
    } else {
        numeric::narrowFromFloat(type, &other, place, 1);
    }
}

}  // namespace belay::trace
