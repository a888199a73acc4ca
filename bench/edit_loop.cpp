// `belay run` after an edit, against a hello world under g++ -O1, and unchanged, against the program itself.
// Usage: bench_edit_loop [ROUNDS]
#include <fmt/core.h>

#include <filesystem>

#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/process.h"
#include "interleave.h"

namespace belay::bench {
namespace {

namespace fs = std::filesystem;
using namespace compiler;

struct Program {
    const char* name;
    Words sources;  // the first one holds the kernel, and is edited
};

constexpr const char* kHelloWorld = R"(#include <iostream>
#include <random>
#include <vector>
int main() { std::cout << "Hello, world\n"; }
)";

// The programs print their results, which would break up the table.
void runSilently(const Words& command) {
    report(runToolQuietly(Words{"sh", "-c", R"(exec "$@" >/dev/null)", "sh"} + command));
}

void printRow(const Program& program, int rounds) {
    const Words run = Words{BELAY_COMMAND, "run"} + program.sources;
    runSilently(Words{BELAY_COMMAND, "cc", "-o", "program"} + program.sources);
    runSilently(run);

    const std::string kernel = readFile(program.sources[0]);
    int edits = 0;
    const auto editAndRun = [&] {
        writeFile(program.sources[0], fmt::format("{}\nint editNumber = {};\n", kernel, ++edits));
        runSilently(run);
    };
    const auto buildHelloWorld = [] { runSilently({"g++", "-O1", "hello.cpp", "-o", "hello"}); };
    const std::vector<double> building = timeInterleaved({{"edited", editAndRun}, {"hello", buildHelloWorld}}, rounds);
    const std::vector<double> running = timeInterleaved(
        {{"unchanged", [&] { runSilently(run); }}, {"alone", [] { runSilently({"./program"}); }}}, rounds);
    fmt::print("| {} | {:.0f} ms | {:.0f} ms | {:.2f}x | {:.1f} ms | {:+.1f} ms |\n", program.name, building[0] * 1e3,
               building[1] * 1e3, building[0] / building[1], running[1] * 1e3, (running[0] - running[1]) * 1e3);
    std::fflush(stdout);
}

void printTable(int rounds) {
    const TemporaryFolder folder;
    fs::copy(BELAY_EXAMPLES, folder.path(), fs::copy_options::recursive);
    fs::current_path(folder.path());
    setenv("BELAY_CACHE_DIR", (folder / "cache").c_str(), 1);
    writeFile("hello.cpp", kHelloWorld);
    writeFile("with_headers.asc",
              "#include <algorithm>\n#include <fstream>\n#include <iostream>\n#include <random>\n"
              "#include <string>\n" +
                  readFile("vector_add.asc"));
    runSilently({BELAY_COMMAND, "new", "blend"});

    const Program programs[] = {
        {"`vector_add.asc`", {"vector_add.asc"}},
        {"`cube_matmul.asc`", {"cube_matmul.asc"}},
        {"`vector_add.asc` with five more standard headers", {"with_headers.asc"}},
        {"The three sources of `belay new`",
         {"blend/op_kernel/blend.cpp", "blend/op_host/blend.cpp", "blend/tests/test_blend.cpp"}},
    };
    fmt::print(
        "\n| Program | `belay run` after an edit | Hello world | Ratio | The program alone | `belay run` unchanged |\n"
        "|---|---|---|---|---|---|\n");
    for (const Program& program : programs) printRow(program, rounds);
}

}  // namespace
}  // namespace belay::bench

int main(int argc, char** argv) {
    try {
        belay::bench::printTable(argc > 1 ? std::stoi(argv[1]) : 7);
        return 0;
    } catch (const belay::compiler::ToolFailure& failure) {
        return failure.status;
    } catch (const std::exception& error) {
        fmt::print(stderr, "bench_edit_loop: {}\n", error.what());
        return 1;
    }
}
