// What `belay build` and `belay test` take from the library around an operator.
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

constexpr const char* kScale = "library/vector/scale/";
constexpr const char* kRightScale = "scale: 102.5 107.5 112.5 105 110 115\n";

class Library : public testing::Test {
protected:
    void SetUp() override { folder.copyFrom("tests/package/fixtures"); }

    void write(const std::string& file, const std::string& text) const { folder.write(kScale + file, text); }
    void edit(const std::string& file, const std::string& script) const {
        folder.outputOf("sed -i '" + script + "' " + kScale + file);
    }
    void build() const { folder.outputOf("belay build library/vector/arrange --out package"); }
    std::string call() const {
        return folder.outputOf(
            "belay run call_arrange.cpp -Ipackage/op_api/include package/op_api/lib/libcust_opapi.so 2>&1 || true");
    }

    Workspace folder;
};

TEST_F(Library, SaysHowAKernelIsCompiled) {
    write(
        "op_kernel/CMakeLists.txt",
        "\xEF\xBB\xBFset(chips ascend910b ascend910_93)\r\n"
        "# add_kernel_sources(OPTIONS -DWRONG)\r\n"
        "add_kernel_sources(COMPUTE_UNITS ascend950 OPTIONS -DWRONG)\r\n"
        "ADD_KERNEL_SOURCES (KERNEL_SRC chosen.cpp COMPUTE_UNITS ${chips} AUTO_SYNC False OPTIONS -Werror \"-DFIRST=1 "
        "-DSECOND=2\")\r\n");
    write("op_host/CMakeLists.txt", R"(
        add_ops_compile_options(OP_NAME Other OPTIONS -DWRONG)
        if ("${ASCEND_COMPUTE_UNIT}" STREQUAL "ascend950")
            add_ops_compile_options(OP_NAME Scale OPTIONS -DWRONG)
        else()
            add_ops_compile_options(OP_NAME Scale OPTIONS -DTHIRD=3)
        endif())");
    folder.write("library/scripts/kernel/binary_config/ascendc_config.json", R"([
        {"name": "Scale", "compute_units": ["ascend910b"], "compile_options": {"ascend950": ["-DWRONG"],
            "ascend910b": ["-mllvm -cce-aicore-dcci-before-kernel-end=false"]}}])");
    write("op_kernel/chosen.cpp", R"(#if defined(WRONG) || FIRST + SECOND + THIRD != 6
        #error the options are wrong
        #endif
        #include "kernel_operator.h"
        extern "C" __global__ __aicore__ void scale(GM_ADDR, GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
            KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY)
            AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 64);
            AscendC::Duplicate(tile, 1.0F, 64);
            *reinterpret_cast<__gm__ float*>(y) = tile.GetValue(0);
        })");
    build();
    const std::string output = call();
    EXPECT_TRUE(mentions(output, "error: race in kernel scale"));
    EXPECT_TRUE(mentions(output, "built with --cce-no-dcache-flush discards"));

    folder.write("library/scripts/kernel/binary_config/ascendc_config.json", "[{");
    EXPECT_TRUE(
        mentions(folder.errorOf("belay build library/vector/scale --out other"), "ascendc_config.json is not JSON"));
}

TEST_F(Library, ListsKernelsThatTheDefinitionLacks) {
    edit("op_host/scale.cpp", R"(s/Output("y").DataType({ge::DT_FLOAT})/Output("y").DataType({ge::DT_INT8})/)");
    edit("op_kernel/scale.cpp",
         "s/^    GET_TILING_DATA(plan/    static_assert(!std::is_same_v<DTYPE_Y, float> || std::is_same_v<DTYPE_X, "
         "int32_t>);\\n&/");
    write("op_host/config/ascend910b/scale_binary.json", R"({"op_type": "Scale", "op_list": [
        {"inputs": [{"dtype": "float32"}, null], "outputs": [{"dtype": "float32"}]},
        {"inputs": [{"dtype": "int32", "dtype_match_mode": "DtypeByte"}, {"dtype": "float32", "format": "NCHW"}],
         "outputs": [{"dtype": "float32"}]}]})");
    build();
    EXPECT_TRUE(mentions(call(), kRightScale));
}

TEST_F(Library, HasSlipsInItsTemplateTables) {
    edit(
        "op_kernel/scale.cpp",
        R"(s/^extern "C"/#include "keys.h"\ntemplate <int first, bool second>/; s/+ plan.bias;/+ plan.bias + first - 7 + second;/)");
    write("op_kernel/keys.h", R"(#include "ascendc/host_api/tiling/template_argument.h"
        ASCENDC_TPL_ARGS_DECL(Scale, ASCENDC_TPL_UINT_DECL(first, 4, ASCENDC_TPL_UI_LIST, 7, 9) ASCENDC_TPL_BOOL_DECL(second, 0, 1));
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(first, ASCENDC_TPL_UI_LIST, 9, 7, NEVER_DEFINED)),
                        ASCENDC_TPL_BOOL_SEL(second, 1, 0));
        static_assert(std::is_same_v<TypeFromId<C_DT_INT16>::type, int16_t>);)");
    build();
    EXPECT_TRUE(mentions(call(), kRightScale));
}

