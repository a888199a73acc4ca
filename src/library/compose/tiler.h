// Cuts the operands of a routine into tiles that fit its temporary buffer. A vector is a matrix of one row.
#pragma once

#include "library/shape/rearrange.h"

namespace belay::library {

struct Extent {
    uint64_t rows;
    uint64_t columns;
};

// Rows that start `pitch` elements apart.
struct PitchedRows {
    Operand first;
    uint64_t pitch;
};

class Tiler {
public:
    // Which tiles belong together: those of the same rows, those of the same columns, or all.
    enum class Band : uint8_t { Rows, Columns, Whole };

    // No tile is larger than `full`, or crosses a multiple of `groupRows`.
    Tiler(Extent whole, Extent full, Band band, uint64_t groupRows = UINT64_MAX)
        : whole_(whole), full_(full), band_(band), groupRows_(groupRows) {}
    // Several whole rows or a part of one, for a caller that holds up to `slots` values of 32 bits for each element.
    // Each value is a multiple of `step` elements.
    static Tiler packed(const Scratch& scratch, Extent whole, uint32_t slots, uint64_t step,
                        uint64_t groupRows = UINT64_MAX);

    // Moves to the first tile, then to each further one of its band.
    bool advance();
    // Moves to the first tile of the first band, then of each further one.
    bool nextBand();
    void restartBand() { moveTo(band_ == Band::Rows ? first.rows : 0, band_ == Band::Columns ? first.columns : 0); }
    bool bandIsOneTile() const;
    Band band() const { return band_; }
    Extent full() const { return full_; }

    // The most elements that a packed tile has.
    uint64_t capacity() const { return capacity_; }
    uint64_t count() const { return size.rows * size.columns; }

    // The tile's elements, packed and aligned: where they are if they can be, or else in `slot`.
    Operand place(const PitchedRows& matrix, const Operand& slot) const;
    // The same, after copying them there.
    Operand load(const PitchedRows& matrix, const Operand& slot) const;
    // Does nothing if `packed` is the tile itself.
    void store(const PitchedRows& matrix, const Operand& packed) const;

    Extent first = {};
    Extent size = {};

private:
    bool moveTo(uint64_t row, uint64_t column);
    Operand cornerOf(const PitchedRows& matrix) const;
    void moveRows(const Operand& dst, uint64_t dstPitch, const Operand& src, uint64_t srcPitch) const;

    Extent whole_;
    Extent full_;
    Band band_;
    uint64_t groupRows_;
    uint64_t capacity_ = 0;
};

// Whole repeats of any type.
inline constexpr uint64_t kRepeatHalves = 128;

}  // namespace belay::library
