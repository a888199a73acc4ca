#include "library/quantize/scaling.h"

#include <algorithm>

#include "isa/vector/lanes.h"
#include "numeric/arithmetic.h"

namespace belay::library {
namespace {

using enum ElementType;
using enum RoundMode;
using Form = Factor::Form;

// Cast has only some pairs of types.
ElementType nextType(ElementType now, ElementType goal) {
    if (TypeSet(Int4, Int8, Uint8, Int16).contains(now)) return Half;
    if (kFloat4.contains(now) || now == Fp8E8M0) return BFloat16;
    if (kFloat8.contains(now) || now == Int32 || (now == HiFloat8 && goal != Half)) return Float;
    if (kFloat4.contains(goal)) return now == BFloat16 ? goal : BFloat16;
    if (goal == Int8 && now == Float) return Int16;
    const bool viaFloat = kFloat8.contains(goal) || (now == BFloat16 && bitsOf(goal) == 8);
    return viaFloat && now != Float ? Float : goal;
}

RoundMode modeOf(ElementType to, ElementType now, RoundMode wanted) {
    if (to == HiFloat8) return wanted == CAST_HYBRID ? wanted : CAST_ROUND;
    if (to == Int8 || to == Int16 || kFloat4.contains(to))
        return wanted >= CAST_RINT && wanted <= CAST_TRUNC ? wanted : CAST_RINT;
    return bitsOf(to) > bitsOf(now) ? CAST_NONE : CAST_RINT;
}

// The exponent is that of a bfloat16, but for 0 (which is 2^-127) and 255 (NaN).
void widenExponents(const Operand& dst, const Operand& src, const Operand& spare, uint64_t count) {
    const Operand bits = viewedAs(Int16, dst);
    const Operand isNan = viewedAs(Int16, spare);
    convert(viewedAs(Uint16, dst), viewedAs(Uint8, src), CAST_NONE, count);
    applyScalar(VectorOp::Adds, isNan, bits, -254, count);
    applyScalar(VectorOp::Maxs, isNan, isNan, 0, count);
    applyScalar(VectorOp::ShiftLeft, isNan, isNan, 6, count);
    applyScalar(VectorOp::ShiftLeft, bits, bits, 7, count);
    applyScalar(VectorOp::Maxs, bits, bits, 0x40, count);
    apply(VectorOp::Or, bits, bits, isNan, count);
}

// Two slots that a value moves between as it changes type.
struct SlotPair {
    Operand slots[2];

    Operand otherThan(const Operand& value, ElementType type) const {
        return viewedAs(type, slots[value.address == slots[0].address ? 1 : 0]);
    }

    // Stops one conversion short of the goal if `leavesLast`.
    Operand convertTo(ElementType goal, Operand value, uint64_t count, RoundMode wanted,
                      bool leavesLast = false) const {
        while (value.type != goal && !(leavesLast && nextType(value.type, goal) == goal)) {
            const Operand next = otherThan(value, nextType(value.type, goal));
            if (value.type == Fp8E8M0) {
                widenExponents(next, value, otherThan(next, Int16), count);
            } else {
                convert(next, value, modeOf(next.type, value.type, wanted), count);
            }
            value = next;
        }
        return value;
    }
};

// A factor with one element for each of a tile's, in the type of the arithmetic.
class SpreadFactor {
public:
    SpreadFactor(const Scaling& scaling, const Factor& factor) : scaling_(scaling), factor_(factor) {}

    void takeSlot(Scratch& scratch, const Tiler& tile) {
        if (factor_.form == Form::Tensor) slot_ = scratch.take(Float, tile.capacity());
    }

