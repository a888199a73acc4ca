#include "belay/ops/weight_layout.h"

#include "framework/values.h"
#include "ops/common/arguments.h"
#include "ops/weight_layout/host.h"
#include "ops/weight_layout/npu.h"
#include "ops/weight_layout/nz_shape.h"

namespace belay::ops {
namespace {

using runtime::Outcome;
using Types = std::span<const aclDataType>;

constexpr size_t kMaxRank = 6;
constexpr aclDataType kInPlaceTypes[] = {ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_UINT8, ACL_FLOAT8_E4M3FN, ACL_HIFLOAT8};
constexpr aclDataType kCastTypes2201[] = {ACL_INT8, ACL_UINT8, ACL_FLOAT16, ACL_BF16, ACL_FLOAT, ACL_INT32, ACL_UINT32};
constexpr aclDataType kCastTypes3510[] = {ACL_INT8,  ACL_UINT8,         ACL_FLOAT16,  ACL_BF16,        ACL_FLOAT,
                                          ACL_INT32, ACL_FLOAT8_E4M3FN, ACL_HIFLOAT8, ACL_FLOAT4_E2M1, ACL_FLOAT4_E1M2};

struct Rules {
    size_t maxWeightRank;  // int8 weights have up to kMaxRank axes everywhere
    Types castTypes;
    aclnnStatus emptySourceCode;
    bool formatNamesC0;  // an unusual C0 has a format of its own
    bool refusesSingleFloatRow;
};
constexpr chip::PerArch<Rules> kRules{{kMaxRank, kCastTypes2201, ACLNN_ERR_RUNTIME_ERROR, false, false},
                                      {2, kCastTypes3510, ACLNN_ERR_PARAM_INVALID, true, true}};

const Rules& rules() { return kRules[currentArchitecture().id]; }

// The C0 that a format names, or 0.
int64_t c0NamedBy(aclFormat format) {
    switch (format) {
        case ACL_FORMAT_FRACTAL_NZ_C0_2:
            return 2;
        case ACL_FORMAT_FRACTAL_NZ_C0_4:
            return 4;
        case ACL_FORMAT_FRACTAL_NZ_C0_8:
            return 8;
        case ACL_FORMAT_FRACTAL_NZ_C0_16:
            return 16;
        case ACL_FORMAT_FRACTAL_NZ_C0_32:
            return 32;
        default:
            return 0;
    }
}

bool isNz(aclFormat format) {
    return format == ACL_FORMAT_FRACTAL_NZ || (rules().formatNamesC0 && c0NamedBy(format) != 0);
}

uint64_t paddedElements(const Dims& shape, size_t maxRank, int64_t c0) {
    require(shape.size() >= 2 && shape.size() <= maxRank, "tensorShape is {}, but on {} must have 2 to {} axes", shape,
            currentArchitecture().name, maxRank);
    const auto count = framework::elementCount(shape) ? framework::elementCount(nzShapeOf(shape, c0)) : std::nullopt;
    require(count.has_value(), "tensorShape is {}, but no size may be negative and the result must fit in 63 bits",
            shape);
    return *count;
}

// `plan` is that of the host engine. Its operands are the tensor before and after.
void planOnEitherEngine(framework::Plan plan, uint64_t* workspaceSize, aclOpExecutor** executor) {
    if (runsOnNpu(plan.name, lackedByPackKernel(plan.operands[0].descriptor, plan.operands[1].descriptor))) {
        planPackOnNpu(plan.inPlace == InPlace::Freely, plan);
    }
    framework::makeExecutor(std::move(plan), workspaceSize, executor);
}

void planTransMatmulWeight(aclTensor* tensor, uint64_t* workspaceSize, aclOpExecutor** executor) {
    constexpr const char* kName = "aclnnTransMatmulWeight";
    requireNonNull({{"mmWeightRef", tensor}, {"workspaceSize", workspaceSize}, {"executor", executor}});
    const Argument weight("mmWeightRef", *tensor);
    weight.requireType(kInPlaceTypes);
    require(weight->storageFormat == ACL_FORMAT_ND, "mmWeightRef has storage format {}, but must be ND (2){}",
            static_cast<int>(weight->storageFormat), isNz(weight->storageFormat) ? "; it is NZ already" : "");
    weight.requireRank(2, weight->dataType == ACL_INT8 ? kMaxRank : rules().maxWeightRank);
    std::vector<framework::Operand> operands = {{Role::Input, weight.name, tensor},
                                                {Role::Output, weight.name, tensor}};
    if (weight->empty()) return framework::makeExecutor({kName, operands, {}}, workspaceSize, executor);

    Tensor packed = *tensor;
    packed.storageFormat = ACL_FORMAT_FRACTAL_NZ;
    packed.storageShape = nzShapeOf(packed.viewShape, fractalColumnsOf(packed.dataType));
    // Strides of [1,k] would now say that the packed matrix is the transposed one.
    packed.strides = framework::contiguousStrides(packed.viewShape);
    weight.requireInsideAllocation();
    Argument("mmWeightRef", packed).requireInsideAllocation();

    const uint64_t bytes =
        *framework::elementCount(packed.storageShape) * (framework::bitsOf(packed.dataType) / uint64_t{8});
    const auto job = [bytes](std::span<const Tensor> tensors, std::span<std::byte> workspace) {
        packNzInPlaceOnHost(tensors[0], tensors[1], workspace.data(), bytes);
    };
    operands.back().descriptor = packed;
    planOnEitherEngine({kName, operands, job, bytes, InPlace::Freely}, workspaceSize, executor);
    static_cast<Tensor&>(*tensor) = packed;
}

struct Storage {
    Dims shape;
    aclFormat format;
};

void requireSeveralRows(const Argument& source) {
    const aclDataType type = source->dataType;
    if (!rules().refusesSingleFloatRow || (type != ACL_FLOAT16 && type != ACL_BF16 && type != ACL_FLOAT)) return;
    require(source->viewShape[source->rank() - 2] != 1,
            "{} has shape {}, but on {} a {} weight must have more than 1 row", source.name, source->viewShape,
            currentArchitecture().name, framework::nameOf(type));
}

Storage nzStorageFor(const Argument& source, int additionalDtype) {
    const Types types = rules().castTypes;
    const int wanted = additionalDtype == -1 ? source->dataType : additionalDtype;
    const auto found = std::ranges::find_if(types, [&](aclDataType type) { return type == wanted; });
    require(found != types.end(), "additionalDtype is {}, but must be -1 or a type that srcTensor may have on {}",
            additionalDtype, currentArchitecture().name);
    const aclDataType other = *found;
    const int64_t c0 = fractalColumnsOf(other);
    if (!rules().formatNamesC0 || other == source->dataType) {
        source.requireRank(2, kMaxRank);
        requireSeveralRows(source);
        return {nzShapeOf(source->viewShape, c0), ACL_FORMAT_FRACTAL_NZ};
    }
    source.requireRank(2, 3);
    require(c0 == 16 || other == ACL_INT8 || other == ACL_FLOAT8_E4M3FN,
            "additionalDtype is {}, but must be the type of srcTensor, ACL_FLOAT16, ACL_BF16, ACL_INT8 or "
            "ACL_FLOAT8_E4M3FN",
            framework::nameOf(other));
    return {nzShapeOf(source->viewShape, c0), c0 == 16 ? ACL_FORMAT_FRACTAL_NZ_C0_16 : ACL_FORMAT_FRACTAL_NZ_C0_32};
}

Storage storageAfterCast(const aclTensor* srcTensor, int dstFormat, int additionalDtype) {
    const Argument source("srcTensor", *srcTensor);
    source.requireType(rules().castTypes);
    requireOr(rules().emptySourceCode, !source->empty(), "srcTensor has shape {}, but must not be empty",
              source->viewShape);
    if (dstFormat == ACL_FORMAT_ND && isNz(source->storageFormat)) return {source->viewShape, ACL_FORMAT_ND};
    requireOr(ACLNN_ERR_RUNTIME_ERROR, dstFormat == ACL_FORMAT_FRACTAL_NZ && !framework::isTiled(source->storageFormat),
              "srcTensor has format {} and dstFormat is {}, but only ND (2) to NZ (29) and back are supported",
              static_cast<int>(source->storageFormat), dstFormat);
    return nzStorageFor(source, additionalDtype);
}

void requireNzStorage(const Argument& nz, const Dims& view) {
    int64_t c0 = fractalColumnsOf(nz->dataType);
    if (c0NamedBy(nz->storageFormat) != 0) {
        c0 = c0NamedBy(nz->storageFormat);
    } else if (!rules().formatNamesC0 && !nz->storageShape.empty()) {
        const int64_t declared = nz->storageShape.back();
        if (declared == 8 || declared == 16 || declared == 32) c0 = declared;
    }
    const Dims expected = nzShapeOf(view, c0);
    require(nz->storageShape == expected, "{} has storage shape {}, but a view of {} must be stored as {}", nz.name,
            nz->storageShape, view, expected);
}

void planFormatCast(const aclTensor* srcTensor, aclTensor* dstTensor, uint64_t* workspaceSize,
                    aclOpExecutor** executor) {
    requireNonNull(
        {{"srcTensor", srcTensor}, {"dstTensor", dstTensor}, {"workspaceSize", workspaceSize}, {"executor", executor}});
    const Argument source("srcTensor", *srcTensor);
    const Argument target("dstTensor", *dstTensor);
    for (const Argument& argument : {source, target}) {
        argument.requireType(rules().castTypes);
        require(argument->contiguous(), "{} has strides {} for shape {}, but must be contiguous", argument.name,
                argument->strides, argument->viewShape);
    }
    require(framework::bitsOf(target->dataType) == framework::bitsOf(source->dataType),
            "dstTensor has type {}, but values are not converted, so it must be as wide as srcTensor's {}",
            framework::nameOf(target->dataType), framework::nameOf(source->dataType));
    const bool toNz = isNz(target->storageFormat) && !framework::isTiled(source->storageFormat);
    require(toNz || (isNz(source->storageFormat) && target->storageFormat == ACL_FORMAT_ND),
            "srcTensor has format {} and dstTensor {}, but only ND (2) to NZ (29) and back are supported",
            static_cast<int>(source->storageFormat), static_cast<int>(target->storageFormat));
    source.requireRank(2, kMaxRank);
    require(!source->empty(), "srcTensor has shape {}, but must not be empty", source->viewShape);
    requireNzStorage(toNz ? target : source, source->viewShape);

    Tensor result = *dstTensor;
    if (toNz) {
        if (target->storageFormat == ACL_FORMAT_FRACTAL_NZ) requireSeveralRows(source);
        result.viewShape = source->viewShape;
        result.strides = framework::contiguousStrides(result.viewShape);
        result.viewFormat = source->viewFormat;
    }
    require(result.viewShape == source->viewShape, "dstTensor has shape {}, but must have srcTensor's, {}",
            result.viewShape, source->viewShape);
    source.requireInsideAllocation();
    Argument("dstTensor", result).requireInsideAllocation();

    const auto job = [move = toNz ? packNzOnHost : unpackNzOnHost](
                         std::span<const Tensor> tensors, std::span<std::byte>) { move(tensors[0], tensors[1]); };
    const std::vector<framework::Operand> operands = {{Role::Input, source.name, srcTensor},
                                                      {Role::Output, target.name, dstTensor, result}};
    planOnEitherEngine({"aclnnNpuFormatCast", operands, job}, workspaceSize, executor);
    static_cast<Tensor&>(*dstTensor) = result;
}

}  // namespace
}  // namespace belay::ops

