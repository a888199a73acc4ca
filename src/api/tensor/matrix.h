// What the copies of the tensor API read from a view, and how they hand it to the C API.
#pragma once

#include <limits>

#include "api/builtin/scope.h"
#include "belay/tensor/view.h"

namespace belay::tensor {

inline constexpr int64_t kBlockBytes = 32;
inline constexpr int64_t kFractalRows = 16;

constexpr int64_t ceilDivide(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }
constexpr int64_t roundUp(int64_t count, int64_t unit) { return ceilDivide(count, unit) * unit; }

inline const char* nameOf(Path path) {
#define BELAY_TENSOR_NAME(name, ...) "Copy" #name,
    static constexpr const char* kNames[] = {BELAY_TENSOR_COPIES(BELAY_TENSOR_NAME)};
#undef BELAY_TENSOR_NAME
    return kNames[static_cast<size_t>(path)];
}

// A count for a field of an instruction. On the chip, one that does not fit is cut short without a word.
template <typename Field>
Field field(const char* what, int64_t count) {
    api::BuiltinScope::core().requireRange(what, count, 0, std::numeric_limits<Field>::max());
    return static_cast<Field>(count);
}

// Becomes a pointer into whichever buffer a call of the C API asks for.
struct Pointer {
    uint64_t address;
    ElementType type;

    template <PointerSpace... spaces>
    operator device::PointerInto<spaces...>() const {
        device::PointerInto<spaces...> pointer = nullptr;
        pointer.address = reinterpret_cast<const void*>(address);
        pointer.type = type;
        return pointer;
    }
};

struct Matrix : View {
    explicit Matrix(const View& view) : View(view) {}

    const Mode& batch() const { return modes[kBatch]; }
    const Mode& outerRows() const { return modes[kOuterRows]; }
    const Mode& outerColumns() const { return modes[kOuterColumns]; }
    int64_t rows() const { return modes[kInnerRows].extent * outerRows().extent; }
    int64_t columns() const { return modes[kInnerColumns].extent * outerColumns().extent; }

    int64_t bytes(int64_t elements) const { return elements * bitsOf(type) / 8; }
    int64_t perBlock() const { return kBlockBytes * 8 / bitsOf(type); }

    Pointer pointer() const { return {address, type}; }
    // For the copies that know elements only by their size.
    Pointer words() const {
        const uint32_t bits = bitsOf(type);
        return {address, bits <= 8 ? ElementType::Uint8 : bits == 16 ? ElementType::Uint16 : ElementType::Uint32};
    }

    Matrix advanced(int64_t elements) const {
        Matrix moved = *this;
        moved.address += bytes(elements);
        return moved;
    }
    Matrix member(int64_t index) const {
        Matrix one = advanced(index * batch().stride);
        one.batched = false;
        one.modes[kBatch] = {};
        return one;
    }
    // The form is left as it was.
    Matrix transposed(bool transposes = true) const {
        Matrix turned = *this;
        if (transposes) {
            std::swap(turned.modes[kInnerRows], turned.modes[kInnerColumns]);
            std::swap(turned.modes[kOuterRows], turned.modes[kOuterColumns]);
        }
        return turned;
    }
};

// Every copy into DN, ZN or NN is the copy of the transposes into ND, NZ or ZZ, so only those are written out.
struct Transfer {
    Transfer(const View& to, const View& from)
        : turned(uprightOf(to.form) != to.form),
          dst(Matrix(to).transposed(turned)),
          src(Matrix(from).transposed(turned)),
          form(uprightOf(to.form)) {}

    bool turned;
    Matrix dst;
    Matrix src;
    Form form;  // of the destination, upright
};

// Runs of neighbouring elements, with the strides between their starts.
struct Runs {
    int64_t count;
    int64_t length;
    int64_t srcStride;
    int64_t dstStride;
};

// The rows of ND, or the columns of fractals of NZ.
inline Runs runsOf(const Transfer& transfer) {
    const auto& [turned, dst, src, form] = transfer;
    if (form != Form::NZ) return {src.rows(), src.columns(), src.outerRows().stride, dst.outerRows().stride};
    return {src.outerColumns().extent, src.rows() * src.modes[kInnerColumns].extent, src.outerColumns().stride,
            dst.outerColumns().stride};
}

void fetch(const Transfer& transfer);
void loadFactors(const Matrix& dst, const Matrix& src);

}  // namespace belay::tensor
