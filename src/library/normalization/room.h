// The vendor's sizes of temporary buffer for the normalisations.
#pragma once

#include "library/rows/room.h"

namespace belay::library::rows {

struct NormSize {
    uint64_t rows;
    uint64_t columns;
    uint32_t typeSize;
    bool reusesSource = false;

    bool isHalf() const { return typeSize == 2; }
    // Only a source in float can stand in for part of the buffer.
    bool savesAreas() const { return reusesSource && !isHalf(); }
};

// How many areas of a round's size the vendor's routine divides the buffer into.
uint32_t layerNormAreas(const NormSize& size);
uint32_t layerNormGradAreas(const NormSize& size);

// Also for DeepNorm, and for GroupNorm with each group as a row.
Room layerNormRoom(const NormSize& size);
Room separateNormRoom(chip::Arch arch, const NormSize& size, bool givesRstd);
Room normalizeRoom(chip::Arch arch, const NormSize& size, uint32_t weightSize);
Room rmsNormRoom(const NormSize& size);
// How many columns the vendor's BatchNorm takes at the least.
uint32_t batchNormStep(const NormSize& size, bool basicBlocks);
Room batchNormRoom(const NormSize& size, bool basicBlocks);
Room layerNormGradRoom(chip::Arch arch, const NormSize& size);
Room affineGradRoom(const NormSize& size);
Room welfordUpdateRoom(chip::Arch arch, const NormSize& size);
Room welfordFinalizeRoom(chip::Arch arch, uint64_t lanes);

}  // namespace belay::library::rows
