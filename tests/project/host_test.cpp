// Tiling and inference functions, run without a kernel.
#include <gtest/gtest.h>

#include "ascendc/host_api/tiling/template_argument.h"
#include "belay/project/operator.h"
#include "op_host/tiling_base_util.h"
#include "register/op_def_registry.h"
#include "support/workspace.h"

namespace {

using belay::Operator;
using belay::test::mentions;
using Dims = std::vector<int64_t>;

BEGIN_TILING_DATA_DEF(Mixed)
TILING_DATA_FIELD_DEF(uint32_t, rows);
TILING_DATA_FIELD_DEF(uint64_t, cores);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, axes);
END_TILING_DATA_DEF;

struct CompileInfo {
    uint32_t cores = 0;
};

// Each test puts here what the operator Probe does with its context.
std::function<ge::graphStatus(gert::TilingContext&)> probe;

IMPL_OP_OPTILING(Probe)
    .Tiling([](gert::TilingContext* context) { return probe(*context); }, 64)
    .TilingParse<CompileInfo>([](gert::TilingParseContext* context) {
        context->GetCompiledInfo<CompileInfo>()->cores = Ops::Base::GetAivCoreNum(context);
        return ge::GRAPH_SUCCESS;
    })
    .TilingInputsDataDependency({2});
IMPL_OP_INFERSHAPE(Probe).InferShape(Ops::Base::InferShape4Broadcast);

class Probe : public ops::OpDef {
public:
    explicit Probe(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Input("bias").ParamType(ops::OPTIONAL).DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Input("sizes").ParamType(ops::DYNAMIC).DataTypeList({ge::DT_INT32});
        Output("y").Follow("x", ops::FollowType::DTYPE);
        Attr("flip").AttrType(ops::OPTIONAL).Bool(true);
        Attr("scale").AttrType(ops::OPTIONAL).Float(0.5F);
        Attr("mode").AttrType(ops::OPTIONAL).String("wrap");
        Attr("axes").ListInt();
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Probe);

class Elsewhere : public ops::OpDef {
public:
    explicit Elsewhere(const char* name) : OpDef(name) { AICore().AddConfig("ascend950"); }
};
OP_ADD(Elsewhere);

ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_BOOL_DECL(flag, 0, 1),
                      ASCENDC_TPL_UINT_DECL(tile, 4, ASCENDC_TPL_UI_MIX, 2, 3, 5, 10, 11, 64, 32),
                      ASCENDC_TPL_DATATYPE_DECL(type, C_DT_FLOAT, C_DT_BF16, ASCENDC_TPL_INPUT(0)));

const int32_t kSizes[] = {17, 19};

Operator validCall() {
    Operator call("Probe");
    call.input({{5, 7}, ge::DT_FLOAT, kSizes}).absentInput();
    call.inputList({{{1}, ge::DT_INT32, &kSizes[0]}, {{}, ge::DT_INT32, &kSizes[1]}}).output({{5, 7}});
    return call.attribute("axes", Dims{3, 1, 2});
}

std::string refusalOf(const Operator& call) {
    try {
        call.tile();
    } catch (const belay::OperatorError& error) {
        return error.what();
    }
    return "no refusal";
}

TEST(Tiling, GivesTheKeyTheBlocksTheWorkspaceAndNaturallyAlignedFields) {
    probe = [](gert::TilingContext& context) {
        const int64_t* axes = context.GetAttrs()->GetListInt(3)->GetData();
        const std::vector<uint16_t> narrow(axes, axes + 3);
        // Whatever was in its place must not show between the fields.
        alignas(Mixed) uint8_t place[sizeof(Mixed)];
        std::memset(place, 0xAB, sizeof place);
        Mixed& record = *new (place) Mixed;
        record.set_rows(context.GetInputShape(0)->GetStorageShape()[0]);
        record.set_cores(context.GetCompileInfo<CompileInfo>()->cores);
        record.set_axes(narrow.data());
        record.SaveToBuffer(context.GetRawTilingData()->GetData(), context.GetRawTilingData()->GetCapacity());
        context.GetRawTilingData()->SetDataSize(record.GetDataSize());
        context.GetWorkspaceSizes(1)[0] = 4100;
        context.SetTilingKey(1ULL << 40);
        return context.SetBlockDim(11);
    };
    const belay::Tiling tiling = validCall().tile();
    EXPECT_EQ(tiling.key, 1ULL << 40);
    EXPECT_EQ(tiling.blocks, 11U);
    EXPECT_EQ(tiling.workspaceSizes, std::vector<size_t>{4100});
    // Ascend910B1 has 48 vector cores.
    EXPECT_EQ(tiling.as<uint16_t>(), (std::vector<uint16_t>{5, 0, 0, 0, 48, 0, 0, 0, 3, 1, 2, 0}));
}

