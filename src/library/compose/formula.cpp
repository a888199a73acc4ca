#include "library/compose/formula.h"

#include <algorithm>
#include <utility>

namespace belay::library {

using enum ElementType;

Piece::Piece(Scratch& scratch, uint64_t total, uint32_t slots)
    : scratch_(scratch),
      spare_(scratch.take(Uint32, 1)),
      total_(total),
      length_(scratch.elementsAtOnce(total, bytesOf(Float, slots))) {}

bool Piece::advance() {
    first_ += count_;
    count_ = std::min(length_, total_ - first_);
    return count_ != 0;
}

Value Piece::unset(ElementType type) {
    const auto index = static_cast<uint32_t>(std::countr_one(inUse_));
    if (index == kMaxSlots) Core::running()->unsupported("a formula of so many values");
    if (index == taken_) slots_[taken_++] = scratch_.take(Float, length_);
    inUse_ |= 1U << index;
    return {*this, viewedAs(type, slots_[index]), 1U << index};
}

Value Piece::load(const Operand& whole) {
    // Comparisons read whole repeats, which only a slot is sure to have.
    if (whole.type == Float && count_ == length_) return {*this, from(whole, first_), 0};
    Value value = unset();
    convert(value.operand(), from(whole, first_), count_);
    return value;
}

void Piece::store(const Operand& whole, const Value& value) { convert(from(whole, first_), value.operand(), count_); }

Value Piece::constant(double value) {
    Value result = unset();
    fill(result.operand(), value, count_);
    return result;
}

Value::Value(Value&& other) noexcept
    : piece_(other.piece_), operand_(other.operand_), slot_(std::exchange(other.slot_, 0)) {}

Value& Value::operator=(Value&& other) noexcept {
    operand_ = other.operand_;
    std::swap(slot_, other.slot_);
    return *this;
}

Value::~Value() { piece_->inUse_ &= ~slot_; }

Value Term::destination() const {
    return expiring_ != nullptr && expiring_->slot_ != 0 ? std::move(*expiring_) : piece().unset(operand_.type);
}

void Term::release() const {
    if (expiring_ != nullptr) const Value gone = std::move(*expiring_);
}

Value apply(VectorOp op, Term x) {
    Value result = x.destination();
    apply(op, result.operand(), x.operand(), x.piece().count());
    return result;
}

Value apply(VectorOp op, Term x, Term y) {
    Value result = x.destination();
    apply(op, result.operand(), x.operand(), y.operand(), x.piece().count());
    y.release();
    return result;
}

Value apply(VectorOp op, Term x, double scalar) {
    Value result = x.destination();
    applyScalar(op, result.operand(), x.operand(), scalar, x.piece().count());
    return result;
}

Value polynomial(const Value& x, std::initializer_list<double> coefficients) {
    const double* next = coefficients.begin();
    Value sum = x * next[0] + next[1];
    for (next += 2; next != coefficients.end(); ++next) sum = std::move(sum) * x + *next;
    return sum;
}

Value compare(Term x, CMPMODE mode, Term y) {
    Value bits = x.piece().unset(Uint8);
    compare(bits.operand(), x.operand(), y.operand(), mode, x.piece().count());
    x.release();
    y.release();
    return bits;
}

Value compare(Term x, CMPMODE mode, double y) {
    Value bits = x.piece().unset(Uint8);
    compare(bits.operand(), x.operand(), y, mode, x.piece().count());
    x.release();
    return bits;
}

Value where(Term bits, Term ifSet, Term ifClear) {
    Value result = ifSet.destination();
    const Piece& piece = bits.piece();
    select(result.operand(), bits.operand(), ifSet.operand(), ifClear.operand(), piece.spare(), piece.count());
    bits.release();
    ifClear.release();
    return result;
}

}  // namespace belay::library
