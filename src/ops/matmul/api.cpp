#include "belay/ops/matmul.h"

#include <mutex>

#include "ops/common/arguments.h"
#include "ops/matmul/host.h"
#include "ops/matmul/npu.h"
#include "ops/weight_layout/nz_shape.h"

namespace belay::ops {
namespace {

using numeric::Axis;
using numeric::OperandRounding;

enum CubeMath : int8_t { kFloatResult = -1, kKeepType, kAllowLowerPrecision, kUseHalf, kUseHf32, kUseFloatAdd };
enum class NzWeight : uint8_t { Refused, Allowed, Required };

// What sets the four products apart.
struct Variant {
    const char* name;
    size_t lowestRank;
    size_t highestRank;
    NzWeight nzWeight;
    bool nzRefusesVectors;
    bool exactOutShape;  // else only the element count matters
    aclnnStatus outShapeCode;
};
constexpr Variant kMatmul{"aclnnMatmul", 1, 6, NzWeight::Allowed, false, false, ACLNN_ERR_INNER_NULLPTR};
constexpr Variant kMm{"aclnnMm", 2, 2, NzWeight::Refused, false, true, ACLNN_ERR_PARAM_INVALID};
constexpr Variant kBatchMatMul{"aclnnBatchMatMul", 3, 3, NzWeight::Allowed, true, true, ACLNN_ERR_PARAM_INVALID};
constexpr Variant kWeightNz{"aclnnMatmulWeightNz", 2, 2, NzWeight::Required, true, false, ACLNN_ERR_PARAM_INVALID};

constexpr aclDataType kTypes[] = {ACL_FLOAT16, ACL_BF16, ACL_FLOAT};
constexpr chip::PerArch<std::span<const aclDataType>> kWeightNzTypes{kTypes, std::span(kTypes).first(2)};
constexpr chip::PerArch<int> kLowestCubeMath{kFloatResult, kKeepType};
constexpr size_t kMaxOutRank = 8;

// An operand as a batch of matrices. `outer` is m for self and n for mat2.
struct Side {
    Dims batchShape = {};
    Dims batchStrides = {};
    int64_t outers = 1;
    int64_t depth = 0;
    numeric::Operand operand = {};
};

Side plainSide(const Tensor& tensor, bool depthIsLast) {
    const size_t rank = tensor.rank();
    const size_t depthAxis = depthIsLast || rank == 1 ? rank - 1 : rank - 2;
    Side side{.depth = tensor.viewShape[depthAxis]};
    side.operand.type = floatTypeOf(tensor.dataType);
    side.operand.depth = Axis::linear(tensor.strides[depthAxis]);
    if (rank == 1) return side;
    const size_t outerAxis = depthIsLast ? rank - 2 : rank - 1;
    side.outers = tensor.viewShape[outerAxis];
    side.operand.outer = Axis::linear(tensor.strides[outerAxis]);
    side.batchShape.assign(tensor.viewShape.begin(), tensor.viewShape.end() - 2);
    side.batchStrides.assign(tensor.strides.begin(), tensor.strides.end() - 2);
    return side;
}

Side nzSide(const Variant& variant, const Argument& mat2) {
    require(mat2->storageFormat == ACL_FORMAT_FRACTAL_NZ, "mat2 has storage format {}, but must be {}",
            static_cast<int>(mat2->storageFormat),
            variant.nzWeight == NzWeight::Required ? "NZ (29), from aclnnTransMatmulWeight or aclnnNpuFormatCast"
                                                   : "ND (2) or NZ (29)");
    mat2.requireRank(2, variant.highestRank);
    Side side = plainSide(mat2.tensor, false);
    require(!variant.nzRefusesVectors || (side.depth != 1 && side.outers != 1),
            "mat2 has shape {}, but neither k nor n of an NZ weight may be 1", mat2->viewShape);

    Tensor stored = mat2.tensor;
    const size_t last = stored.rank() - 1;
    const bool transposed = stored.strides[last - 1] == 1 && stored.strides[last] == side.depth;
    if (transposed) {
        std::swap(stored.viewShape[last - 1], stored.viewShape[last]);
        std::swap(stored.strides[last - 1], stored.strides[last]);
    }
    require(stored.empty() || stored.contiguous(),
            "mat2 has strides {} for shape {}, but an NZ weight must be contiguous or transposed", mat2->strides,
            mat2->viewShape);
    const int64_t c0 = fractalColumnsOf(stored.dataType);
    const Dims expected = nzShapeOf(stored.viewShape, c0);
    const Dims& declared = stored.storageShape;
    const bool fits =
        declared.size() == expected.size() && framework::elementCount(declared) == framework::elementCount(expected);
    const bool hasOtherC0 = fits && declared.back() != c0 && declared.back() > 0 &&
                            declared == nzShapeOf(stored.viewShape, declared.back());
    require(fits && !hasOtherC0, "mat2 has storage shape {}, but its view {} must be stored as {}", declared,
            mat2->viewShape, expected);

    const numeric::NzLayout layout = nzLayoutOf(stored.viewShape, c0);
    const Axis rows = Axis::linear(c0);
    const Axis columns = Axis::blocked(c0, 1, static_cast<int64_t>(layout.panelStride()));
    side.operand.outer = transposed ? rows : columns;
    side.operand.depth = transposed ? columns : rows;
    side.batchStrides = framework::contiguousStrides(expected);
    side.batchStrides.resize(side.batchShape.size());
    return side;
}

// Gives both sides the common batch shape, with stride 0 where one is broadcast.
void broadcast(Side& a, Side& b, const Argument& self, const Argument& mat2) {
    const size_t rank = std::max(a.batchShape.size(), b.batchShape.size());
    for (Side* side : {&a, &b}) {
        side->batchShape.insert(side->batchShape.begin(), rank - side->batchShape.size(), 1);
        side->batchStrides.insert(side->batchStrides.begin(), rank - side->batchStrides.size(), 0);
    }
    for (size_t axis = 0; axis < rank; ++axis) {
        if (a.batchShape[axis] == b.batchShape[axis]) continue;
        auto [single, other] = a.batchShape[axis] == 1 ? std::pair(&a, &b) : std::pair(&b, &a);
        require(single->batchShape[axis] == 1, "self has shape {} and mat2 {}, but each batch axis must be equal or 1",
                self->viewShape, mat2->viewShape);
        single->batchShape[axis] = other->batchShape[axis];
        single->batchStrides[axis] = 0;
    }
}

void checkTypes(const Variant& variant, const Argument& self, const Argument& mat2, const Argument& out) {
    for (const Argument& argument : {self, mat2, out}) argument.requireType(kTypes);
    if (variant.nzWeight != NzWeight::Required) return;
    self.requireType(kWeightNzTypes[currentArchitecture().id]);
    require(mat2->dataType == self->dataType, "mat2 has type {}, but must have that of self, {}",
            framework::nameOf(mat2->dataType), framework::nameOf(self->dataType));
    require(out->dataType == self->dataType || out->dataType == ACL_FLOAT,
            "out has type {}, but must be ACL_FLOAT or have that of self, {}", framework::nameOf(out->dataType),
            framework::nameOf(self->dataType));
}

struct Precision {
    OperandRounding rounding = OperandRounding::None;
    ElementType resultType = ElementType::Float;
};

Precision precisionOf(int cubeMath, aclDataType self, aclDataType mat2, aclDataType out) {
    if (self == mat2 && self != ACL_FLOAT) {
        if (cubeMath == kUseHalf && self == ACL_BF16) {
            static std::once_flag warned;
            std::call_once(warned, [] {
                fmt::print(stderr, "belay: cubeMathType 2 (USE_FP16) has no effect on two ACL_BF16 operands\n");
            });
        }
        return {.resultType = out == ACL_FLOAT || cubeMath == kFloatResult ? ElementType::Float : floatTypeOf(self)};
    }
    if (cubeMath == kUseHalf) return {OperandRounding::Half, ElementType::Half};
    if (cubeMath == kAllowLowerPrecision || cubeMath == kUseHf32) return {OperandRounding::Hf32NearestEven};
    return {};
}

void checkOutShape(const Variant& variant, const Argument& out, const Dims& result) {
    out.requireRank(0, kMaxOutRank);
    const bool matches = variant.exactOutShape
                             ? out->viewShape == result
                             : framework::elementCount(out->viewShape) == framework::elementCount(result);
    requireOr(variant.outShapeCode, matches, "out has shape {}, but must have {} {}", out->viewShape,
              variant.exactOutShape ? "shape" : "as many elements as", result);
}

framework::Plan planProduct(const Variant& variant, const aclTensor* selfTensor, const aclTensor* mat2Tensor,
                            const aclTensor* outTensor, int cubeMath) {
    const Argument self("self", *selfTensor);
    const Argument mat2("mat2", *mat2Tensor);
    const Argument out("out", *outTensor);
    checkTypes(variant, self, mat2, out);
    const int lowestCubeMath = kLowestCubeMath[currentArchitecture().id];
    require(cubeMath >= lowestCubeMath && cubeMath <= kUseFloatAdd, "cubeMathType is {}, but on {} must be {} to {}",
            cubeMath, currentArchitecture().name, lowestCubeMath, static_cast<int>(kUseFloatAdd));
    self.requireRank(variant.lowestRank, variant.highestRank);
    mat2.requireRank(variant.lowestRank, variant.highestRank);
    self.requireUntiled();
    out.requireUntiled();
    if (variant.nzWeight == NzWeight::Refused) mat2.requireUntiled();

    const bool nz = variant.nzWeight == NzWeight::Required || framework::isTiled(mat2->storageFormat);
    Side a = plainSide(self.tensor, true);
    Side b = nz ? nzSide(variant, mat2) : plainSide(mat2.tensor, false);
    require(a.depth == b.depth, "self has shape {} and mat2 {}, so k is {} and {}, but the two must be equal",
            self->viewShape, mat2->viewShape, a.depth, b.depth);
    broadcast(a, b, self, mat2);
    Dims result = a.batchShape;
    if (self->rank() > 1) result.push_back(a.outers);
    if (mat2->rank() > 1) result.push_back(b.outers);
    checkOutShape(variant, out, result);
    const std::vector<framework::Operand> operands = {{Role::Input, self.name, selfTensor},
                                                      {Role::Input, mat2.name, mat2Tensor},
                                                      {Role::Output, out.name, outTensor}};
    if (out->empty()) return {variant.name, operands, {}};

    out.requireWritable();
    self.requireInsideAllocation();
    mat2.requireInsideAllocation();
    const Precision precision =
        precisionOf(result.empty() ? kKeepType : cubeMath, self->dataType, mat2->dataType, out->dataType);
    const Matmul matmul{a.outers,
                        b.outers,
                        a.depth,
                        a.operand,
                        b.operand,
                        Layout(a.batchShape, a.batchStrides),
                        Layout(b.batchShape, b.batchStrides),
                        precision.rounding,
                        precision.resultType};
    const auto job = [matmul](std::span<const Tensor> tensors, std::span<std::byte>) {
        multiplyOnHost(matmul, tensors[0], tensors[1], tensors[2]);
    };
    framework::Plan plan = {variant.name, operands, job};
    if (runsOnNpu(variant.name, lackedByMatmulKernel(matmul, out->dataType))) planMatmulOnNpu(matmul, plan);
    return plan;
}

aclnnStatus firstPhase(const char* api, const Variant& variant, const aclTensor* self, const aclTensor* mat2,
                       const aclTensor* out, int cubeMath, uint64_t* workspaceSize, aclOpExecutor** executor) {
    return guardedAclnn(
        [&] {
            requireNonNull({{"self", self},
                            {"mat2", mat2},
                            {"out", out},
                            {"workspaceSize", workspaceSize},
                            {"executor", executor}});
            framework::makeExecutor(planProduct(variant, self, mat2, out, cubeMath), workspaceSize, executor);
        },
        api);
}

}  // namespace
}  // namespace belay::ops

using namespace belay::ops;

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, aclTensor* out,
                                        int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
    return firstPhase(__func__, kMatmul, self, mat2, out, cubeMathType, workspaceSize, executor);
}

aclnnStatus aclnnMmGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType,
                                    uint64_t* workspaceSize, aclOpExecutor** executor) {
    return firstPhase(__func__, kMm, self, mat2, out, cubeMathType, workspaceSize, executor);
}

aclnnStatus aclnnBatchMatMulGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, aclTensor* out,
                                             int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
    return firstPhase(__func__, kBatchMatMul, self, mat2, out, cubeMathType, workspaceSize, executor);
}

aclnnStatus aclnnMatmulWeightNzGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, aclTensor* out,
                                                int8_t cubeMathType, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
    return firstPhase(__func__, kWeightNz, self, mat2, out, cubeMathType, workspaceSize, executor);
}

aclnnStatus aclnnMatmul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnMm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnBatchMatMul(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnMatmulWeightNz(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}