TEST(Tiling, SeesTensorsByPositionAndByParameterAndOnlyTheDeclaredValues) {
    probe = [](gert::TilingContext& context) {
        EXPECT_EQ(context.GetComputeNodeInputNum(), 3U);
        EXPECT_EQ(context.GetOptionalInputShape(1), nullptr);
        EXPECT_EQ(context.GetInputDesc(1)->GetDataType(), ge::DT_INT32);
        EXPECT_EQ(context.GetIrInputInstanceInfo(2)->GetInstanceNum(), 2U);
        EXPECT_EQ(*context.GetDynamicInputTensor(2, 1)->GetData<int32_t>(), 19);
        EXPECT_TRUE(context.GetDynamicInputShape(2, 1)->GetStorageShape().IsScalar());
        EXPECT_EQ(context.GetDynamicInputTensor(2, 2), nullptr);
        EXPECT_EQ(context.GetInputTensor(0)->GetAddr(), nullptr);
        gert::Shape sizes;
        EXPECT_TRUE(Ops::Base::GetConstIntToShape(&context, 1, sizes));
        EXPECT_EQ(sizes, gert::Shape{17});
        OP_LOGD("a message that is all subject");

        const gert::RuntimeAttrs& attributes = *context.GetAttrs();
        EXPECT_TRUE(*attributes.GetBool(0));
        EXPECT_EQ(*attributes.GetFloat(1), 3.0F);
        EXPECT_STREQ(attributes.GetStr(2), "clamp");
        EXPECT_EQ(attributes.GetInt(4), nullptr);
        EXPECT_EQ(context.GetTilingData<char[65]>(), nullptr);
        return context.SetTilingKey(9);
    };
    EXPECT_EQ(validCall().attribute("mode", "clamp").attribute("scale", 3).tile().key, 9U);
}

TEST(Tiling, RefusesWhatTheDefinitionDoesNotAllow) {
    probe = [](gert::TilingContext&) { return ge::GRAPH_PARAM_INVALID; };
    const auto with = [](belay::TensorArgument x, ge::DataType bias) {
        return Operator("Probe").input(std::move(x)).input({{1}, bias}).inputList({}).output({{1}});
    };
    const std::pair<Operator, const char*> cases[] = {
        {validCall(), "Probe: the tiling function failed with status 0x3000001"},
        {Operator("Prob"), "no such operator is registered; the program has [ByHand, Elsewhere, Probe]"},
        {Operator("Elsewhere"), "no AddConfig for Ascend910B1, only for ascend950"},
        {Operator("Probe"), "the definition has 3 inputs, but the call has 0"},
        {Operator("Probe").absentInput().absentInput().inputList({}), "input x is REQUIRED, but absent"},
        {Operator("Probe").input({}).input({}).input({}), "input sizes is DYNAMIC, so give it with inputList()"},
        {with({{2, -3}}, ge::DT_FLOAT16), "input x has the shape [2, -3]"},
        {with({{1LL << 40, 1LL << 40}}, ge::DT_FLOAT16), "fewer than 2^63 elements"},
        {with({{1}}, ge::DT_FLOAT), "no combination of types and formats with x DT_FLOAT ND, bias DT_FLOAT ND"},
        {with({{1}, ge::DT_FLOAT16}, ge::DT_FLOAT), "no combination"},
        {with({{1}}, ge::DT_FLOAT16), "the attribute axes is REQUIRED"},
        {validCall().attribute("flip", 1), "the attribute flip is declared as Bool, but given as Int"},
        {validCall().attribute("flop", true), "no attribute flop; the definition has [flip, scale, mode, axes]"},
    };
    for (const auto& [call, message] : cases) EXPECT_TRUE(mentions(refusalOf(call), message));
}

TEST(Inference, BroadcastsShapesAndFollowsTypes) {
    const auto infer = [](const Dims& bias) {
        Operator call("Probe");
        call.input({{4, 1, 3}, ge::DT_FLOAT16}).input({bias}).inputList({}).attribute("axes", Dims{});
        return call.inferOutputs().at(0);
    };
    EXPECT_EQ(infer({5, 1}).shape, (Dims{4, 5, 3}));
    EXPECT_EQ(infer({}).type, ge::DT_FLOAT16);
    EXPECT_THROW(infer({2}), belay::OperatorError);
}

TEST(TemplateKeys, HoldPositionsOfNumbersAndValuesOfTypes) {
    // The tile's values are 3, 4, 5, 10, 11, 64, 32.
    EXPECT_EQ(GET_TPL_TILING_KEY(true, 10, C_DT_BF16), 1U + (3 << 1) + (27 << 5));
    EXPECT_EQ(GET_TPL_TILING_KEY(false, 32, C_DT_FLOAT), 6U << 1);
    EXPECT_EQ(GET_TPL_TILING_KEY(false, 6, C_DT_FLOAT), INVALID_TILING_KEY);
    EXPECT_EQ(GET_TPL_TILING_KEY(2, 3, C_DT_FLOAT), INVALID_TILING_KEY);
}

TEST(GraphTypes, SizesAndRounding) {
    EXPECT_EQ(ge::GetSizeByDataType(ge::DT_COMPLEX64), 8);
    EXPECT_EQ(ge::GetSizeByDataType(ge::DT_INT4), 1004);
    EXPECT_EQ(ge::GetSizeInBytes(11, ge::DT_INT4), 6);
    EXPECT_EQ(ge::GetSizeInBytes(INT64_MAX, ge::DT_FLOAT16), -1);
    EXPECT_EQ(ge::Shape({3, 5}).GetShapeSize(), 15);
    EXPECT_EQ(ge::Shape({3, -1}).GetShapeSize(), -1);
    EXPECT_EQ(Ops::Base::CeilDiv(7, 2), 4);
    EXPECT_EQ(Ops::Base::CeilDiv(-7, 2), -3);
    EXPECT_EQ(Ops::Base::CeilAlign(33, 32), 64);
    EXPECT_EQ(Ops::Base::CeilAlign(INT32_MAX, 32), INT32_MAX);
}

}  // namespace
