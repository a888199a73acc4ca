#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/target.h"
#include "compiler/driver.h"

namespace belay::cli {
namespace {

constexpr std::string_view kCcHelp = R"(Usage: belay cc [FLAGS] FILE...

Compiles Ascend C and C++, and links the runtime and the operators.
It takes the flags of clang, and these:

  --npu-arch=ARCH      dav-2201 (default) or dav-3510
  --npu-soc=SOC        Compile for the architecture of this SoC
  --cce-auto-sync=off  Do without the ordering that the vendor's compiler inserts
  --enable-simt        Every kernel is a SIMT function, for dav-3510
  --kernel-type=TYPE   vector, cube, mix-1-1 or mix-1-2, for kernels that state no type
  --tiling-data=HEADER The host's BEGIN_TILING_DATA_DEF header, for the kernel's GET_TILING_DATA
  --kernel-test        Define __CCE_KT_TEST__ and ASCENDC_CPU_DEBUG, for tests that use ICPU_RUN_KF
  -Wno-belay-RULE      Waive a rule of the vendor's compiler; -Wno-error=belay-RULE makes it a warning
  -Xhost-start ... -Xhost-end, -Xaicore-start ... -Xaicore-end
                       Macros and sanitizers for one side only
  -mllvm -cce-aicore-stack-size=BYTES
                       The stack of a kernel (default 32768)
  -dc                  Like -c, for device functions that other files call
  -lib                 Make a static library
  --aicore-only        Make a binary of kernels, for aclrtBinaryLoadFromFile
  -x asc               Compile the files that follow as Ascend C, whatever their names
  -v                   Show the commands that are run

The default is -O1, or -O0 with -g. Files with device code go to clang++-19, and others to
BELAY_CXX (default g++).

Examples:
  belay cc add.asc -o add
  belay cc --npu-arch=dav-3510 -O2 -c kernel.asc
  belay cc -shared kernels.asc -o libkernels.so
)";

}  // namespace

void compile(const Words& words) {
    const auto asksForHelp = [](const std::string& word) { return compiler::isOneOf(word, {"--help", "-help", "-h"}); };
    if (std::any_of(words.begin(), words.end(), asksForHelp)) return fmt::print("{}", kCcHelp);
    compiler::build(toolchainFor(words));
}

}  // namespace belay::cli
