// Contexts that a test builds by hand.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include "base/context_builder/op_tiling_context_builder.h"
#include "base/registry/op_impl_space_registry_v2.h"
#include "opdev/fp16_t.h"

namespace {

ge::graphStatus tileByHand(gert::TilingContext* context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const gert::RuntimeAttrs& attributes = *context->GetAttrs();
    for (const int64_t value :
         {static_cast<int64_t>(ubBytes), context->GetDynamicInputShape(1, 1)->GetShape().GetDim(0),
          context->GetInputTensor(1)->GetData<int64_t>()[1], *attributes.GetInt(0),
          static_cast<int64_t>(attributes.GetListListInt(1)->Get(1)->GetSize())})
        context->GetRawTilingData()->Append(value);
    context->GetWorkspaceSizes(1)[0] = 77;
    return context->SetBlockDim(platform.GetCoreNumAiv());
}

ge::graphStatus doubleRows(gert::InferShapeContext* context) {
    if (context->GetInputShape(0) == nullptr) return ge::GRAPH_FAILED;
    *context->GetOutputShape(0) = {2 * context->GetInputShape(0)->GetDim(0)};
    return ge::GRAPH_SUCCESS;
}

IMPL_OP(ByHand).Tiling(tileByHand).InferShape(doubleRows);

const auto* functionsOf(const char* type) {
    return gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry()->GetOpImpl(type);
}

gert::Tensor vectorOf(int64_t length, int64_t* values = nullptr) {
    return {{{length}, {length}}, {ge::FORMAT_ND, ge::FORMAT_ND, {}}, gert::kOnHost, ge::DT_INT64, values};
}

TEST(TensorPlacement, IsTheHostOnlyWhereTheValuesCanBeRead) {
    using Placement = gert::TensorPlacementUtils;
    const int64_t values[] = {3, 9};
    const gert::CompileTimeTensorDesc description(ge::DT_INT64, {});
    EXPECT_TRUE(Placement::IsOnHost(gert::Tensor({{2}, {2}}, description, values).GetPlacement()));
    EXPECT_TRUE(Placement::IsOnDevice(gert::Tensor({{2}, {2}}, description, nullptr).GetPlacement()));
    EXPECT_TRUE(Placement::IsOnHost(gert::kFollowing) && !Placement::IsOnHostNotFollowing(gert::kFollowing));
    EXPECT_TRUE(Placement::IsOnDevice(gert::kOnDeviceP2p) && !Placement::IsOnDeviceHbm(gert::kOnDeviceP2p));
    EXPECT_FALSE(Placement::IsOnHost(gert::kTensorPlacementEnd) || Placement::IsOnDevice(gert::kTensorPlacementEnd));
}

TEST(ContextBuilders, GiveATilingFunctionTheStatedPlatform) {
    fe::PlatFormInfos platform;
    platform.SetPlatformRes("SoCInfo", {{"ai_core_cnt", "13"}});
    platform.SetPlatformRes("AICoreSpec", {{"ub_size", "100000"}});
    platform.SetPlatformRes("version", {{"Short_SoC_version", "Ascend910B"}});
    int64_t values[] = {3, 9};
    gert::Tensor first = vectorOf(5), constant = vectorOf(2, values), last = vectorOf(31);
    const auto sizes = gert::ContinuousVector::Create<size_t>(4);
    const auto holder = gert::OpTilingContextBuilder()
                            .OpType("ByHand")
                            .IOInstanceNum({1, 2}, {1})
                            .InputTensors({&first, &constant, &last})
                            .AppendAttr(int64_t{-4})
                            .AppendAttr(std::vector<std::vector<int64_t>>{{1}, {2, 3, 4}})
                            .CompileInfo(values)
                            .PlatformInfo(&platform)
                            .TilingDataSize(64)
                            .Workspace(reinterpret_cast<gert::ContinuousVector*>(sizes.get()))
                            .Build();
    gert::TilingContext& context = *holder.GetContext();
    ASSERT_EQ(functionsOf("ByHand")->tiling(&context), ge::GRAPH_SUCCESS);

    const auto* saved = static_cast<const int64_t*>(context.GetRawTilingData()->GetData());
    // That SoC keeps 256 bytes of UB for messages.
    EXPECT_EQ(std::vector(saved, saved + 5), (std::vector<int64_t>{99744, 31, 9, -4, 3}));
    EXPECT_EQ(context.GetBlockDim(), 13U);
    EXPECT_EQ(context.GetWorkspaceSizes(1)[0], 77U);
    EXPECT_EQ(context.GetWorkspaceSizes(5), nullptr);
    EXPECT_EQ(functionsOf("Unheard"), nullptr);
}

TEST(ContextBuilders, LetATestTakeAnInputAway) {
    gert::Tensor input = vectorOf(21);
    const auto holder = gert::OpInferShapeContextBuilder().OpType("ByHand").IONum(1, 1).InputTensors({&input}).Build();
    ASSERT_EQ(functionsOf("ByHand")->infer_shape(holder.GetContext()), ge::GRAPH_SUCCESS);
    EXPECT_EQ(*holder.GetContext()->GetOutputShape(0), gert::Shape({42}));
    reinterpret_cast<KernelRunContext*>(holder.GetContext())->values[0]->data.pointer = nullptr;
    EXPECT_EQ(functionsOf("ByHand")->infer_shape(holder.GetContext()), ge::GRAPH_FAILED);
}

// From 2048 on, halves are even.
TEST(SystemLog, CanBeFlushedWithoutItsHeader) { EXPECT_NE(dlsym(RTLD_DEFAULT, "DlogFlush"), nullptr); }

TEST(HostFloats, RoundEachResult) {
    const op::fp16_t large = 2048.0F, one = 1.0F;
    EXPECT_EQ(((large + one) - large).toFloat(), 0.0F);
    EXPECT_EQ(large + 1.0F, 2049.0F);
}

}  // namespace
