#include "library/compose/formula.h"

#include <algorithm>
#include <utility>

namespace belay::library {
namespace {

using enum ElementType;

Value destinationOf(Term x, Term y) { return (y.expires() && !x.expires() ? y : x).destination(x.operand().type); }

// dav-2201 has And and Or for 16-bit elements only.
Value combineBits(VectorOp op, Term x, Term y) {
    Value result = destinationOf(x, y);
    const uint64_t bitsEach = x.operand().type == Uint8 ? 1 : 32;
    apply(op, viewedAs(Uint16, result.operand()), x.as(Uint16).operand(), y.as(Uint16).operand(),
          x.piece().lanes() * bitsEach / 16);
    y.release();
    return result;
}

Value shift(VectorOp op, Term x, uint32_t places) {
    Value result = x.destination(x.operand().type);
    applyScalar(op, viewedAs(Uint32, result.operand()), x.as(Uint32).operand(), places, x.piece().lanes());
    return result;
}

}  // namespace

Piece::Piece(Scratch& scratch, uint64_t total, uint32_t slots)
    : scratch_(scratch),
      spare_(scratch.take(Uint32, 1)),
      tiler_(Tiler::packed(scratch, {1, total}, slots, kRepeat)),
      allowed_(std::min(slots, kMaxSlots)) {}

Value Piece::unset(ElementType type) {
    const auto index = static_cast<uint32_t>(std::countr_one(inUse_));
    if (index == allowed_) Core::running()->unsupported(fmt::format("a formula of more than {} values", allowed_));
    if (index == taken_) slots_[taken_++] = scratch_.take(Float, tiler_.capacity());
    inUse_ |= 1U << index;
    return {*this, viewedAs(type, slots_[index]), 1U << index};
}

Value Piece::load(const Operand& whole, ElementType type) {
    if (whole.type == type && count() == lanes()) return {*this, from(whole, first()), 0};
    Value value = unset(type);
    // The lanes past the end take part in comparisons, so they must not be left undefined.
    if (count() != lanes()) fill(from(value.operand(), lanes() - kRepeat), 1, kRepeat);
    convert(value.operand(), from(whole, first()), count());
    return value;
}

void Piece::store(const Operand& whole, const Value& value) { convert(from(whole, first()), value.operand(), count()); }

Value Piece::constant(double value, ElementType type) {
    Value result = unset(type);
    fill(result.operand(), value, lanes());
    return result;
}

Value::Value(Value&& other) noexcept
    : piece_(other.piece_), operand_(other.operand_), slot_(std::exchange(other.slot_, 0)) {}

Value& Value::operator=(Value&& other) noexcept {
    operand_ = other.operand_;
    piece_->inUse_ &= ~std::exchange(slot_, std::exchange(other.slot_, 0));
    return *this;
}

Value::~Value() { piece_->inUse_ &= ~slot_; }

Term Term::as(ElementType type) const {
    Term viewed = *this;
    viewed.operand_.type = type;
    return viewed;
}

Value Term::destination(ElementType type) const {
    Value result = expires() ? std::move(*expiring_) : piece().unset();
    result.operand_.type = type;
    return result;
}

void Term::release() const {
    if (expiring_ != nullptr) const Value gone = std::move(*expiring_);
}

Value apply(VectorOp op, Term x) {
    Value result = x.destination(x.operand().type);
    apply(op, result.operand(), x.operand(), x.piece().lanes());
    return result;
}

Value apply(VectorOp op, Term x, Term y) {
    Value result = destinationOf(x, y);
    apply(op, result.operand(), x.operand(), y.operand(), x.piece().lanes());
    y.release();
    return result;
}

Value apply(VectorOp op, Term x, double scalar) {
    Value result = x.destination(x.operand().type);
    applyScalar(op, result.operand(), x.operand(), scalar, x.piece().lanes());
    return result;
}

Value convert(ElementType type, Term x, RoundMode mode) {
    Value result = x.destination(type);
    convert(result.operand(), x.operand(), mode, x.piece().lanes());
    return result;
}

Value operator&(Term x, Term y) { return combineBits(VectorOp::And, x, y); }
Value operator|(Term x, Term y) { return combineBits(VectorOp::Or, x, y); }
Value operator<<(Term x, uint32_t places) { return shift(VectorOp::ShiftLeft, x, places); }
Value operator>>(Term x, uint32_t places) { return shift(VectorOp::ShiftRight, x, places); }

Value polynomial(const Value& x, std::span<const double> coefficients) {
    Value sum = x * coefficients[0] + coefficients[1];
    for (const double next : coefficients.subspan(2)) sum = std::move(sum) * x + next;
    return sum;
}

Value compare(Term x, CMPMODE mode, Term y) {
    Value bits = x.piece().unset(Uint8);
    compare(bits.operand(), x.operand(), y.operand(), mode, x.piece().lanes());
    x.release();
    y.release();
    return bits;
}

Value compare(Term x, CMPMODE mode, double y) {
    Value bits = x.piece().unset(Uint8);
    compare(bits.operand(), x.operand(), y, mode, x.piece().lanes());
    x.release();
    return bits;
}

// dav-2201 selects no integers, but it keeps every bit of a float.
Value where(Term bits, Term ifSet, Term ifClear) {
    Value result = destinationOf(ifSet, ifClear);
    const Piece& piece = bits.piece();
    select(viewedAs(Float, result.operand()), bits.operand(), ifSet.as(Float).operand(), ifClear.as(Float).operand(),
           piece.spare(), piece.lanes());
    bits.release();
    ifClear.release();
    return result;
}

Value where(Term bits, double ifSet, Term ifClear) {
    return where(bits, bits.piece().constant(ifSet, ifClear.operand().type), ifClear);
}

}  // namespace belay::library
