#include "library/softmax/room.h"

#include "belay/library/softmax_tiling.h"
#include "numeric/arithmetic.h"

namespace belay::library::rows {
namespace {

// dav-2201 goes through the rows in bands. dav-3510 takes all of them at once.
constexpr chip::PerArch<bool> kWorksInBands{true, false};

Room fromOneRowToAll(const SoftmaxSize& size, uint64_t rowFloats) { return ofFloats(rowFloats, size.rows * rowFloats); }

// The exponentials of all rows, and the larger of two layouts of what is kept beside them.
Room forAllRows(const SoftmaxSize& size, uint64_t fewestPerRow = 8) {
    const auto floats = [&](uint64_t perRow, uint64_t perRowOtherwise) {
        return size.rows * size.columns +
               std::max(size.rows * perRow + roundUp(size.rows, 8) + 256, size.rows * perRowOtherwise);
    };
    return ofFloats(floats(fewestPerRow, size.perBlock), floats(8, size.perBlock + 64));
}

Room flashV2Bands(const SoftmaxSize& size, bool basicBlocks, bool packed) {
    const bool basicRow = basicBlocks && size.columns % 64 == 0;
    const bool basicBand = basicRow && size.rows % 8 == 0;
    const uint64_t fewest = packed ? std::min<uint64_t>(32 / size.typeSize, size.rows) : basicRow ? 8 : 1;
    const uint64_t most = basicBand ? softmax::withinRepeatLimit(size.rows, size.columns) : size.rows;
    return ofFloats(fewest * flashV2RowFloats(size, basicRow), most * flashV2RowFloats(size, basicBand));
}

Room flashV2Update(const SoftmaxSize& size, bool basicBlocks) {
    const bool widens = size.typeSize == 2;
    const uint64_t perRow = 2 * size.perBlock + (widens ? size.columns + (size.perBlock == 8 ? 8 : 0) : 0);
    const uint64_t fewest = roundUp(size.rows, 64) * (widens ? 2 : 1) + size.rows * perRow;
    const bool basicBand = basicBlocks && softmax::suitsBasicBlocks(size.rows, size.columns);
    const uint64_t most = size.rows * softmax::flashRowFloats(size.columns, size.typeSize, size.perBlock, basicBand);
    return ofFloats(fewest, size.rows <= 2 ? fewest : most);
}

}  // namespace

uint64_t softmaxRowFloats(const SoftmaxSize& size) { return size.columns + size.perBlock + 64; }

uint64_t flashRowFloats(const SoftmaxSize& size, bool continues) {
    return continues ? 2 * size.columns + 4 * size.perBlock : softmaxRowFloats(size);
}

uint64_t flashV2RowFloats(const SoftmaxSize& size, bool basicBlocks) {
    return softmax::flashRowFloats(size.columns, size.typeSize, size.perBlock, basicBlocks) +
           (basicBlocks && size.columns == 1024 ? 64 : 0);
}

uint64_t flashV3RowFloats(const SoftmaxSize& size) { return 2 * size.columns + 5 * size.perBlock + 64; }

uint64_t softmaxGradRowFloats(const SoftmaxSize& size, bool frontOnly) {
    if (size.typeSize == 2) return softmaxRowFloats(size) + 2 * size.columns + size.perBlock;
    return softmaxRowFloats(size) + (frontOnly ? 0 : size.perBlock);
}

Room softmaxRoom(chip::Arch arch, const SoftmaxSize& size) {
    return kWorksInBands[arch] ? fromOneRowToAll(size, softmaxRowFloats(size)) : forAllRows(size);
}

Room flashRoom(chip::Arch arch, const SoftmaxSize& size, bool continues) {
    if (!continues) return softmaxRoom(arch, size);
    if (kWorksInBands[arch]) return fromOneRowToAll(size, flashRowFloats(size, true));
    return ofFloats(size.rows * (size.columns + size.perBlock), size.rows * softmaxRowFloats(size));
}

Room flashV2Room(chip::Arch arch, const SoftmaxSize& size, bool continues, bool basicBlocks, bool packed) {
    if (kWorksInBands[arch]) return flashV2Bands(size, basicBlocks, packed);
    return continues ? flashV2Update(size, basicBlocks) : forAllRows(size, basicBlocks ? 4 : 8);
}

Room flashV3Room(chip::Arch arch, const SoftmaxSize& size, bool continues) {
    if (kWorksInBands[arch]) return fromOneRowToAll(size, flashV3RowFloats(size));
    return exactly(size.rows * (size.columns + 64 + (continues ? size.perBlock : 0)) * sizeof(float));
}

Room softmaxGradRoom(chip::Arch arch, const SoftmaxSize& size, bool frontOnly) {
    Room room = fromOneRowToAll(size, softmaxGradRowFloats(size, frontOnly));
    if (!kWorksInBands[arch]) room.minimum = roundUp(size.rows, 64) * (frontOnly ? 1 : 2) * sizeof(float);
    return room;
}

}  // namespace belay::library::rows
