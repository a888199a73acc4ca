// Hand-written aclnn layers, and the library around an operator's folder.
#include <gtest/gtest.h>

#include "belay/opdev/objects.h"
#include "belay/opdev/platform.h"
#include "support/workspace.h"

namespace belay::test {
namespace {

TEST(Layers, FindWhatTheyCallAndRunItsSteps) {
    const Workspace folder;
    folder.copyFrom("tests/package/fixtures");
    EXPECT_EQ(folder.outputOf("belay build library/vector/arrange --out package && rm -r library"),
              "Built aclnnArrange into package\n");
    const std::string output =
        folder.outputOf("belay run call_arrange.cpp -Ipackage/op_api/include package/op_api/lib/libcust_opapi.so");
    for (const char* line : {
             "scale: 102.5 107.5 112.5 105 110 115\n  again: 95 105 115 100 110 120\n",
             "nz: 1 3 5 2 4 6\n",
             "transpose: 1 2 3 4 5 6\n",
             "slice: 4 6\n  again: 4 8\n",
             "pad: 0 1 3 5 0 2 4 6\n",
             "repeat: 1 1 3 3 5 5 2 2 4 4 6 6\n",
             "fill: 2.5 2.5\n",
             "bad shape: 561103 aclnnArrange, in Reshape: the shape [2, 3] cannot become [4, 1]",
             "ai cpu: 561003 aclnnArrange: with these arguments Scale runs on the AI CPU",
             "unpublished: 561003 aclnnArrange: the call needs l0op::Unpublished(aclTensor const*)",
         }) {
        EXPECT_TRUE(mentions(output, line));
    }
}

TEST(Layers, AnOperatorWithATilingForEachChipGetsTheChosenOne) {
    const Workspace folder;
    folder.copyFrom("tests/package/fixtures");
    const std::string host = "library/vector/scale/op_host";
    folder.outputOf(
        R"(sed -i 's/AICore().AddConfig("ascend910b")/&.AddConfig("ascend950")/; s/^static ge/ge/; s/.Tiling(tile)//' )" +
        host + "/scale.cpp");
    folder.write(host + "/arch22/tiling.cpp", R"(#include "register/op_def_registry.h"
        namespace ops { ge::graphStatus tile(gert::TilingContext*); IMPL_OP_OPTILING(Scale).Tiling(tile); })");
    folder.write(host + "/arch35/tiling.cpp", "#error of the other chip: IMPL_OP_OPTILING(Scale).Tiling(other)\n");
    folder.write(host + "/for_graphs.cpp", "#error IMPL_OP(Scale).OpExecuteFunc(run)\n");
    folder.write(host + "/scale_proto.cpp", "#error which no CMake file names\n");
    folder.write("library/vector/scale/op_kernel/arch35/scale.cpp", "#error of the other chip\n");
    // The record may be registered at file scope.
    folder.outputOf(
        "sed -i '/REGISTER_TILING/d; s/^extern/REGISTER_TILING_DEFAULT(Plan);\\n&/' "
        "library/vector/scale/op_kernel/scale.cpp");
    folder.outputOf("belay build library/vector/arrange --out package");
    EXPECT_TRUE(mentions(
        folder.outputOf("belay run call_arrange.cpp -Ipackage/op_api/include package/op_api/lib/libcust_opapi.so"),
        "scale: 102.5 107.5 112.5 105 110 115\n"));
    EXPECT_FALSE(mentions(folder.outputOf("find package"), "ascend950"));
    EXPECT_TRUE(
        mentions(folder.errorOf("belay build library/vector/scale --arch dav-3510 --out other"), "of the other chip"));
    folder.write(host + "/CMakeLists.txt", "target_sources(inference PRIVATE scale_proto.cpp)\n");
    EXPECT_TRUE(mentions(folder.errorOf("belay build library/vector/scale --out other"), "which no CMake file names"));
}

TEST(Layers, InferAShapeByAnOperatorThatHasNoKernel) {
    const Workspace folder;
    folder.copyFrom("tests/package/fixtures");
    folder.write("library/vector/outline/op_host/outline_infershape.cpp", R"(#include "register/op_def_registry.h"
        IMPL_OP_INFERSHAPE(Outline).InferShape([](gert::InferShapeContext* context) {
            *context->GetOutputShape(0) = *context->GetInputShape(0);
            return *context->GetAttrs()->GetInt(1) == 7 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
        });)");
    folder.write("library/vector/outline/op_host/outline_tiling.cpp", "#error not needed\n");
    folder.outputOf(R"(sed -i 's/^OP_TYPE_REGISTER(Scale);/& OP_TYPE_REGISTER(Outline);/
                               s/INFER_SHAPE(Scale\(.*\)OP_ATTR(bias)/INFER_SHAPE(Outline\1OP_ATTR(bias, 7)/' \
                       library/vector/scale/op_api/scale.cpp)");
    // A public header need not be named after a source.
    folder.write("library/vector/arrange/op_api/aclnn_other_name.h", "#include \"aclnn/opdev/platform.h\"\n");
    const auto expectRight = [&] {
        folder.outputOf("belay build library/vector/arrange --out package");
        EXPECT_TRUE(mentions(folder.outputOf("belay run call_arrange.cpp -include aclnnop/aclnn_other_name.h "
                                             "-Ipackage/op_api/include package/op_api/lib/libcust_opapi.so"),
                             "scale: 102.5 107.5 112.5 105 110 115\n"));
    };
    expectRight();
    folder.outputOf(R"(echo 'struct Outline : ops::OpDef {
        explicit Outline(const char* name) : OpDef(name) {
            for (const char* input : {"x", "factor"}) Input(input).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
            Output("y").Follow("x");
            AICore().AddConfig("ascend950");
        }
    }; namespace ops { OP_ADD(Outline); }' >> library/vector/outline/op_host/outline_infershape.cpp)");
    expectRight();
}

TEST(Layers, StridesOutliveTheCall) {
    const int64_t shape[] = {2, 3};
    const int64_t strides[] = {7, 2};
    aclTensor* tensor = aclCreateTensor(shape, 2, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 2, nullptr);
    const op::Strides& kept = tensor->GetViewStrides();
    EXPECT_EQ(kept, (op::Strides{7, 2}));
    aclDestroyTensor(tensor);
}

TEST(Layers, AVectorOfBoolsHasData) {
    op::FVector<bool> flags = {true, false};
    flags.emplace_back(true);
    EXPECT_EQ(std::vector<bool>(flags.data(), flags.data() + flags.size()), std::vector({true, false, true}));
}

// The values are those of torch.promote_types.
TEST(Layers, PromoteTypesAsPyTorchDoes) {
    using namespace ge;
    constexpr DataType kTriples[][3] = {
        {DT_BOOL, DT_UINT8, DT_UINT8},          {DT_UINT8, DT_INT8, DT_INT16},
        {DT_UINT8, DT_INT16, DT_INT16},         {DT_INT64, DT_FLOAT16, DT_FLOAT16},
        {DT_INT32, DT_BF16, DT_BF16},           {DT_FLOAT16, DT_BF16, DT_FLOAT},
        {DT_BF16, DT_COMPLEX32, DT_COMPLEX64},  {DT_DOUBLE, DT_COMPLEX64, DT_COMPLEX128},
        {DT_INT64, DT_COMPLEX32, DT_COMPLEX32}, {DT_UINT32, DT_INT32, DT_UNDEFINED}};
    for (const auto& [first, second, promoted] : kTriples) {
        EXPECT_EQ(op::PromoteType(first, second), promoted) << first << " and " << second;
        EXPECT_EQ(op::PromoteType(second, first), promoted) << second << " and " << first;
    }
}

TEST(Layers, SeeTheSocAsItsDescriptionHasIt) {
    const op::PlatformInfo& platform = op::GetCurrentPlatformInfo();
    EXPECT_EQ(platform.GetSocVersion(), op::SocVersion::ASCEND910B);
    EXPECT_TRUE(platform.CheckSupport(op::SocSpec::INST_MMAD, op::SocSpecAbility::INST_MMAD_F322F32));
    std::string value;
    EXPECT_TRUE(platform.GetPlatformInfos()->GetPlatformRes("SoCInfo", "ai_core_cnt", value));
    EXPECT_EQ(value, "24");
    EXPECT_FALSE(platform.GetPlatformInfos()->GetPlatformRes("SoCInfo", "colour", value));
}

TEST(HostHelpers, ReduceShapesAsNumPyDoes) {
    gert::Shape result;
    EXPECT_EQ(Ops::Base::reduceShape({2, 3, 5}, {0, -1}, false, result), ge::GRAPH_SUCCESS);
    EXPECT_TRUE(result == gert::Shape{3});
    EXPECT_EQ(Ops::Base::reduceShape({2, 3, 5}, {1}, true, result), ge::GRAPH_SUCCESS);
    EXPECT_TRUE(result == (gert::Shape{2, 1, 5}));
    EXPECT_EQ(Ops::Base::reduceShape({2, 3, 5}, {3}, true, result), ge::GRAPH_FAILED);
}

}  // namespace
}  // namespace belay::test