using namespace belay::ops;

aclnnStatus aclnnCalculateMatmulWeightSize(const aclIntArray* tensorShape, uint64_t* weightTensorSize) {
    return guardedAclnn([&] {
        requireNonNull({{"tensorShape", tensorShape}, {"weightTensorSize", weightTensorSize}});
        *weightTensorSize = paddedElements(tensorShape->values, rules().maxWeightRank, fractalColumnsOf(ACL_FLOAT16));
    });
}

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* tensorShape, aclDataType dataType,
                                             uint64_t* weightTensorSize) {
    return guardedAclnn([&] {
        requireNonNull({{"tensorShape", tensorShape}, {"weightTensorSize", weightTensorSize}});
        const aclDataType sizedAs = dataType == ACL_FLOAT16 || dataType == ACL_BF16 ? dataType : ACL_INT8;
        const uint64_t elements = paddedElements(tensorShape->values, kMaxRank, fractalColumnsOf(sizedAs));
        require(elements != 0, "tensorShape is {}, but no size may be 0", tensorShape->values);
        *weightTensorSize = elements;
    });
}

aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* mmWeightRef, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
    return guardedAclnn([&] { planTransMatmulWeight(mmWeightRef, workspaceSize, executor); });
}

aclnnStatus aclnnNpuFormatCastCalculateSizeAndFormat(const aclTensor* srcTensor, int dstFormat, int additionalDtype,
                                                     int64_t** dstShape, uint64_t* dstShapeSize, int* actualFormat) {
    return guardedAclnn([&] {
        requireNonNull({{"srcTensor", srcTensor}}, ACLNN_ERR_PARAM_INVALID);
        requireNonNull({{"dstShape", dstShape}, {"dstShapeSize", dstShapeSize}, {"actualFormat", actualFormat}});
        const Storage storage = storageAfterCast(srcTensor, dstFormat, additionalDtype);
        *dstShape = new int64_t[storage.shape.size()];
        std::ranges::copy(storage.shape, *dstShape);
        *dstShapeSize = storage.shape.size();
        *actualFormat = storage.format;
    });
}

aclnnStatus aclnnNpuFormatCastGetWorkspaceSize(const aclTensor* srcTensor, aclTensor* dstTensor,
                                               uint64_t* workspaceSize, aclOpExecutor** executor) {
    return guardedAclnn([&] { planFormatCast(srcTensor, dstTensor, workspaceSize, executor); });
}

aclnnStatus aclnnTransMatmulWeight(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnNpuFormatCast(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return belay::framework::runExecutor(__func__, workspace, workspaceSize, executor, stream);
}
