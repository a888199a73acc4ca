// Operator projects, built and run as a user would.
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class OperatorProject : public testing::Test, public Workspace {};

TEST_F(OperatorProject, KernelsGetTheirKeyTilingWorkspaceAndCores) {
    copyFrom("tests/project/fixtures");
    const std::string output = reportOf("belay run -O0 --kernel-test --tiling-data=stamp_tiling.h stamp.cpp");
    for (const char* line : {
             "record: 1129 2129 -7 -7\n",
             "workspace: 16777216 16777216 -7 -7\n",
             "none asked for: 41 41 -7 -7\n",
             "keyed type: 30 31 32 33\n",
             "list: 211 212 -7 -7\n",
             "\nrace: Stamp: the launch had a fault or an error",
             "race again: Stamp: the launch had a fault or an error",
             "overrun: Stamp: out-of-bounds in kernel stamp",
             "no branch: Stamp: the kernel has no TILING_KEY_IS branch for the tiling key 8\n",
             "\ntemplate: -521 -521 -7 -7\n",
             "mixed template: 521 521 521 521\n",
             "unselected: Stamp: ASCENDC_TPL_SEL lists no instance of the kernel for the tiling key 5\n",
             "\ntest: 5 65 0 0\n",
             "the tiling pointer is null",
             "test race: ICPU_RUN_KF: the launch had a fault or an error",
             "test mode: 7 7 7 7\n",
             "a <<<>>> launch has no tiling key",
             "has been freed already\n",
         }) {
        EXPECT_TRUE(mentions(output, line));
    }
}

TEST_F(OperatorProject, AKernelTestMayPassAPlainFunction) {
    write("body.cpp", R"(#include "kernel_operator.h"
#include "tikicpulib.h"
void body(GM_ADDR out) {
    AscendC::TPipe pipe;
    AscendC::GlobalTensor<int> words;
    words.SetGlobalBuffer(reinterpret_cast<int*>(out));
    words.SetValue(16 * AscendC::GetBlockIdx(), 10 + AscendC::GetBlockIdx());
}
int main() {
    auto* words = static_cast<int*>(AscendC::GmAlloc(192));
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(body, 3, reinterpret_cast<uint8_t*>(words));
    std::cout << words[0] << ' ' << words[16] << ' ' << words[32];
})");
    EXPECT_TRUE(mentions(outputOf("belay run -O0 --kernel-test body.cpp"), "10 11 12"));
}

TEST_F(OperatorProject, TypeMacrosDecideAnIf) {
    write("k.cpp", "#if ORIG_DTYPE_X == DT_FLOAT\nsingle\n#elif ORIG_DTYPE_X == DT_BF16\nbrain\n#endif\n");
    EXPECT_EQ(outputOf("belay cc -E -P -DORIG_DTYPE_X=DT_BF16 k.cpp | tail -n 1"), "brain\n");
}

TEST_F(OperatorProject, FormatMacrosDecideAnIfBeforeAnyHeader) {
    write("k.cpp", "#if FORMAT_W == FORMAT_NCHW\nplain\n#elif FORMAT_W == FORMAT_NDC1HWC0\ntiled FORMAT_W\n#endif\n");
    const std::string command = "belay cc -E -P -DFORMAT_W=FORMAT_NDC1HWC0 k.cpp";
    EXPECT_EQ(outputOf(command + " | tail -n 1"), "tiled FORMAT_NDC1HWC0\n");
    EXPECT_EQ(outputOf(command + " -DORIG_DTYPE_W=DT_INT8 | tail -n 1"), "tiled 32\n");
}

TEST_F(OperatorProject, TypeMacrosAndEnumeratorsShareAFile) {
    const std::string kernel = "#include \"kernel_type.h\"\n";
    const std::string host = "#include \"graph/types.h\"\n#include \"tiling/matmul/matmul_tiling.h\"\n";
    const std::string uses = R"(
#if DT_INT64 != 9 || DT_FLOAT6_E2M3 != 39 || FORMAT_FRACTAL_NZ != 29 || FORMAT_NYUV_A != 46 || !defined(DT_FLOAT)
#error the macros are wrong
#endif
static_assert(DT_BF16 == 27 && ge::DT_BF16 == 27 && AscendC::FORMAT_ND == 2 && ge::FORMAT_FRACTAL_ZN_LSTM == 38);
static_assert(static_cast<int>(matmul_tiling::DataType::DT_HIFLOAT8) == 34);
enum class Own { FORMAT_ND = 7 };
static_assert(static_cast<int>(Own::FORMAT_ND) == 7);
using namespace AscendC;
using namespace ge;
constexpr ge::Format kFormat = FORMAT_NHWC;
#define TEXT(x) #x
#define EXPANDED(x) TEXT(x)
static_assert(sizeof(EXPANDED(DT_INT8)) == sizeof("DT_INT8"));
)";
    write("kernel_first.asc", kernel + host + uses);
    write("host_first.asc", host + kernel + uses);
    for (const char* flags : {"", "-DORIG_DTYPE_X=DT_FLOAT -DFORMAT_X=FORMAT_ND"})
        EXPECT_EQ(outputOf(std::string("belay cc -fsyntax-only -Wall -Wextra -Werror *_first.asc ") + flags), "");
}

TEST_F(OperatorProject, NewWritesOneThatBuildsAndPasses) {
    outputOf("belay new scaled_add2");
    EXPECT_EQ(outputOf("grep -rilE 'op_?name' scaled_add2; grep -c 'OP_ADD(ScaledAdd2)' scaled_add2/op_host/*"), "1\n");
    outputOf("cd scaled_add2 && eval \"$(belay env)\" && cmake -B build -G Ninja && ninja -C build");
    const std::string output = outputOf("BELAY_STRICT=1 scaled_add2/build/test_scaled_add2");
    EXPECT_TRUE(mentions(output, "DT_FLOAT16 length 1000003, 48 blocks: 0 wrong\npassed\n"));
    EXPECT_FALSE(mentions(output, "belay:"));
}

TEST_F(OperatorProject, NewRefusesBadNamesAndNeverOverwrites) {
    for (const std::string name : {"''", "Add", "2x", "a-b", "a__b", "a_", "../up", "'a b'"}) {
        EXPECT_TRUE(mentions(errorOf("belay new " + name), "cannot name an operator"));
    }
    EXPECT_TRUE(mentions(errorOf("belay new float"), "try float_custom"));
    EXPECT_TRUE(mentions(errorOf("belay new"), "takes one name"));
    write("mine/README.md", "kept");
    write("file", "kept");
    EXPECT_TRUE(mentions(errorOf("belay new mine"), "never overwrites"));
    EXPECT_TRUE(mentions(errorOf("belay new file"), "never overwrites"));
    EXPECT_EQ(outputOf("find . -type f | sort; cat file mine/*"), "./file\n./mine/README.md\nkeptkept");
}

TEST_F(OperatorProject, PythonCallsAKernelOnNumPyArrays) {
#ifdef __SANITIZE_ADDRESS__
    const std::string preload = "LD_PRELOAD=$(g++ -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0 ";
#else
    const std::string preload;
#endif
    // Debian's NumPy belongs to Debian's Python.
    const std::string output =
        outputOf(preload + "/usr/bin/python3 '" BELAY_SOURCE_DIR "/examples/from_python/leaky_relu.py'");
    EXPECT_EQ(output, "leaky_relu agrees with NumPy on 37 x 1001 values\n");
}

}  // namespace
}  // namespace belay::test
