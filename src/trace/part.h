// One operand of a step, with the values that it held.
#pragma once

#include <string>
#include <vector>

#include "machine/region.h"

namespace belay::trace {

using machine::Span;
// The bytes of an operand, in the order of its elements.
using Image = std::vector<std::byte>;

bool isFloat(ElementType type);
// Infinite for a type that is no number.
double largestOf(ElementType type);
// A complex number or a struct gives its first byte, and so does a pair of 4-bit elements.
double valueAt(const std::byte* element, ElementType type);
// With as many digits as the type holds.
std::string textOf(double value, ElementType type);

struct Part {
    struct Run {
        uint64_t address;  // on the host, so that it is unique among all memories
        uint64_t position;
        uint64_t bytes;
    };

    const char* name;
    ElementType type;
    bool isRead;
    bool isWritten;
    bool isGlobal = false;
    bool isRegister = false;
    // A pointer has reached it, so only the size of its type is known.
    bool isUntyped = false;
    std::vector<Run> runs = {};
    uint64_t bytes = 0;
    Image before = {};  // if it is read
    Image after = {};   // if it is written

    void addRun(uint64_t address, uint64_t length);
    // What its memory holds now.
    Image current() const;

    uint64_t unit() const { return bytesOf(type); }
    uint64_t elements() const { return bytes / unit(); }
    uint64_t addressOf(uint64_t element) const;
    double valueIn(const Image& image, uint64_t element) const { return valueAt(&image[element * unit()], type); }
    std::string textIn(const Image& image, uint64_t element) const;
    bool differs(const Image& a, const Image& b, uint64_t element) const;
    bool holdsNotFinite(const Image& image) const;
    // Puts an ordinary value there, which is another than it had.
    void makeOrdinary(Image& image, uint64_t element) const;
};

}  // namespace belay::trace
