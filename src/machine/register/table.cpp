// Every call on registers: its names, its types, and the function that does its work.
#include "machine/register/table.h"

#include "machine/register/runs.h"

namespace belay::machine {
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

template <VectorOp op>
void shared(const RegisterCall& call, Core& core) {
    runs::lanewise(op, call, core);
}

void nothing(const RegisterCall&, Core&) {}

void checkBarrier(const RegisterCall& call, Core& core) {
    using enum MemType;
    const auto from = static_cast<MemType>(call.options.mode);
    const auto to = static_cast<MemType>(call.options.layout);
    const auto isLoad = [](MemType type) { return type == VEC_LOAD || type == SCALAR_LOAD; };
    const auto isScalar = [](MemType type) {
        return type == SCALAR_STORE || type == SCALAR_LOAD || type == SCALAR_ALL;
    };
    if ((from >= VEC_ALL) != (to >= VEC_ALL) || (isLoad(from) && isLoad(to)) || (isScalar(from) && isScalar(to))) {
        core.unsupported("this pair of MemTypes", "order a store and a vector access, or use VEC_ALL, VEC_ALL");
    }
}

constexpr std::array<RegisterRow, kRegisterOps> describeRows() {
    std::array<RegisterRow, kRegisterOps> rows{};
    Unit unit = Unit::Arithmetic;
    const auto row = [&](Op op, const char* api, TypeSet types, RegisterRun run,
                         const char* step = nullptr) -> RegisterRow& {
        return rows[static_cast<size_t>(op)] = {api, step != nullptr ? step : api, unit, types, run};
    };
    row(Op::Abs, "Abs", kSigned | kReals | kComplex, shared<VectorOp::Abs>).check = runs::checkAbs;
    row(Op::Exp, "Exp", kReals, shared<VectorOp::Exp>);
    row(Op::Ln, "Ln", kReals, shared<VectorOp::Ln>);
    row(Op::Log, "Log", kReals, shared<VectorOp::Ln>);
    row(Op::Log2, "Log2", kReals, runs::logarithm);
    row(Op::Log10, "Log10", kReals, runs::logarithm);
    row(Op::Neg, "Neg", kSigned | kReals, shared<VectorOp::Neg>);
    row(Op::Not, "Not", kIntegers | kReals, runs::bitwise);
    row(Op::Relu, "Relu", kReals | TypeSet(Int32, Int64), shared<VectorOp::Relu>);
    row(Op::Sqrt, "Sqrt", kReals, shared<VectorOp::Sqrt>);
    row(Op::Truncate, "Truncate", kFloats, shared<VectorOp::Truncate>).check = runs::checkTruncate;

    row(Op::Adds, "Adds", kOrdered | kComplex, shared<VectorOp::Adds>);
    row(Op::Axpy, "Axpy", kReals | kLongs, shared<VectorOp::Axpy>).readsDst = true;
    row(Op::LeakyRelu, "LeakyRelu", kReals, shared<VectorOp::LeakyRelu>);
    row(Op::Maxs, "Maxs", kOrdered, shared<VectorOp::Maxs>);
    row(Op::Mins, "Mins", kOrdered, shared<VectorOp::Mins>);
    row(Op::Muls, "Muls", kFactors, shared<VectorOp::Muls>);
    row(Op::ShiftLefts, "ShiftLefts", kIntegers, shared<VectorOp::ShiftLeft>);
    row(Op::ShiftRights, "ShiftRights", kIntegers, shared<VectorOp::ShiftRight>);

    row(Op::AbsSub, "AbsSub", kReals | Int64, runs::absoluteDifference);
    row(Op::Add, "Add", kOrdered | kComplex, shared<VectorOp::Add>).mayMerge = true;
    row(Op::And, "And", kIntegers | Bool, runs::bitwise);
    row(Op::Div, "Div", kFactors, shared<VectorOp::Div>);
    row(Op::Max, "Max", kOrdered, shared<VectorOp::Max>).mayMerge = true;
    row(Op::Min, "Min", kOrdered, shared<VectorOp::Min>).mayMerge = true;
    row(Op::Mul, "Mul", kFactors | BFloat16, shared<VectorOp::Mul>);
    row(Op::MulAddDst, "MulAddDst", kSummable | kLongs | BFloat16, runs::fusedMultiplyAdd).readsDst = true;
    row(Op::MulDstAdd, "MulDstAdd", kFloats, runs::fusedMultiplyAdd).readsDst = true;
    row(Op::Or, "Or", kIntegers | Bool, runs::bitwise);
    row(Op::Prelu, "Prelu", kReals, shared<VectorOp::Prelu>);
    row(Op::ShiftLeft, "ShiftLeft", kIntegers, shared<VectorOp::ShiftLeftEach>);
    row(Op::ShiftRight, "ShiftRight", kIntegers, shared<VectorOp::ShiftRightEach>);
    row(Op::Sub, "Sub", kOrdered | kComplex, shared<VectorOp::Sub>);
    row(Op::Xor, "Xor", kIntegers | Bool, runs::bitwise);

    row(Op::Mull, "Mull", kWords, runs::longProduct);
    row(Op::AddCarry, "Add", kWords, runs::addWithCarry);
    row(Op::SubCarry, "Sub", kWords, runs::addWithCarry);
    row(Op::AddC, "AddC", kWords, runs::addWithCarry);
    row(Op::SubC, "SubC", kWords, runs::addWithCarry);

    RegisterRow& cast = row(Op::Cast, "Cast", kUpToB32 | Int64, runs::cast);
    cast.check = runs::checkConversion;
    cast.mayMerge = true;
    row(Op::ExpSub, "ExpSub", kReals, runs::exponentialOfDifference).check = runs::checkConversion;
    row(Op::MulsCast, "MulsCast", Float, runs::scaleToHalf).check = runs::checkConversion;

    row(Op::Compare, "Compare", kOrdered, runs::compare);
    row(Op::Compares, "Compares", kOrdered, runs::compare);
    row(Op::Select, "Select", kAny, runs::select);
    row(Op::Move, "Move", kAny, runs::move).mayMerge = true;
    row(Op::Duplicate, "Duplicate", kAny, runs::duplicate).mayMerge = true;
    row(Op::Arange, "Arange", kSigned | kReals, runs::arange);

    const auto reduction = [&](Op op, const char* api, TypeSet types, const char* step) {
        row(op, api, types, runs::reduce, step).check = runs::checkReduction;
    };
    reduction(Op::ReduceSum, "Reduce", kSummable | kLongs, "Reduce (ReduceType::SUM)");
    reduction(Op::ReduceMax, "Reduce", kSummable | kLongs, "Reduce (ReduceType::MAX)");
    reduction(Op::ReduceMin, "Reduce", kSummable | kLongs, "Reduce (ReduceType::MIN)");
    reduction(Op::BlockSum, "ReduceDataBlock", kSummable, "ReduceDataBlock (ReduceType::SUM)");
    reduction(Op::BlockMax, "ReduceDataBlock", kSummable, "ReduceDataBlock (ReduceType::MAX)");
    reduction(Op::BlockMin, "ReduceDataBlock", kSummable, "ReduceDataBlock (ReduceType::MIN)");
    reduction(Op::PairSum, "PairReduceElem", kReals, nullptr);
    RegisterRow& histograms = row(Op::Histograms, "Histograms", Uint8, runs::histogram);
    histograms.check = runs::checkReduction;
    histograms.readsDst = true;

    row(Op::Interleave, "Interleave", kAny, runs::interleave).check = runs::checkShuffle;
    row(Op::DeInterleave, "DeInterleave", kAny, runs::deinterleave).check = runs::checkShuffle;
    row(Op::Pack, "Pack", kShorts | kWords | kLongs, runs::pack).check = runs::checkResize;
    row(Op::UnPack, "UnPack", kBytes | kShorts | kWords, runs::unpack).check = runs::checkResize;
    row(Op::Squeeze, "Squeeze", kBytes | kSummable, runs::squeeze);
    row(Op::Unsqueeze, "Unsqueeze", kBytes | kShorts | kWords, runs::unsqueeze);
    row(Op::Permute, "Gather", kUpToB32, runs::permute, "Gather in register");

    unit = Unit::Mask;
    row(Op::CreateMask, "CreateMask", kAny, runs::createMask);
    row(Op::UpdateMask, "UpdateMask", kAny, runs::updateMask);
    row(Op::MoveMask, "MoveMask", kB16OrB32, runs::maskFromBits, "MaskReg MoveMask");
    row(Op::MaskFromRegister, "MaskGenWithRegTensor", kB16OrB32, runs::maskFromBits,
        "MaskReg load (MaskGenWithRegTensor)");
    row(Op::MaskMove, "Move", kAny, runs::maskLogic, "MaskReg Move");
    row(Op::MaskNot, "Not", kAny, runs::maskLogic);
    row(Op::MaskAnd, "And", kAny, runs::maskLogic);
    row(Op::MaskOr, "Or", kAny, runs::maskLogic);
    row(Op::MaskXor, "Xor", kAny, runs::maskLogic);
    row(Op::MaskSelect, "Select", kAny, runs::maskLogic, "MaskReg Select");
    row(Op::MaskInterleave, "Interleave", kUpToB32, runs::maskShuffle, "MaskReg Interleave");
    row(Op::MaskDeInterleave, "DeInterleave", kUpToB32, runs::maskShuffle, "MaskReg DeInterleave");
    row(Op::MaskPack, "Pack", kAny, runs::maskShuffle, "MaskReg Pack");
    row(Op::MaskUnPack, "UnPack", kAny, runs::maskShuffle, "MaskReg UnPack");
    row(Op::CreateAddrReg, "CreateAddrReg", kAny, nothing);
    row(Op::ClearSpr, "ClearSpr", kAny, nothing);

    // transfer.cpp does the work of the loads and stores.
    unit = Unit::Load;
    row(Op::LoadAlign, "LoadAlign", kAny, nothing, "LoadAlign contiguous");
    row(Op::LoadBlocks, "LoadAlign", kUpToB32, nothing, "LoadAlign block-strided");
    row(Op::LoadUnAlignPre, "LoadUnAlignPre", kAny, nothing);
    row(Op::LoadUnAlign, "LoadUnAlign", kAny, nothing);
    row(Op::Load, "Load", kAny, nothing, "LoadUnAlign");
    row(Op::Gather, "Gather", kAny, nothing, "Gather from UB");
    row(Op::GatherB, "GatherB", kAny, nothing);
    row(Op::LoadMask, "LoadAlign", kAny, nothing, "MaskReg load (LoadAlign)");

    unit = Unit::Store;
    row(Op::StoreAlign, "StoreAlign", kAny, nothing, "StoreAlign contiguous");
    row(Op::StoreBlocks, "StoreAlign", kUpToB32, nothing, "StoreAlign block-strided");
    row(Op::StoreUnAlign, "StoreUnAlign", kAny, nothing);
    row(Op::StoreSqueezed, "StoreUnAlign", kAny, nothing);
    row(Op::StoreUnAlignPost, "StoreUnAlignPost", kAny, nothing);
    row(Op::Store, "Store", kAny, nothing, "StoreUnAlign");
    row(Op::Scatter, "Scatter", kAny, nothing);
    row(Op::StoreMask, "StoreAlign", kAny, nothing, "MaskReg store (StoreAlign)");
    row(Op::StoreMaskUnAlign, "StoreUnAlign", kAny, nothing, "MaskReg store (StoreUnAlign)");

    unit = Unit::Barrier;
    row(Op::LocalMemBar, "LocalMemBar", kAny, nothing).check = checkBarrier;
    return rows;
}

}  // namespace

constinit const std::array<RegisterRow, kRegisterOps> kRegisterRows = describeRows();

}  // namespace belay::machine
