// Compiling at run time, and loading what comes of it.
#include <elf.h>

#include "fixture.h"

namespace belay::test {
namespace {

TEST_F(Binaries, ANameExpressionGivesItsKernelsSymbol) {
    const char* name = nullptr;
    ASSERT_EQ(aclrtcGetLoweredName(kernels().program, "fills::ramp<int32_t>", &name), 0) << recentError();
    EXPECT_STREQ(name, kRampSymbol);
    ASSERT_EQ(aclrtcGetLoweredName(kernels().program, "&gather", &name), 0);
    EXPECT_STREQ(name, "gather");
    EXPECT_EQ(aclrtcGetLoweredName(kernels().program, "onHost", &name), 176007);
    EXPECT_EQ(aclrtcGetLoweredName(kernels().program, "mixed", &name), 176007);
    EXPECT_EQ(aclrtcAddNameExpr(kernels().program, "mixed"), 176005);
}

TEST_F(Binaries, AFailedCompileSaysWhyAndLeavesNoFiles) {
    const Workspace folder;
    const char* const outer = std::getenv("TMPDIR");
    const std::string restored = outer != nullptr ? outer : "";
    setenv("TMPDIR", folder.path().c_str(), 1);
    Compiled broken = compile("\nint x = y;", {});
    EXPECT_EQ(broken.code, 176003);
    EXPECT_TRUE(mentions(broken.log, "my \"kernels\".asc:2:9: error"));
    for (const char* option : {"--npu-arch=dav-1", "-c", ""}) EXPECT_EQ(compile("", {option}).code, 176002) << option;
    setenv("TMPDIR", restored.c_str(), 1);
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));

    const char* name = nullptr;
    aclrtcProg copy = broken.program;
    EXPECT_EQ(aclrtcGetLoweredName(copy, "x", &name), 176006);
    EXPECT_EQ(aclrtcDestroyProg(&broken.program), 0);
    EXPECT_EQ(broken.program, nullptr);
    EXPECT_EQ(aclrtcCompileProg(copy, 0, nullptr), 176000);
    const char* absolute = "/header.h";
    EXPECT_EQ(aclrtcCreateProg(&copy, "", "name", 1, &absolute, &absolute), 176001);
}

TEST_F(Binaries, AFindingShowsTheProgramsOwnLine) {
    const Workspace folder;
    folder.write("saved.o", kernels().image);
    ASSERT_EQ(aclrtBinaryUnLoad(binary), 0);
    ASSERT_EQ(aclrtBinaryLoadFromFile((folder.path() + "/saved.o").c_str(), nullptr, &binary), 0);
    struct {
        int32_t* out;
        uint32_t count, first;
    } arguments = {deviceArray<int32_t>(8), 64, 0};
    aclrtFuncHandle faulty = nullptr;
    const auto note = [](aclrtExceptionInfo* info, void* result) {
        aclrtGetFuncHandleFromExceptionInfo(info, static_cast<aclrtFuncHandle*>(result));
    };
    EXPECT_EQ(aclrtBinarySetExceptionCallback(binary, note, &faulty), 0);

    testing::internal::CaptureStderr();
    aclrtLaunchKernelWithHostArgs(function(kRampSymbol), 1, stream, nullptr, &arguments, 16, nullptr, 0);
    EXPECT_EQ(aclrtSynchronizeStream(stream), 507035);
    const std::string report = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(mentions(report, "out-of-bounds in kernel ramp"));
    EXPECT_TRUE(mentions(report, " my \"kernels\".asc:17"));
    EXPECT_TRUE(mentions(report, "AscendC::DataCopy(global, local, count);"));
    EXPECT_EQ(faulty, function(kRampSymbol));
    aclrtFree(arguments.out);
}

TEST_F(Binaries, WhatIsNoBinaryForThisChipIsRefused) {
    const std::string& image = kernels().image;
    const auto withHalfWord = [&](size_t offset, uint16_t value) {
        std::string changed = image;
        std::memcpy(&changed[offset], &value, sizeof value);
        return changed;
    };
    const std::pair<std::string, const char*> cases[] = {
        {kKernels, "not an ELF binary"},
        {image.substr(0, 20), "cut short"},
        {image.substr(0, image.size() / 2), "cut short"},
        {withHalfWord(offsetof(Elf64_Ehdr, e_machine), 0x1029), "a real NPU"},
        {withHalfWord(offsetof(Elf64_Ehdr, e_type), ET_REL), "without -c"},
        {withHalfWord(offsetof(Elf64_Ehdr, e_phnum), 0), "has no kernel"}};
    aclrtBinHandle handle = nullptr;
    for (const auto& [bytes, reason] : cases) {
        EXPECT_EQ(load(bytes, &handle), 107000);
        EXPECT_TRUE(mentions(recentError(), reason));
    }
    EXPECT_EQ(aclrtBinaryLoadFromFile("/", nullptr, &handle), 107000);

    const chip::Soc& own = runtime::currentSoc();
    runtime::session().choose(chip::defaultSoc(chip::Arch::Dav3510));
    aclrtBinary data = aclrtCreateBinary(image.data(), image.size());
    EXPECT_EQ(aclrtBinaryLoad(data, &handle), 107000);
    EXPECT_TRUE(mentions(recentError(), "built for dav-2201, but the device is Ascend950"));
    runtime::session().choose(own);
    EXPECT_EQ(aclrtBinaryLoad(data, &handle), 0);
    EXPECT_EQ(aclrtDestroyBinary(data) | aclrtBinaryUnLoad(handle), 0);
}

// A plain binary from the command line, a program's own kernel by its address, and threads.
TEST(BinaryFiles, AProgramLaunchesFromAFileAndByAddress) {
    const Workspace folder;
    folder.write("threads.asc", R"(extern "C" __global__ void number(int* out, int scale) {
    out[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x] = scale * blockIdx.y + threadIdx.x;
})");
    folder.write("main.asc", R"(#include <cstdio>
#include "acl/acl.h"
template <int amount>
__global__ __vector__ void add(__gm__ int* out) { out[0] += amount; }
int main() {
    int* out;
    int scale = 50, values[18];
    void* arguments[] = {&out, &scale};
    aclrtBinHandle binary;
    aclrtFuncHandle number, own;
    if (aclrtSetDevice(0) || aclrtMalloc((void**)&out, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST) ||
        aclrtBinaryLoadFromFile("threads.o", nullptr, &binary) || aclrtBinaryGetFunction(binary, "number", &number) ||
        aclrtLaunchSIMTKernelWithArgsArray(number, {2, 3}, 3, 0, nullptr, nullptr, arguments) ||
        aclrtLaunchKernelWithArgsArray((void*)add<7>, 1, nullptr, nullptr, arguments) ||
        aclrtGetFuncBySymbol((void*)add<1000>, &own) ||
        aclrtLaunchKernelWithArgsArray(own, 1, nullptr, nullptr, arguments) || aclrtSynchronizeDevice() ||
        aclrtMemcpy(values, sizeof values, out, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST))
        return std::puts(aclGetRecentErrMsg());
    std::printf("%d %d %d", values[0], values[7], values[17]);
})");
    EXPECT_EQ(folder.outputOf("belay cc --npu-arch=dav-3510 --enable-simt --aicore-only threads.asc -o threads.o && "
                              "belay cc --npu-arch=dav-3510 main.asc -o main && ./main"),
              "1007 51 102");
}

}  // namespace
}  // namespace belay::test
