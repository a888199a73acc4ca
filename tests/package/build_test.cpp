// `belay build`, and the aclnn calls that it makes.
#include <gtest/gtest.h>

#include "support/workspace.h"

namespace belay::test {
namespace {

class BuiltPackage : public testing::Test, public Workspace {
protected:
    BuiltPackage() { copyFrom("tests/package/fixtures"); }
};

TEST_F(BuiltPackage, ServesEveryKindOfArgumentAfterItsSourcesAreGone) {
    EXPECT_EQ(outputOf("belay build mix --out 'the package' && rm -r mix"), "Built aclnnMix into the package\n");
    const std::string output =
        outputOf("belay run call_mix.cpp '-Ithe package/op_api/include' 'the package/op_api/lib/libcust_opapi.so'");
    for (const char* line : {
             "float: 97 197 295\n  again: 97 197 295\n",
             "int with bias: 1119 2231 4345\n  again: 1119 2231 4345\n",
             "other type: aclnnMixGetWorkspaceSize: ",
             "tiling fails: aclnnMixGetWorkspaceSize: the tiling function",
             "no TILING_KEY_IS branch for the tiling key 9, only for 1, 2",
         }) {
        EXPECT_TRUE(mentions(output, line));
    }
}

TEST_F(BuiltPackage, ANewProjectRunsThroughAclnnAndByName) {
    outputOf("belay new scaled_add && belay build scaled_add --out package");
    EXPECT_EQ(outputOf("belay run scaled_add/examples/*.cpp -Ipackage/op_api/include package/op_api/lib/*.so"),
              "passed\n");

    const std::string tensor = R"({"type": "float", "shape": [3], "format": "ND"})";
    write("op.json", R"([{"op": "ScaledAdd", "input_desc": [)" + tensor + "," + tensor + R"(], "output_desc": [)" +
                         tensor + "]}]");
    outputOf(R"sh(eval "$(belay env)" && atc --singleop=op.json --output=models --soc_version=Ascend910B1)sh");
    const std::string output = outputOf("ASCEND_CUSTOM_OPP_PATH=package BELAY_DEVICES=2 belay run single_op.cpp");
    for (const char* line : {"2 devices\n", "first: 0, 7 24 38\n", "no model: 100024, 0 0 0\n", "second: 0, 7 24 38\n"})
        EXPECT_TRUE(mentions(output, line));
    EXPECT_TRUE(mentions(outputOf("cat $(find profile -name OpBasicInfo.csv)"), "scaled_add"));
}

TEST_F(BuiltPackage, FailsWithTheOperatorAndTheCause) {
    const std::string build = " && belay build mix --out package";
    EXPECT_TRUE(mentions(errorOf("sed -i 's/plan.offset/plan.absent/' mix/op_kernel/mix.cpp" + build),
                         "the kernel of Mix does not compile for ascend910b with the types float"));
    EXPECT_TRUE(mentions(errorOf("rm mix/op_kernel/mix.cpp" + build), "Mix has no kernel"));
    EXPECT_TRUE(
        mentions(errorOf("sed -i 's/ge::FORMAT_ND, ge::FORMAT_ND/ge::FORMAT_ND/' mix/op_host/mix.cpp" + build), "Mix"));
    EXPECT_TRUE(mentions(errorOf("mkdir empty && belay build empty --out package"), "has both an op_host and"));
    EXPECT_EQ(run("test -e package").status, 1);
}

}  // namespace
}  // namespace belay::test
