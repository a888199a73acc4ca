#include "library/softmax/problem.h"

#include "isa/vector/lanes.h"
#include "library/rows/arguments.h"

namespace belay::library::rows {
namespace {

struct Habits {
    bool followsTiling;  // through the rows of padding too, if the tiling is for the padded shape
    bool heedsConstantShape;
    bool needsWholeRepeats;  // in basic blocks
};
constexpr chip::PerArch<Habits> kHabits{{true, true, true}, {false, false, false}};

}  // namespace

SoftmaxProblem::SoftmaxProblem(Core& core, const Operand& dst, const SoftmaxTotals* totals, const SoftmaxSource& source,
                               Family family) {
    const Habits& habits = kHabits[core.arch().id];
    const ElementType type = source.operand.type;
    const ElementType totalsType = totals != nullptr ? totals->sum.type : type;
    core.requireType(type, kReals);
    if (totalsType != type && totalsType != ElementType::Float)
        core.unsupported(fmt::format("{} with sums and maxima in {}", nameOf(type), nameOf(totalsType)));
    requireTensors(core, {{"dstTensor", &dst}, {"srcTensor", &source.operand}});
    if (totals != nullptr) requireTensors(core, {{"sumTensor", &totals->sum}, {"maxTensor", &totals->max}});

    const AscendC::SoftmaxConfig& config = source.config;
    packing_ = config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL ? Packing::Blocks : Packing::Elements;
    if (packing_ == Packing::Elements && (family != Family::FlashV2 || source.isNz))
        core.unsupported(source.isNz ? "SOFTMAX_OUTPUT_WITHOUT_BRC with NZ" : "SOFTMAX_OUTPUT_WITHOUT_BRC");

    AscendC::SoftMaxShapeInfo shape = source.shape;
    if (shape.srcM == 0 || shape.srcK == 0)
        core.refuse(Kind::BadParameter, "softmaxShapeInfo is empty, and srcTensor has no shape from SetShapeInfo");
    const bool constant = habits.heedsConstantShape && !source.isNz && config.oriSrcM != 0 && config.oriSrcK != 0;
    if (constant) shape.oriSrcK = config.oriSrcK;
    if (family == Family::FlashV2 && !config.isCheckTiling && !source.isNz) {
        if (source.tiledRows == 0) core.refuse(Kind::BadParameter, "isCheckTiling is false, and the tiling is empty");
        shape.srcM = source.tiledRows;
        shape.srcK = source.tiledColumns;
    }
    requireLength(core, "srcM", shape.srcM);
    requireRow(core, type, "srcK", shape.srcK, "oriSrcK", shape.oriSrcK);
    const bool tiledAsPadded = source.tiledRows == shape.srcM && source.tiledColumns == shape.srcK;
    const bool coversPadding = habits.followsTiling && !source.isNz && (tiledAsPadded || family == Family::FlashV2);
    if (!coversPadding) core.requireRange("oriSrcM", shape.oriSrcM, 1, shape.srcM);
    if (source.isNz) {
        requirePanels(core, shape.srcK);
    } else if (source.basicBlocks && habits.needsWholeRepeats && !constant && shape.srcK % kRepeatFloats != 0) {
        core.refuse(Kind::BadParameter, "isBasicBlock needs srcK to be a multiple of 64, but it is {}", shape.srcK);
    }

    size_ = {coversPadding ? shape.srcM : shape.oriSrcM, shape.srcK, static_cast<uint32_t>(bytesOf(type)),
             isa::lanesPerBlock(totalsType)};
    counted_ = shape.oriSrcK;
    panelRows_ = source.isNz ? shape.srcM : 0;
    // The vendor's routines begin with a barrier too, and kernels count on it.
    settle();
}

Grid SoftmaxProblem::grid(const Scratch& scratch, Grid::Slots slots) const {
    if (size_.typeSize != sizeof(float) || panelRows_ != 0) ++slots.tiles;
    return {scratch, {size_.rows, size_.columns}, counted_, slots};
}

void SoftmaxProblem::store(Grid& grid, const SoftmaxTotals& totals, const Array& sum, const Array& max) const {
    grid.storePerRow(totals.sum, sum, packing_);
    grid.storePerRow(totals.max, max, packing_);
}

void requireHistory(Core& core, const SoftmaxHistory& history) {
    if (!history.continues) return;
    requireTensors(core, {{"inSumTensor", &history.totals.sum},
                          {"inMaxTensor", &history.totals.max},
                          {"expMaxTensor", &history.expMax}});
}

void requirePanels(Core& core, uint64_t columns) {
    if (columns % kPanelColumns != 0)
        core.refuse(Kind::BadParameter, "NZ needs srcK to be a multiple of {}, but it is {}", kPanelColumns, columns);
}

}  // namespace belay::library::rows

namespace belay::device {

AscendC::SoftMaxShapeInfo rowsOfShape(const AscendC::ShapeInfo& shape) {
    const auto flattened = [](const uint32_t* sizes, uint8_t rank) {
        uint64_t rows = 1;
        uint32_t columns = 0;
        for (uint8_t i = 0; i < std::min(rank, AscendC::ShapeInfo::kMaxDims); ++i) {
            if (i != 0) rows = std::min<uint64_t>(rows * columns, UINT32_MAX);
            columns = sizes[i];
        }
        return std::pair{static_cast<uint32_t>(rows), columns};
    };
    const auto padded = flattened(shape.shape, shape.shapeDim);
    const auto original = flattened(shape.originalShape, shape.originalShapeDim);
    return {padded.first, padded.second, original.first, original.second};
}

}  // namespace belay::device
