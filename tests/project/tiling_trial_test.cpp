// A tiling function, called as the vendor's manual shows.
#include <gtest/gtest.h>

#include "support/workspace.h"
#include "tiling/context/context_builder.h"

namespace belay::test {
namespace {

using context_ascendc::ContextBuilder;
constexpr ge::Format kNd = ge::FORMAT_ND;

TEST(TilingTrial, LoadsALibraryAndCallsItsFunction) {
    const Workspace folder;
    folder.write("tiling.cpp", R"(#include "register/op_def_registry.h"
        static ge::graphStatus tile(gert::TilingContext* context) {
            context->GetRawTilingData()->Append(context->GetDynamicInputShape(1, 1)->GetStorageShape().GetDim(0));
            context->GetRawTilingData()->Append(context->GetInputTensor(0)->GetData<int64_t>()[1]);
            context->GetRawTilingData()->Append(context->GetOutputShape(1)->GetStorageShape().GetDim(0));
            context->GetRawTilingData()->Append(*context->GetAttrs()->GetInt(1));
            context->GetWorkspaceSizes(1)[0] = 77;
            return context->SetBlockDim(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv());
        }
        IMPL_OP_OPTILING(Split).Tiling(tile).TilingParse<int>([](gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; });
        IMPL_OP_OPTILING(Unparsed).Tiling(tile);)");
    folder.write("sizes.bin", std::string("\3\0\0\0\0\0\0\0\11\0\0\0\0\0\0\0", 16));
    folder.write("main.cpp", R"(#include "tiling/context/context_builder.h"
        int main() {
            const auto data = gert::TilingData::CreateCap(64);
            const auto sizes = gert::ContinuousVector::Create<size_t>(4);
            const ge::Format nd = ge::FORMAT_ND;
            const auto holder = context_ascendc::ContextBuilder().NodeIoNum(2, 2).IrInstanceNum({1, 2})
                .AddInputTd(0, ge::DT_INT64, nd, nd, {{2}, {2}}, "sizes.bin")
                .AddInputTd(1, ge::DT_FLOAT, nd, nd, {{5}, {5}}).AddInputTd(2, ge::DT_FLOAT, nd, nd, {{31}, {31}})
                .AddOutputTd(0, ge::DT_FLOAT, nd, nd, {{7}, {7}}).AddOutputTd(1, ge::DT_FLOAT, nd, nd, {{29}, {29}})
                .AddAttr("mode", std::string("fast")).AddAttr("axis", int64_t{-4})
                .TilingData(data.get()).Workspace(reinterpret_cast<gert::ContinuousVector*>(sizes.get()))
                .AddPlatformInfo("Ascend910B4").BuildTilingContext();
            context_ascendc::OpTilingRegistry registry;
            if (registry.LoadTilingLibrary("absent.so") || !registry.LoadTilingLibrary("liboptiling.so")) return 1;
            if (registry.GetTilingFunc("Unparsed") != nullptr || registry.GetTilingFunc("Unheard") != nullptr) return 2;
            auto* context = holder->GetContext<gert::TilingContext>();
            if (registry.GetTilingFunc("Split")(context) != ge::GRAPH_SUCCESS) return 3;
            for (int i = 0; i < 4; ++i) std::cout << static_cast<int64_t*>(context->GetRawTilingData()->GetData())[i] << " ";
            std::cout << context->GetBlockDim() << " " << context->GetWorkspaceSizes(1)[0];
        })");
    // That SoC has 40 vector cores.
    EXPECT_EQ(folder.outputOf(R"sh(eval "$(belay env)"; home=$ASCEND_HOME_PATH
        build() { g++ -std=c++11 "$@" -I"$home/include" -L"$home/lib64" -Wl,-rpath,"$home/lib64" -ltiling_api -lregister; }
        build -shared -fPIC tiling.cpp -o liboptiling.so && build main.cpp -o main && ./main 2>errors)sh"),
              "31 9 29 -4 40 77");
    EXPECT_TRUE(mentions(folder.outputOf("cat errors"), "absent.so: cannot open"));
}

TEST(TilingTrial, NarrowsFloatsAsTheVendorsBuilderDoes) {
    // The first lies halfway between two halves, and the second just below a bfloat16.
    const float values[] = {1 + 0x1p-11F, -2 + 0x1p-20F};
    const auto holder = ContextBuilder()
                            .NodeIoNum(2, 1)
                            .AddInputTd(0, ge::DT_FLOAT16, kNd, kNd, {{2}, {2}}, values)
                            .AddInputTd(1, ge::DT_BF16, kNd, kNd, {{2}, {2}}, values)
                            .BuildTilingContext();
    const auto bitsOf = [&](size_t input) {
        const auto* bits = holder->GetContext<gert::TilingContext>()->GetInputTensor(input)->GetData<uint16_t>();
        return std::vector(bits, bits + 2);
    };
    EXPECT_EQ(bitsOf(0), (std::vector<uint16_t>{0x3C01, 0xC000}));
    EXPECT_EQ(bitsOf(1), (std::vector<uint16_t>{0x3F80, 0xBFFF}));
}

TEST(TilingTrial, BuildsNothingAfterABadCall) {
    const gert::StorageShape shape = {{3}, {3}};
    EXPECT_NE(ContextBuilder().AddInputTd(0, ge::DT_INT32, kNd, kNd, shape).BuildTilingContext(), nullptr);
    EXPECT_EQ(ContextBuilder().AddInputTd(1, ge::DT_INT32, kNd, kNd, shape).BuildTilingContext(), nullptr);
    EXPECT_EQ(ContextBuilder().AddOutputTd(0, ge::DT_INT32, kNd, kNd, {{0}, {0}}).BuildTilingContext(), nullptr);
    EXPECT_EQ(ContextBuilder().AddInputTd(0, ge::DT_INT32, kNd, kNd, shape, "/dev/null").BuildTilingContext(), nullptr);
    EXPECT_EQ(ContextBuilder().AddPlatformInfo("Ascend1").BuildTilingContext(), nullptr);
}

TEST(TilingTrial, BuildsTheContextOfATilingParseFunction) {
    fe::PlatFormInfos platform;
    char json[] = "{}";
    int filled = 0;
    const auto holder = ContextBuilder()
                            .SetOpNameType("first", "Split")
                            .Inputs({json, &platform})
                            .Outputs({&filled})
                            .BuildKernelRunContext();
    auto* context = holder->GetContext<gert::TilingParseContext>();
    EXPECT_EQ(context->GetPlatformInfo(), &platform);
    EXPECT_EQ(context->GetCompiledInfo<int>(), &filled);
    EXPECT_EQ(context->GetCompiledJson(), json);
    EXPECT_STREQ(holder->MutableComputeNodeInfo()->GetNodeName(), "first");
}

}  // namespace
}  // namespace belay::test
