#include "library/matmul/local_factors.h"

#include <utility>

#include "belay/ascendc/copy.h"
#include "library/matmul/fence.h"
#include "library/matmul/mailbox.h"
#include "library/matmul/staging.h"
#include "library/matmul/transfer.h"

namespace belay::matmul {
namespace {

using chip::kBlockBytes;
constexpr int64_t kMaxLines = 4095;

// The bytes of a tensor that hold elements.
struct Lines {
    int64_t count;
    int64_t bytes;
    int64_t pitch;
};

Lines linesOf(const Factor& factor, CubeFormat format, int64_t outer, int64_t k) {
    if (factor.holdsScales()) {
        const int64_t pairs = piecesOf(k, kScalePairDepth);
        if (format == CubeFormat::NZ) return {piecesOf(outer, kFractalRows), pairs * kBlockBytes, pairs * kBlockBytes};
        if (factor.rowsAlongK) return {pairs, 2 * outer, 2 * roundUp(outer, kBlockBytes)};
        return {outer, 2 * pairs, roundUp(2 * pairs, kBlockBytes)};
    }
    const int64_t rows = factor.rowsAlongK ? k : outer;
    const auto bytes = static_cast<int64_t>(bytesOf(factor.type, factor.rowsAlongK ? outer : k));
    if (format != CubeFormat::NZ) return {rows, bytes, roundUp(bytes, kBlockBytes)};
    return {piecesOf(bytes, kBlockBytes), rows * kBlockBytes, roundUp(rows, kFractalRows) * kBlockBytes};
}

void copyLines(Operand dst, Operand src, const Lines& lines) {
    dst.type = src.type = ElementType::Uint8;
    const int64_t gap = lines.pitch - lines.bytes;
    for (int64_t line = 0; line < lines.count; line += kMaxLines) {
        device::copyPaddedOut(dst.advanced(line * lines.pitch), src.advanced(line * lines.pitch),
                              {static_cast<uint16_t>(std::min(kMaxLines, lines.count - line)),
                               static_cast<uint32_t>(lines.bytes), gap / kBlockBytes, gap, 0},
                              AscendC::PaddingMode::Normal);
    }
}

}  // namespace

void LocalFactors::reserve(Core& vector, const Problem& problem, const Plan& plan) {
    device::Arena& l1 = api::pipeStateOf(vector).arenas[indexOf(Space::L1)];
    for (const Input input : {Input::A, Input::B}) {
        const MatrixType type = typeOf(*problem.descriptor, input);
        const SidePlan& side = plan.sideOf(input);
        if (device::spaceOf(type.position) != Space::UB || type.layout != LayoutMode::NONE || side.factor.isVector)
            continue;
        const int64_t bytes =
            side.factor.valueBytes(isLeft(input) ? problem.single.m : problem.single.n, problem.single.k);
        device::Owner& room = entries_[static_cast<int>(input)].room;
        const int64_t all = bytes * vector.place().subBlocks;
        // The cube core's buffers for the factor stay, for a shape that outgrows this room.
        if (bytes <= room.size || l1.next + plan.l1Bytes() + all > l1.end) continue;
        l1.end -= static_cast<uint32_t>(all);
        room = {l1.end + vector.place().subBlock * static_cast<uint64_t>(bytes), static_cast<uint32_t>(bytes), 0, 0,
                vector.site()};
    }
}

void LocalFactors::set(Input input, const Operand& tensor, uint32_t bytes) {
    entries_[static_cast<int>(input)].tensor = tensor;
    entries_[static_cast<int>(input)].bytes = bytes;
}

void LocalFactors::send(Core& vector, Problem& problem) const {
    bool ready = false;
    for (const Input input : kFactorInputs) {
        Source& source = problem.sourceOf(input);
        if (!source.packed) continue;
        if (!std::exchange(ready, true)) {
            Mailbox::of(vector).awaitAll(vector);
            order(vector, HardEvent::V_MTE3);
            isa::barrier(vector, machine::Pipe::MTE3);
        }
        const Entry& entry = entries_[static_cast<int>(input)];
        source.tensor = entry.tensor;
        const MatrixType type = typeOf(*problem.descriptor, input);
        const Factor factor = problem.factorOf(input);
        const Window whole{0, 0, isLeft(input) ? problem.single.m : problem.single.n, problem.single.k};
        Lines lines = linesOf(factor, type.format, whole.outerSize, whole.kSize);
        // Only the cube core can pad in L1, and it cuts what is there between fractals only.
        const int64_t base = isLeft(input) ? problem.tiling.baseM : problem.tiling.baseN;
        const bool inFractals = base % factor.outerUnit() == 0 && problem.tiling.baseK % factor.kUnit() == 0 &&
                                (!factor.isScaled || whole.kSize % kScalePairDepth == 0);
        if (inFractals && factor.valueBytes(whole.outerSize, whole.kSize) <= entry.room.size) {
            const Operand room{
                entry.room.begin, entry.room, Space::L1, factor.type, device::Placement::SharedL1, false, false};
            source.pitch =
                type.format == CubeFormat::NZ ? lines.pitch / kBlockBytes : lines.pitch * 8 / bitsOf(factor.type);
            copyToPanel(factor, type.format, source, whole, panelFor(factor, whole, room));
            source.tensor = room;
            continue;
        }
        if (type.layout != LayoutMode::NONE) lines = {1, entry.bytes, entry.bytes};
        source.tensor = Staging::of(vector).placeFor(vector, problem.object, static_cast<int>(input),
                                                     lines.count * lines.pitch, factor.type);
        copyLines(source.tensor, entry.tensor, lines);
    }
}

}  // namespace belay::matmul
