#include "library/matmul/engine.h"

#include <algorithm>

#include "belay/ascendc/copy.h"
#include "library/matmul/result.h"

namespace belay::matmul {
namespace {

using AscendC::TPosition;

// From this many whole fractals of sums on, the chip orders one Mmad after another by itself.
constexpr int64_t kSelfOrderingFractals = 10;
constexpr int64_t kSumFractalBytes = 1024;
// The modes of the unit flag.
constexpr uint8_t kKeepWriting = 2;
constexpr uint8_t kHandOver = 3;
constexpr int64_t kBiasRowBytes = 64;
constexpr chip::PerArch<int64_t> kBiasCopyUnit{64, 32};

Operand onChip(TPosition position, uint64_t address, ElementType type, const device::Owner& owner = {}) {
    return {address, owner, device::spaceOf(position), type, device::placementOf(position), false, false};
}

// Makes `room` at least that large, in place while nothing has been handed out after it.
void grow(Core& core, device::Owner& room, Space space, int64_t bytes, int64_t alignment) {
    if (bytes <= room.size) return;
    device::Arena& arena = api::pipeStateOf(core).arenas[indexOf(space)];
    if (room.size != 0 && room.begin + room.size == arena.next) arena.next = static_cast<uint32_t>(room.begin);
    arena.next = static_cast<uint32_t>(roundUp(arena.next, alignment));
    room = api::takeBuffer(core, space, bytes);
}

// Where L0 is in columns of fractals, a transposing load fills whole squares, so Mmad must count them too.
int64_t loadedLength(const Factor& factor, int64_t length) {
    const bool whole = roundUp(length, kFractalRows) % factor.outerUnit() == 0;
    return whole ? length : roundUp(length, factor.outerUnit());
}

AscendC::MmadParams shapeOf(Core& core, const Problem& problem, const Tile& tile) {
    const Factor& a = problem.plan.a.factor;
    int64_t m = core.arch().l0aLayout == chip::FractalLayout::Nz ? loadedLength(a, tile.height) : tile.height;
    // One row would switch Mmad to GEMV, which reads L0A differently.
    if (m == 1 && !a.isVector) m = 2;
    AscendC::MmadParams params;
    params.m = static_cast<uint16_t>(m);
    params.n = static_cast<uint16_t>(loadedLength(problem.plan.b.factor, writtenColumns(problem, tile)));
    params.kDirectionAlign = a.rowsAlongK && a.type == ElementType::Float;
    return params;
}

// With enableKdimReorderLoad each block starts at its own point of K, so that they read different addresses.
int64_t firstBlockOfK(Core& core, const Problem& problem, int64_t blocks) {
    if (!problem.config().enableKdimReorderLoad) return 0;
    const int64_t step = std::max(problem.plan.a.steps.k, problem.plan.b.steps.k);
    return core.place().block % piecesOf(blocks, step) * step;
}

}  // namespace

void Engine::reserve(Core& core, const Plan& plan) {
    if (plan.l1Bytes() <= l1_.size && plan.accumulators * plan.accumulatorBytes <= l0c_.size) return;
    settle(core);
    sumsOwner_ = 0;
    grow(core, l1_, Space::L1, plan.l1Bytes(), 1);
    grow(core, l0c_, Space::L0C, plan.accumulators * plan.accumulatorBytes, kSumFractalBytes);
}

void Engine::detach(Core& core) {
    settle(core);
    if (--objects_ != 0) return;
    for (const auto& [space, room] : {std::pair(Space::L1, &l1_), std::pair(Space::L0C, &l0c_)}) {
        device::Arena& arena = api::pipeStateOf(core).arenas[indexOf(space)];
        if (room->begin + room->size == arena.next) arena.next = static_cast<uint32_t>(room->begin);
        *room = {};
    }
}

void Engine::adopt(Core& core, const Problem& problem) {
    if (problem.pass == pass_) return;
    reserve(core, problem.plan);
    if (!problem.plan.takesSameRoomAs(plan_)) {
        settle(core);
        accumulator_ = std::min(accumulator_, problem.plan.accumulators - 1);
    }
    plan_ = problem.plan;
    pass_ = problem.pass;
    for (Feeder& feeder : feeders_) feeder.forget();
    biasColumn_ = -1;
}

void Engine::settle(Core& core) {
    for (Feeder& feeder : feeders_) feeder.settle(core);
    for (Fence* fence : {l0Read_, l0Read_ + 1, sumsRead_, sumsRead_ + 1, &biasRead_, &tableRead_, &quantRead_}) {
        fence->pass(core);
    }
    biasColumn_ = -1;
}

Operand Engine::inL1(int64_t offset, ElementType type, TPosition position) const {
    return onChip(position, l1_.begin + offset, type, l1_);
}

Operand Engine::sums(const Problem& problem) const {
    return onChip(TPosition::CO1, l0c_.begin + accumulator_ * plan_.accumulatorBytes, problem.sumType(), l0c_);
}

Panel Engine::fetch(Core& core, const Problem& problem, Input input, const Tile& tile, int64_t block) {
    int64_t offset = 0;
    size_t i = 0;
    for (; kFactorInputs[i] != input; ++i) offset += plan_.sideOf(kFactorInputs[i]).l1Bytes();
    const Operand room = inL1(offset, plan_.sideOf(input).factor.type, isLeft(input) ? TPosition::A1 : TPosition::B1);
    return feeders_[i].fetch(core, problem, room, isLeft(input) ? tile.row : tile.column, block);
}

std::pair<Operand, Operand> Engine::loadFactors(Core& core, const Problem& problem, const Tile& tile, int64_t block,
                                                const AscendC::MmadParams& shape) {
    const Factor& left = plan_.a.factor;
    const Factor& right = plan_.b.factor;
    const Panel fromA = fetch(core, problem, Input::A, tile, block);
    const Panel fromB = fetch(core, problem, Input::B, tile, block);
    const Panel scalesA = left.isScaled ? fetch(core, problem, Input::ScaleA, tile, block) : Panel{};
    const Panel scalesB = left.isScaled ? fetch(core, problem, Input::ScaleB, tile, block) : Panel{};
    // One flag for all, so that the copies run back to back.
    if (std::ranges::count_if(feeders_, &Feeder::takeCopied) != 0) order(core, HardEvent::MTE2_MTE1);

    l0Half_ = (l0Half_ + 1) % plan_.l0Buffers;
    const Operand a = onChip(TPosition::A2, l0Half_ * core.arch().capacityOf(Space::L0A) / 2, left.type);
    const Operand b = onChip(TPosition::B2, l0Half_ * core.arch().capacityOf(Space::L0B) / 2, right.type);
    l0Read_[l0Half_].pass(core);
    if (left.isScaled) {
        loadScaledL0(left, fromA, scalesA, tile.height, shape.m, shape.k, a);
        loadScaledL0(right, fromB, scalesB, tile.width, shape.n, shape.k, b);
    } else {
        loadL0(core, left, fromA, shape.m, shape.k, a);
        loadL0(core, right, fromB, shape.n, shape.k, b);
    }
    order(core, HardEvent::MTE1_M);
    return {a, b};
}

void Engine::loadBias(Core& core, const Problem& problem, const Tile& tile, const Operand& table) {
    if (biasColumn_ == tile.column) return;
    biasColumn_ = tile.column;
    Operand row = advancedBy(problem.bias.tensor, tile.column * problem.tiling.baseN);
    const bool staged = row.space != Space::L1;
    if (staged) {
        const Operand room = inL1(plan_.factorBytes(), row.type, TPosition::C1);
        biasRead_.pass(core);
        copyRow(room, row, tile.width);
        order(core, HardEvent::MTE2_MTE1);
        row = room;
    }
    tableRead_.pass(core);
    const int64_t units = roundUp(tile.width * bitsOf(row.type) / 8, kBiasRowBytes) / kBiasCopyUnit[core.arch().id];
    device::copyBursts(table, row, {1, static_cast<uint16_t>(units), 0, 0});
    if (staged) biasRead_.raise(core);
}

void Engine::multiply(Core& core, const Problem& problem, const Tile& tile, bool partialSum,
                      const Operand* accumulator) {
    if (tile.skipped) return;
    adopt(core, problem);
    const Descriptor& d = *problem.descriptor;
    if (accumulator == nullptr) {
        if (partialSum && sumsOwner_ != problem.object) {
            core.refuse(Kind::BadParameter, "enPartialSum is true, but L0C holds no earlier result of this object");
        }
        if (!partialSum) accumulator_ = (accumulator_ + 1) % plan_.accumulators;
        if (!unitFlag_ || !readByUnitFlag_[accumulator_]) sumsRead_[accumulator_].pass(core);
        sumsOwner_ = problem.object;
    }
    const Operand dst = accumulator != nullptr ? *accumulator : sums(problem);
    const Operand table = onChip(TPosition::C2, 0, problem.sumType());
    const bool withBias = problem.bias.present() && !partialSum && tile.firstK == 0;
    if (withBias) loadBias(core, problem, tile, table);

    AscendC::MmadParams params = shapeOf(core, problem, tile);
    const bool small = (params.m / kFractalRows) * (params.n / kFractalRows) < kSelfOrderingFractals;
    const int64_t blocks = tile.endK - tile.firstK;
    const int64_t first = firstBlockOfK(core, problem, blocks);
    for (int64_t i = 0; i < blocks; ++i) {
        const int64_t block = tile.firstK + (first + i) % blocks;
        const int64_t k = std::min<int64_t>(plan_.a.baseK, problem.single.k - block * plan_.a.baseK);
        params.k = static_cast<uint16_t>(d.a.scales.present ? roundUp(k, kScalePairDepth) : k);
        const auto [a, b] = loadFactors(core, problem, tile, block, params);

        if (unread_ && (small || i == 0)) isa::barrier(core, machine::Pipe::M);
        unread_ = true;
        if (unitFlag_) params.unitFlag = i + 1 == blocks ? kHandOver : kKeepWriting;
        params.cmatrixSource = i == 0 && withBias;
        params.cmatrixInitVal = i == 0 && !withBias && !partialSum;
        if (d.b.sparse) {
            device::mmadSparse(dst, a, b, params);
        } else {
            (d.a.scales.present ? device::mmadScaled : device::mmad)(dst, a, b, params.cmatrixSource ? &table : nullptr,
                                                                     params);
        }
        l0Read_[l0Half_].raise(core);
        if (params.cmatrixSource) tableRead_.raise(core);
    }
    sumRows_ = roundUp(params.m, kFractalRows);
    if (accumulator == nullptr && !unitFlag_) order(core, HardEvent::M_FIX);
}

std::optional<Operand> Engine::loadQuantFactors(Core& core, const Problem& problem, const Tile& tile) {
    if (plan_.quantBytes == 0 || problem.quant.form != Source::Form::Tensor) return std::nullopt;
    const Operand row = advancedBy(problem.quant.tensor, tile.column * problem.tiling.baseN);
    if (row.space == Space::L1) return row;
    const Operand room = inL1(plan_.l1Bytes() - plan_.quantBytes, row.type, TPosition::C1);
    quantRead_.pass(core);
    copyRow(room, row, tile.width);
    order(core, HardEvent::MTE2_FIX);
    return room;
}

void Engine::store(Core& core, const Problem& problem, const Tile& tile, const Output& output) {
    if (tile.skipped) return;
    if (sumsOwner_ != problem.object) {
        core.fault(Kind::BadParameter, fmt::format("{}: another Matmul object has overwritten the result", core.api()),
                   "the objects of a core share L0C: take one's result, and call End, before another iterates");
    }
    const std::optional<Operand> factors = loadQuantFactors(core, problem, tile);
    writeResult(core, problem, tile,
                {sums(problem), sumRows_, factors ? &*factors : nullptr, unitFlag_ ? kHandOver : uint8_t{0}}, output);
    sumsRead_[accumulator_].raise(core);
    if (factors) quantRead_.raise(core);
    unread_ = readByUnitFlag_[accumulator_] = unitFlag_;
}

void Engine::produce(Core& core, const Problem& problem, const Tile& tile, bool partialSum, const Output& output) {
    // Fixpipe has to take every fractal that Mmad hands over, or the next Mmad would wait for ever.
    const AscendC::MmadParams shape = shapeOf(core, problem, tile);
    const bool sameFractals = piecesOf(shape.m, kFractalRows) == piecesOf(tile.height, kFractalRows) &&
                              piecesOf(shape.n, kFractalRows) == piecesOf(tile.width, kFractalRows);
    unitFlag_ = problem.config().enUnitFlag && problem.hooks.copyOut == nullptr && sameFractals;
    multiply(core, problem, tile, partialSum, nullptr);
    store(core, problem, tile, output);
    unitFlag_ = false;
}

void Engine::run(Core& core, const Problem& problem, int64_t first, bool partialSum, const Output& output) {
    const int64_t step = output.sequential ? int64_t{problem.tiling.baseM} * problem.tiling.baseN : 0;
    for (int64_t ordinal = first, end = problem.tiles(); ordinal < end; ++ordinal) {
        produce(core, problem, problem.tileAt(ordinal), partialSum, output.advancedBy((ordinal - first) * step));
    }
}

}  // namespace belay::matmul