    Operand over(const Tiler& tile, const Operand& spare) {
        const Sharing sharing = scaling_.sharing;
        const uint64_t unit = factor_.tensor.type == Uint64 ? 2 : 1;
        const uint64_t pitch =
            scaling_.factorPitch != 0 ? scaling_.factorPitch : ceilDiv(scaling_.columns, sharing.columns);
        const Operand row = from(factor_.tensor, tile.first.rows / sharing.rows * pitch);
        if (row.address == heldRow_ && tile.first.columns == heldColumn_ && tile.size.rows <= heldRows_) return held_;

        const Operand values = unit == 2 ? viewedAs(Float, row) : row;
        const uint64_t rowStride = sharing.rows == 1 ? pitch * unit : 0;
        Operand spread = viewedAs(values.type, slot_);
        if (sharing.columns == 1 && unit == 1 && (tile.size.rows == 1 || rowStride == tile.size.columns) &&
            from(values, tile.first.columns).address % machine::kBlockBytes == 0) {
            spread = from(values, tile.first.columns);
        } else {
            // The rest of a group that the tile starts in, then whole groups, then the start of one.
            for (uint64_t done = 0, groups = 0, length = 0; done < tile.size.columns; done += groups * length) {
                const uint64_t column = tile.first.columns + done;
                length = std::min(sharing.columns - column % sharing.columns, tile.size.columns - done);
                groups = length == sharing.columns ? (tile.size.columns - done) / length : 1;
                rearrange(from(spread, done), from(values, column / sharing.columns * unit),
                          {{tile.size.rows, tile.size.columns, rowStride}, {groups, length, unit}, {length, 1, 0}});
            }
        }
        held_ = SlotPair{{slot_, spare}}.convertTo(scaling_.arithmetic, spread, tile.count(), CAST_RINT);
        if (held_.address == spare.address) {
            const Operand kept = viewedAs(held_.type, slot_);
            copy(kept, held_, tile.count());
            held_ = kept;
        }
        heldRow_ = row.address;
        heldColumn_ = tile.first.columns;
        heldRows_ = tile.size.rows;
        return held_;
    }

private:
    const Scaling& scaling_;
    const Factor& factor_;
    Operand slot_{};
    Operand held_{};
    uint64_t heldRow_ = 0;
    uint64_t heldColumn_ = 0;
    uint64_t heldRows_ = 0;
};

bool isDense(const Scaling& scaling) {
    return scaling.dst.pitch == scaling.columns && scaling.src.pitch == scaling.columns;
}

}  // namespace

void scaleMatrix(Scratch scratch, const Scaling& scaling) {
    const auto tensors = static_cast<uint32_t>(
        std::ranges::count(scaling.steps, Form::Tensor, [](const ScalingStep& step) { return step.factor.form; }));
    if (tensors == 0 && scaling.rows > 1 && isDense(scaling)) {
        Scaling flat = scaling;
        flat.dst.pitch = flat.src.pitch = flat.columns = scaling.rows * scaling.columns;
        flat.rows = 1;
        return scaleMatrix(scratch, flat);
    }
    Tiler tile = Tiler::packed(scratch, {scaling.rows, scaling.columns}, 2 + tensors, kRepeatHalves,
                               scaling.sharing.rows == 1 ? kWholeAxis : scaling.sharing.rows);
    const SlotPair pair{{scratch.take(Float, tile.capacity()), scratch.take(Float, tile.capacity())}};
    SpreadFactor factors[] = {{scaling, scaling.steps[0].factor}, {scaling, scaling.steps[1].factor}};
    for (SpreadFactor& factor : factors) factor.takeSlot(scratch, tile);

    const ElementType goal = scaling.dst.first.type;
    const size_t last = scaling.steps[1].factor.form == Form::Absent ? 0 : 1;
    while (tile.advance()) {
        Operand value = tile.load(scaling.src, pair.slots[0]);
        value = pair.convertTo(scaling.arithmetic, value, tile.count(), CAST_RINT);
        for (size_t i = 0; i <= last; ++i) {
            const auto& [multiplies, factor] = scaling.steps[i];
            if (factor.form == Form::Absent) continue;
            const Operand free = pair.otherThan(value, value.type);
            const Operand result = i == last && value.type == goal ? tile.place(scaling.dst, free) : free;
            if (factor.form == Form::Scalar) {
                applyScalar(multiplies ? VectorOp::Muls : VectorOp::Adds, result, value, factor.scalar, tile.count());
            } else {
                apply(multiplies ? VectorOp::Mul : VectorOp::Add, result, value, factors[i].over(tile, free),
                      tile.count());
            }
            value = result;
        }
        if (value.type != goal) {
            value = pair.convertTo(goal, value, tile.count(), scaling.rounding, true);
            const Operand result = tile.place(scaling.dst, pair.otherThan(value, goal));
            convert(result, value, modeOf(goal, value.type, scaling.rounding), tile.count());
            value = result;
        }
        tile.store(scaling.dst, value);
    }
}

}  // namespace belay::library
