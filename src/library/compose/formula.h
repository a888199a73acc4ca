// Element-wise formulas in float, written as expressions. Each operator is one basic instruction on a piece of the
// operands, with its result in the temporary buffer.
#pragma once

#include <initializer_list>
#include <span>

#include "library/compose/tiler.h"
#include "numeric/arithmetic.h"

namespace belay::library {

class Value;

// The slots for a formula's values, over one tile at a time.
class Piece {
public:
    static constexpr uint32_t kMaxSlots = 24;
    static constexpr uint64_t kRepeat = 64;

    // `slots` is the most values that the formula holds at once. One more is a fault, whatever the buffer.
    Piece(Scratch& scratch, uint64_t total, uint32_t slots);

    // Moves to the first piece, then to each further one.
    bool advance() { return tiler_.advance(); }
    uint64_t first() const { return tiler_.first.columns; }
    uint64_t count() const { return tiler_.size.columns; }
    // What the operators work on: count(), in whole repeats, because comparisons read those.
    uint64_t lanes() const { return roundUp(count(), kRepeat); }

    // This piece of an operand, converted to a type of 32 bits.
    Value load(const Operand& whole, ElementType type = ElementType::Float);
    void store(const Operand& whole, const Value& value);
    Value constant(double value, ElementType type = ElementType::Float);
    // A slot of any type of up to 32 bits, not yet written.
    Value unset(ElementType type = ElementType::Float);
    const Operand& spare() const { return spare_; }

private:
    friend class Value;

    Scratch& scratch_;
    Operand spare_;
    Tiler tiler_;
    Operand slots_[kMaxSlots];
    uint32_t allowed_;
    uint32_t taken_ = 0;
    uint32_t inUse_ = 0;  // one bit for each slot
};

// Holds a slot until it goes. An operator reuses the slot of a temporary.
class Value {
public:
    Value(Value&& other) noexcept;
    Value& operator=(Value&& other) noexcept;
    ~Value();

    Piece& piece() const { return *piece_; }
    const Operand& operand() const { return operand_; }

private:
    friend class Piece;
    friend class Term;
    Value(Piece& piece, const Operand& operand, uint32_t slot) : piece_(&piece), operand_(operand), slot_(slot) {}

    Piece* piece_;
    Operand operand_;
    uint32_t slot_;  // its bit in Piece::inUse_, or 0
};

// An argument of an operator.
class Term {
public:
    Term(const Value& value) : value_(&value), operand_(value.operand()) {}
    Term(Value&& value) : value_(&value), expiring_(&value), operand_(value.operand()) {}

    Piece& piece() const { return value_->piece(); }
    const Operand& operand() const { return operand_; }
    // The same bits as another type.
    Term as(ElementType type) const;
    bool expires() const { return expiring_ != nullptr && expiring_->slot_ != 0; }
    // Where a result may go: this term's own slot if nobody else needs it.
    Value destination(ElementType type) const;
    // Gives the slot of a temporary back before its expression ends.
    void release() const;

private:
    const Value* value_;
    Value* expiring_ = nullptr;
    Operand operand_;
};

Value apply(VectorOp op, Term x);
Value apply(VectorOp op, Term x, Term y);
Value apply(VectorOp op, Term x, double scalar);

inline Value operator+(Term x, Term y) { return apply(VectorOp::Add, x, y); }
inline Value operator-(Term x, Term y) { return apply(VectorOp::Sub, x, y); }
inline Value operator*(Term x, Term y) { return apply(VectorOp::Mul, x, y); }
inline Value operator/(Term x, Term y) { return apply(VectorOp::Div, x, y); }
inline Value operator+(Term x, double y) { return apply(VectorOp::Adds, x, y); }
inline Value operator-(Term x, double y) { return apply(VectorOp::Adds, x, -y); }
inline Value operator*(Term x, double y) { return apply(VectorOp::Muls, x, y); }
inline Value operator-(Term x) { return x * -1.0; }
inline Value operator-(double x, Term y) { return -y + x; }
inline Value operator/(double x, Term y) { return y.piece().constant(x) / y; }
inline Value abs(Term x) { return apply(VectorOp::Abs, x); }
inline Value exp(Term x) { return apply(VectorOp::Exp, x); }
inline Value log(Term x) { return apply(VectorOp::Ln, x); }
inline Value sqrt(Term x) { return apply(VectorOp::Sqrt, x); }
inline Value min(Term x, double y) { return apply(VectorOp::Mins, x, y); }
inline Value max(Term x, double y) { return apply(VectorOp::Maxs, x, y); }
inline Value min(Term x, Term y) { return apply(VectorOp::Min, x, y); }
inline Value max(Term x, Term y) { return apply(VectorOp::Max, x, y); }

// Between types of 32 bits. From float to float, it rounds to a whole number.
Value convert(ElementType type, Term x, RoundMode mode);

// These work on the bits, whatever the type, and give the type of x. They also combine the results of comparisons.
Value operator&(Term x, Term y);
Value operator|(Term x, Term y);
Value operator<<(Term x, uint32_t places);
Value operator>>(Term x, uint32_t places);  // shifts zeros in

// The coefficient of the highest power comes first. There are at least two.
Value polynomial(const Value& x, std::span<const double> coefficients);
inline Value polynomial(const Value& x, std::initializer_list<double> coefficients) {
    return polynomial(x, std::span(coefficients));
}

// One bit for each element.
Value compare(Term x, CMPMODE mode, Term y);
Value compare(Term x, CMPMODE mode, double y);
Value where(Term bits, Term ifSet, Term ifClear);
Value where(Term bits, double ifSet, Term ifClear);

}  // namespace belay::library
