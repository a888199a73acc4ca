// Every call on registers: its names, its types, and the function that does its work.
#include "isa/register/table.h"

#include "isa/register/runs.h"
#include "isa/vector/signatures.h"

namespace belay::isa {
namespace {

using AscendC::Reg::MemType;
using device::VectorOp;
using Op = RegisterOp;
using Unit = RegisterStep::Unit;
using enum ElementType;

constexpr TypeSet kReals = {Half, Float};
constexpr TypeSet kFloats = kReals | BFloat16;
constexpr TypeSet kBytes = {Int8, Uint8};
constexpr TypeSet kShorts = {Int16, Uint16};
constexpr TypeSet kWords = {Int32, Uint32};
constexpr TypeSet kLongs = {Int64, Uint64};
constexpr TypeSet kSigned = {Int8, Int16, Int32, Int64};
constexpr TypeSet kIntegers = kBytes | kShorts | kWords | kLongs;
constexpr TypeSet kComplex = {Complex32, Complex64};
constexpr TypeSet kOrdered = kIntegers | kFloats;
constexpr TypeSet kSummable = kShorts | kWords | kReals;
constexpr TypeSet kFactors = kSummable | kLongs | kComplex;
constexpr TypeSet kB8 = kBytes | TypeSet(Bool, Int4, Fp4E2M1, Fp4E1M2, Fp8E4M3, Fp8E5M2, Fp8E8M0, HiFloat8);
constexpr TypeSet kB16OrB32 = kShorts | kWords | kFloats | Complex32;
constexpr TypeSet kUpToB32 = kB8 | kB16OrB32;
constexpr TypeSet kAny = kUpToB32 | kLongs | TypeSet(Complex64, Double);

void shared(const RegisterCall& call, Core& core) { runs::lanewise(static_cast<VectorOp>(call.op), call, core); }

void nothing(const RegisterCall&, Core&) {}

void checkBarrier(const RegisterCall& call, Core& core) {
    using enum MemType;
    const auto from = static_cast<MemType>(call.options.mode);
    const auto to = static_cast<MemType>(call.options.layout);
    const auto isLoad = [](MemType type) { return type == VEC_LOAD || type == SCALAR_LOAD; };
    const auto isScalar = [](MemType type) {
        return type == SCALAR_STORE || type == SCALAR_LOAD || type == SCALAR_ALL;
    };
    // Only mem_bar has barriers between scalar accesses.
    const bool scalarsOnly = isScalar(from) && isScalar(to) && call.api == nullptr;
    if ((from >= VEC_ALL) != (to >= VEC_ALL) || (isLoad(from) && isLoad(to)) || scalarsOnly) {
        core.unsupported("this pair of MemTypes", "order a store and a vector access, or use VEC_ALL, VEC_ALL");
    }
}

void checkPart(const RegisterCall& call, Core& core) {
    core.requireRange("part", static_cast<int64_t>(call.scalar), 0, bitsOf(call.src.type) - 1);
}

// On the types that the newest chip's tensors take.
constexpr RegisterRow elementwiseRow(const vector_types::Facts& facts) {
    TypeSet types;
    for (uint8_t i = 0; i < vector_types::NoSignature; ++i) {
        const auto [src, dst] = typesOf(static_cast<vector_types::Signature>(i));
        if (((facts.signatures.newest() >> i) & 1) != 0 && src == dst) types = types | src;
    }
    return {facts.name, facts.cost, LaneFlow::Lanewise, Unit::Arithmetic, types, shared, false, facts.inputs.dst};
}

constexpr std::array<RegisterRow, kRegisterOps> describeRows() {
    using CostClass::Simple, CostClass::Arithmetic, CostClass::Elementary, CostClass::Shuffle;
    std::array<RegisterRow, kRegisterOps> rows{};
    std::ranges::transform(vector_types::kFacts, rows.begin(), elementwiseRow);
    Unit unit = Unit::Arithmetic;
    LaneFlow flow = LaneFlow::Lanewise;
    const auto rowAt = [&](Op op) -> RegisterRow& { return rows[static_cast<size_t>(op)]; };
    const auto row = [&](Op op, const char* api, CostClass cost, TypeSet types, RegisterRun run) -> RegisterRow& {
        return rowAt(op) = {api, cost, flow, unit, types, run};
    };

    // Where registers differ from tensors.
    rowAt(Op::Abs).types = kSigned | kReals | kComplex;
    rowAt(Op::Abs).check = runs::checkAbs;
    rowAt(Op::Truncate).check = runs::checkTruncate;
    rowAt(Op::Adds).types = kOrdered | kComplex;
    rowAt(Op::Axpy).types = kReals | kLongs;
    rowAt(Op::Maxs).types = rowAt(Op::Mins).types = kOrdered;
    rowAt(Op::Muls).types = kFactors;
    rowAt(Op::ShiftLeft).api = "ShiftLefts";
    rowAt(Op::ShiftRight).api = "ShiftRights";
    rowAt(Op::ShiftLeftEach).api = "ShiftLeft";
    rowAt(Op::ShiftRightEach).api = "ShiftRight";
    rowAt(Op::Add).mayMerge = rowAt(Op::Max).mayMerge = rowAt(Op::Min).mayMerge = true;

    row(Op::Log, "Log", Elementary, kReals,
        [](const RegisterCall& call, Core& core) { runs::lanewise(VectorOp::Ln, call, core); });
    row(Op::Log2, "Log2", Elementary, kReals, runs::logarithm);
    row(Op::Log10, "Log10", Elementary, kReals, runs::logarithm);
    row(Op::Not, "Not", Simple, kIntegers | kReals, runs::bitwise);
    row(Op::And, "And", Simple, kIntegers | Bool, runs::bitwise);
    row(Op::Or, "Or", Simple, kIntegers | Bool, runs::bitwise);
    row(Op::Xor, "Xor", Simple, kIntegers | Bool, runs::bitwise);
    row(Op::AbsSub, "AbsSub", Simple, kReals | Int64, runs::absoluteDifference);
    row(Op::MulAddDst, "MulAddDst", Simple, kSummable | kLongs | BFloat16, runs::fusedMultiplyAdd).readsDst = true;
    row(Op::MulDstAdd, "MulDstAdd", Simple, kFloats, runs::fusedMultiplyAdd).readsDst = true;
    row(Op::Mull, "Mull", CostClass::Double, kWords, runs::longProduct);
    row(Op::AddCarry, "Add", Arithmetic, kWords, runs::addWithCarry);
    row(Op::SubCarry, "Sub", Arithmetic, kWords, runs::addWithCarry);
    row(Op::AddC, "AddC", CostClass::Double, kWords, runs::addWithCarry);
    row(Op::SubC, "SubC", CostClass::Double, kWords, runs::addWithCarry);

    flow = LaneFlow::Converted;
    RegisterRow& cast = row(Op::Cast, "Cast", Arithmetic, kUpToB32 | Int64, runs::cast);
    cast.check = runs::checkConversion;
    cast.mayMerge = true;
    row(Op::ExpSub, "ExpSub", Elementary, kReals, runs::exponentialOfDifference).check = runs::checkConversion;
    row(Op::MulsCast, "MulsCast", Simple, Float, runs::scaleToHalf).check = runs::checkConversion;

    flow = LaneFlow::Lanewise;
    row(Op::Compare, "Compare", Simple, kOrdered, runs::compare);
    row(Op::Compares, "Compares", Simple, kOrdered, runs::compare);
    row(Op::Select, "Select", Simple, kAny, runs::select).flow = LaneFlow::Selected;
    row(Op::Move, "Move", Simple, kAny, runs::move).mayMerge = true;
    flow = LaneFlow::Moved;
    row(Op::Duplicate, "Duplicate", Simple, kAny, runs::duplicate).mayMerge = true;
    row(Op::Arange, "Arange", Arithmetic, kSigned | kReals, runs::arange).flow = LaneFlow::Mixed;

    flow = LaneFlow::FromLanesOn;
    const auto reduction = [&](Op op, const char* api, TypeSet types) {
        row(op, api, Shuffle, types, runs::reduce).check = runs::checkReduction;
    };
    for (const Op op : {Op::ReduceSum, Op::ReduceMax, Op::ReduceMin}) reduction(op, "Reduce", kSummable | kLongs);
    for (const Op op : {Op::BlockSum, Op::BlockMax, Op::BlockMin}) reduction(op, "ReduceDataBlock", kSummable);
    reduction(Op::PairSum, "PairReduceElem", kReals);
    row(Op::Squeeze, "Squeeze", CostClass::Compaction, kBytes | kSummable, runs::squeeze);
    RegisterRow& histograms = row(Op::Histograms, "Histograms", CostClass::Histogram, Uint8, runs::histogram);
    histograms.check = runs::checkReduction;
    histograms.readsDst = true;

    flow = LaneFlow::Moved;
    row(Op::Interleave, "Interleave", Shuffle, kAny, runs::interleave).check = runs::checkShuffle;
    row(Op::DeInterleave, "DeInterleave", Shuffle, kAny, runs::deinterleave).check = runs::checkShuffle;
    row(Op::Pack, "Pack", Shuffle, kShorts | kWords | kLongs, runs::pack).check = runs::checkResize;
    row(Op::UnPack, "UnPack", Shuffle, kBytes | kShorts | kWords, runs::unpack).check = runs::checkResize;
    flow = LaneFlow::Mixed;
    row(Op::Unsqueeze, "Unsqueeze", CostClass::Expansion, kBytes | kShorts | kWords, runs::unsqueeze);
    row(Op::Permute, "Gather", CostClass::Gather, kUpToB32, runs::permute);

    unit = Unit::Mask;
    row(Op::CreateMask, "CreateMask", Simple, kAny, runs::createMask);
    row(Op::UpdateMask, "UpdateMask", Simple, kAny, runs::updateMask);
    row(Op::MoveMask, "MoveMask", Simple, kB16OrB32, runs::maskFromBits);
    row(Op::MaskFromRegister, "MaskGenWithRegTensor", Simple, kB16OrB32, runs::maskFromBits).check = checkPart;
    flow = LaneFlow::Lanewise;
    row(Op::MaskMove, "Move", Simple, kAny, runs::maskLogic);
    row(Op::MaskNot, "Not", Simple, kAny, runs::maskLogic);
    row(Op::MaskAnd, "And", Simple, kAny, runs::maskLogic);
    row(Op::MaskOr, "Or", Simple, kAny, runs::maskLogic);
    row(Op::MaskXor, "Xor", Simple, kAny, runs::maskLogic);
    row(Op::MaskSelect, "Select", Simple, kAny, runs::maskLogic).flow = LaneFlow::Selected;
    flow = LaneFlow::Mixed;
    row(Op::MaskInterleave, "Interleave", Simple, kUpToB32, runs::maskShuffle);
    row(Op::MaskDeInterleave, "DeInterleave", Simple, kUpToB32, runs::maskShuffle);
    row(Op::MaskPack, "Pack", Simple, kAny, runs::maskShuffle);
    row(Op::MaskUnPack, "UnPack", Simple, kAny, runs::maskShuffle);
    row(Op::CreateAddrReg, "CreateAddrReg", Simple, kAny, nothing);
    row(Op::ClearSpr, "ClearSpr", Simple, kAny, nothing);

    // transfer.cpp does the work of the loads and stores.
    unit = Unit::Load;
    row(Op::LoadAlign, "LoadAlign", Simple, kAny, nothing);
    row(Op::LoadBlocks, "LoadAlign", Simple, kUpToB32, nothing);
    row(Op::LoadUnAlignPre, "LoadUnAlignPre", Simple, kAny, nothing);
    row(Op::LoadUnAlign, "LoadUnAlign", Simple, kAny, nothing);
    row(Op::Load, "Load", Simple, kAny, nothing);
    row(Op::Gather, "Gather", CostClass::Gather, kAny, nothing);
    row(Op::GatherB, "GatherB", CostClass::BlockGather, kAny, nothing);
    row(Op::LoadMask, "LoadAlign", Simple, kAny, nothing);

    unit = Unit::Store;
    row(Op::StoreAlign, "StoreAlign", Simple, kAny, nothing);
    row(Op::StoreBlocks, "StoreAlign", Simple, kUpToB32, nothing);
    row(Op::StoreUnAlign, "StoreUnAlign", Simple, kAny, nothing);
    row(Op::StoreSqueezed, "StoreUnAlign", Simple, kAny, nothing);
    row(Op::StoreUnAlignPost, "StoreUnAlignPost", Simple, kAny, nothing);
    row(Op::Store, "Store", Simple, kAny, nothing);
    row(Op::Scatter, "Scatter", CostClass::Gather, kAny, nothing);
    row(Op::StoreMask, "StoreAlign", Simple, kAny, nothing);
    row(Op::StoreMaskUnAlign, "StoreUnAlign", Simple, kAny, nothing);

    unit = Unit::Barrier;
    row(Op::LocalMemBar, "LocalMemBar", Simple, kAny, nothing).check = checkBarrier;
    return rows;
}

}  // namespace

constinit const std::array<RegisterRow, kRegisterOps> kRegisterRows = describeRows();

}  // namespace belay::isa
