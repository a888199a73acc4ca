// Bursts of any number of bytes, each of which takes whole blocks on the chip.
#pragma once

#include "isa/copy/bursts.h"

namespace belay::isa {

// Core state. isPad sets it too. Until then the chip pads with whatever an earlier kernel left.
struct PadRegister {
    uint64_t bits = kPoison * 0x0101010101010101U;
};

struct PaddedCopy {
    Bursts bursts;
    uint64_t pattern;
    uint32_t written;  // bytes from the start of a group, padding included
    uint16_t group;    // bursts that are packed together and padded as one
    uint8_t left;
    uint8_t elementBytes;
    bool padsWithFirst;
};

// With `compact`, the bursts of a group follow one another.
void issuePaddedCopy(Core& core, const Route& route, const Operand& dst, const Operand& src, const PaddedCopy& copy,
                     bool compact);

}  // namespace belay::isa
