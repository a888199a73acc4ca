// The operator's definition, and the tiling function that divides its work among the cores.
#include <algorithm>
#include <cstdio>

#include "../op_kernel/op_name_tiling_data.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

// A core that has less than this to move spends its time on starting.
constexpr uint64_t kFewestBytesPerCore = 4096;
// Copies are fastest from addresses that are multiples of this.
constexpr uint64_t kAlignment = 512;

static uint64_t DivideRoundingUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

static ge::graphStatus TileOpName(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (context->GetInputShape(1)->GetStorageShape() != shape ||
        context->GetOutputShape(0)->GetStorageShape() != shape) {
        std::fputs("OpName: x, y and z must have the same shape\n", stderr);
        return ge::GRAPH_FAILED;
    }
    const ge::DataType type = context->GetInputDesc(0)->GetDataType();
    const uint64_t elementBytes = ge::GetSizeByDataType(type);
    const uint64_t bytes = shape.GetShapeSize() * elementBytes;

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t share = std::max(DivideRoundingUp(bytes, platform.GetCoreNumAiv()), kFewestBytesPerCore);
    const uint64_t blockBytes = DivideRoundingUp(share, kAlignment) * kAlignment;
    const uint64_t tileBytes = ubBytes / (kQueues * kBuffersPerQueue) / kAlignment * kAlignment;

    auto* tiling = context->GetTilingData<OpNameTilingData>();
    tiling->length = shape.GetShapeSize();
    tiling->blockLength = blockBytes / elementBytes;
    tiling->tileLength = tileBytes / elementBytes;
    tiling->alpha = *context->GetAttrs()->GetFloat(0);

    context->SetBlockDim(std::max<uint64_t>(DivideRoundingUp(bytes, blockBytes), 1));
    context->SetTilingKey(type == ge::DT_FLOAT ? kFloatKey : kHalfKey);
    // For scratch memory, ask for platform.GetLibApiWorkSpaceSize() plus the bytes that the kernel needs.
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class OpName : public OpDef {
public:
    explicit OpName(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
        Input("x").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND}).AutoContiguous();
        Input("y").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND}).AutoContiguous();
        Output("z").ParamType(REQUIRED).Follow("x");
        Attr("alpha").AttrType(OPTIONAL).Float(1.0F);
        AICore().SetTiling(optiling::TileOpName);
        AICore().AddConfig("ascend910b");
        AICore().AddConfig("ascend910_93");
        AICore().AddConfig("ascend950");
    }
};

OP_ADD(OpName);

}  // namespace ops
