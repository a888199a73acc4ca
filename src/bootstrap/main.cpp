// `belay cc` alone. It builds the operators' kernels, which the library needs before the command can be complete.
#include <cstdio>

#include "cli/target.h"
#include "compiler/driver.h"
#include "compiler/error.h"

int main(int argc, char** argv) {
    try {
        belay::compiler::build(belay::cli::toolchainFor({argv + 1, argv + argc}));
        return 0;
    } catch (const belay::compiler::ToolFailure& failure) {
        return failure.status;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