TEST_F(Library, LendsCommonSourcesAndMacrosAndLacksClosedOnes) {
    folder.write("library/common/CMakeLists.txt", R"(target_compile_definitions(headers PRIVATE WRONG
        INTERFACE NAME="four" KIND=$<IF:$<BOOL:${OPEN}>,"own","">))");
    folder.write("library/common/src/op_host/counting.cpp",
                 R"(#ifndef WRONG
        namespace optiling { int blocksOf(int x) { return x + 4 - sizeof(NAME KIND); } }
        #endif)");
    folder.write("library/common/src/op_host/for_plugins.cpp", "#error blocksOf( GenTiling(");
    edit("op_host/scale.cpp",
         "s/^namespace ops {/namespace optiling { int blocksOf(int); int GenTiling(); bool "
         "TilingPrepareForOpCache(gert::TilingContext*); }\\n&/; "
         "s/SetBlockDim(1)/SetBlockDim(getenv(\"CLOSED\") ? optiling::GenTiling() : optiling::blocksOf(4 + "
         "optiling::TilingPrepareForOpCache(context)))/");
    build();
    EXPECT_TRUE(mentions(call(), kRightScale));
    EXPECT_TRUE(mentions(
        folder.outputOf(
            "CLOSED=1 belay run call_arrange.cpp -Ipackage/op_api/include package/op_api/lib/libcust_opapi.so"),
        "the call needs optiling::GenTiling()"));
}

TEST_F(Library, RunsItsUnitTests) {
    folder.write("library/tests/ut/common/sizes.h", "long tiledElements(const char* type);");
    folder.write("library/tests/ut/common/unused.cpp", "#error no test includes its header");
    folder.write("library/tests/ut/common/sizes.cpp", R"(#include "base/registry/op_impl_space_registry_v2.h"
        #include "op_tiling_context_builder.h"
        long tiledElements(const char* type) {
            fe::PlatFormInfos platform;
            gert::ContinuousVector workspaces;
            gert::OpTilingContextBuilder builder;
            builder.MutableOpInfo().OpType(type).IONum(2, 1).Attr("bias", int64_t{5});
            builder.MutableOpInfo().SetInputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, {{3, 7}, {3, 7}});
            auto holder = builder.CompileInfo(type).PlatformInfo(&platform).TilingDataSize(64).Workspace(&workspaces).Build();
            gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry()->GetOpImpl(type)->tiling(holder.GetContext());
            holder.GetContext()->GetWorkspaceSizes(2)[1] = 9;
            return *static_cast<const long*>(holder.GetContext()->GetRawTilingData()->GetData());
        })");
    write("tests/ut/op_host/test_tiling.cpp", R"(#include <gtest/gtest.h>
        #include "sizes.h"
        TEST(Host, Counts) { EXPECT_EQ(tiledElements("Scale"), 21); })");
    edit("op_kernel/scale.cpp", "/REGISTER_TILING/d; s/^extern/REGISTER_TILING_DEFAULT(Plan);\\n&/");
    write("tests/ut/op_host/arch35/test_other.cpp", "#error of the other chip");
    write("tests/ut/op_kernel/CMakeLists.txt", R"(AddOpTestCase(scale "ascend910B1" "-DADDEND=5 -DCOUNT=1"))");
    write("tests/ut/op_kernel/test_kernel.cpp", R"(#include <gtest/gtest.h>
        #include "tikicpulib.h"
        extern "C" __global__ __aicore__ void scale(GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR, GM_ADDR);
        TEST(Kernel, Scales) {
            auto* x = static_cast<float*>(AscendC::GmAlloc(4));
            auto* y = static_cast<float*>(AscendC::GmAlloc(4));
            auto* plan = static_cast<int64_t*>(AscendC::GmAlloc(16));
            *x = 3, plan[0] = COUNT, plan[1] = ADDEND;
            auto body = [](GM_ADDR x, GM_ADDR y, GM_ADDR plan) {
                if (AscendC::GetUserWorkspace(y) == y) ::scale(x, x, y, y, plan);
            };
            AscendC::SetKernelMode(KernelMode::AIV_MODE);
            ICPU_RUN_KF(body, 1, (uint8_t*)x, (uint8_t*)y, (uint8_t*)plan);
            EXPECT_EQ(*y, getenv("WRONG") ? 0 : 14);
        })");
    const std::string output = folder.outputOf("belay test library/vector/scale");
    for (const char* line : {"OK ] Host.Counts", "OK ] Kernel.Scales", "2 of 2 suites passed"})
        EXPECT_TRUE(mentions(output, line));
    EXPECT_TRUE(
        mentions(folder.errorOf("WRONG=1 belay test library/vector/scale"), "1 of 2 suites failed: scale (op_kernel)"));
    EXPECT_TRUE(mentions(folder.errorOf("belay test library/vector/arrange"), "no folder tests/ut has a test"));
}

}  // namespace
}  // namespace belay::test
