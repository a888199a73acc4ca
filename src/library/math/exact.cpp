#include "library/math/exact.h"

#include <algorithm>
#include <limits>

#include "belay/ascendc/vector_fill.h"
#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

using enum ElementType;

// No instruction computes with bool.
Operand asNumbers(const Operand& operand) { return operand.type == Bool ? viewedAs(Uint8, operand) : operand; }

void exclusiveOr(const Operand& dst, const Operand& a, const Operand& b, const Operand& spare, uint64_t count) {
    const Operand notBoth = viewedAs(dst.type, spare);
    apply(VectorOp::And, notBoth, a, b, count);
    apply(VectorOp::Not, notBoth, notBoth, count);
    apply(VectorOp::Or, dst, a, b, count);
    apply(VectorOp::And, dst, dst, notBoth, count);
}

// Some consecutive elements of a call, with two tensors of room and three of bits.
class Stretch {
public:
    Stretch(Scratch& scratch, const Operand& dst, std::span<const Source> sources)
        : dst_(asNumbers(dst)), sources_(sources) {
        const ElementType widest = bitsOf(sources[0].operand.type) > 32 ? Uint64 : Uint32;
        length_ = kRoomBytes / bytesOf(widest);
        for (Operand& each : room_) each = scratch.take(widest, length_);
        for (Operand& each : bits_) each = scratch.take(Uint8, length_ / 8);
    }

    void run(MathFunction function, uint64_t total) {
        for (first_ = 0; first_ < total; first_ += length_) {
            count_ = std::min(length_, total - first_);
            compute(function, from(dst_, first_));
        }
    }

private:
    static constexpr uint64_t kRoomBytes = 3072;

    // A scalar is spread over that tensor of room.
    Operand source(size_t index, size_t room = 0) const {
        const Source& given = sources_[index];
        const Operand operand = asNumbers(given.operand);
        if (given.form == Source::Form::Tensor) return from(operand, first_);
        const Operand spread = viewedAs(operand.type, room_[room]);
        if (given.form == Source::Form::Scalar) {
            fillWithBits(spread, given.bits, count_);
        } else {
            device::duplicateElement({"", device::firstLanes(static_cast<int64_t>(count_))}, spread, operand);
            settle();
        }
        return spread;
    }

    const Operand& truthOf(size_t index, size_t bits, CMPMODE mode = CMPMODE::NE) const {
        compare(bits_[bits], source(index), 0.0, mode, count_);
        return bits_[bits];
    }

    void storeTruth(const Operand& dst, const Operand& bits) const {
        const Operand yes = viewedAs(dst.type, room_[0]);
        const Operand no = viewedAs(dst.type, room_[1]);
        fill(yes, 1, count_);
        fill(no, 0, count_);
        select(dst, bits, yes, no, bits_[2], count_);
    }

    void classify(const Operand& dst, MathFunction function) const {
        const Operand size = viewedAs(Float, room_[0]);
        convert(size, source(0), count_);
        apply(VectorOp::Abs, size, size, count_);
        if (function == MathFunction::IsNan) {
            compare(bits_[0], size, size, CMPMODE::NE, count_);
        } else {
            const CMPMODE mode = function == MathFunction::IsInf ? CMPMODE::EQ : CMPMODE::LT;
            compare(bits_[0], size, std::numeric_limits<double>::infinity(), mode, count_);
        }
        storeTruth(dst, bits_[0]);
    }

    void combineTruths(const Operand& dst, MathFunction function) const {
        using enum MathFunction;
        const Operand& left = truthOf(0, 0);
        const Operand& right = truthOf(1, 1);
        const uint64_t bytes = ceilDiv(count_, 8);
        if (function == LogicalXor) {
            exclusiveOr(left, left, right, bits_[2], bytes);
        } else {
            const bool both = function == LogicalAnd || function == LogicalAnds;
            apply(both ? VectorOp::And : VectorOp::Or, left, left, right, bytes);
        }
        storeTruth(dst, left);
    }

    void compute(MathFunction function, const Operand& dst) const {
        using enum MathFunction;
        switch (function) {
            case BitwiseAnd:
                return apply(VectorOp::And, dst, source(0), source(1), count_);
            case BitwiseOr:
                return apply(VectorOp::Or, dst, source(0), source(1), count_);
            case BitwiseNot:
                return apply(VectorOp::Not, dst, source(0), count_);
            case BitwiseXor:
            case Xor:
                return exclusiveOr(dst, source(0), source(1), room_[0], count_);
            case ClampMax:
                return apply(VectorOp::Min, dst, source(0), source(1), count_);
            case ClampMin:
                return apply(VectorOp::Max, dst, source(0), source(1), count_);
            case Clamp: {
                const Operand raised = viewedAs(dst.type, room_[1]);
                apply(VectorOp::Max, raised, source(0), source(1), count_);
                return apply(VectorOp::Min, dst, raised, source(2), count_);
            }
            case Sign:
                applyScalar(VectorOp::Maxs, dst, source(0), -1, count_);
                return applyScalar(VectorOp::Mins, dst, dst, 1, count_);
            case Where: {
                const Operand& chosen = truthOf(2, 0);
                const Operand ifSet = source(0, 0);
                return select(dst, chosen, ifSet, source(1, 1), bits_[2], count_);
            }
            case IsFinite:
            case IsInf:
            case IsNan:
                return classify(dst, function);
            case LogicalNot:
                return storeTruth(dst, truthOf(0, 0, CMPMODE::EQ));
            default:
                return combineTruths(dst, function);
        }
    }

    Operand dst_;
    std::span<const Source> sources_;
    Operand room_[2];
    Operand bits_[3];
    uint64_t length_;
    uint64_t first_ = 0;
    uint64_t count_ = 0;
};

}  // namespace

void evaluateExactly(Scratch& scratch, MathFunction function, const Operand& dst, std::span<const Source> sources,
                     uint64_t count) {
    Stretch(scratch, dst, sources).run(function, count);
}

}  // namespace belay::library
