#include <fmt/core.h>

#include <cctype>
#include <filesystem>

#include "cli/clangd.h"
#include "compiler/error.h"
#include "compiler/files.h"
#include "compiler/toolchain.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;
using compiler::Error;

constexpr const char* kNewHelp = R"(Usage: belay new NAME

Writes a working operator project into the new folder NAME: definition, tiling, kernel, test, CMakeLists.txt and README.
NAME is in lower case with underscores, such as scaled_add. It names the kernel, and ScaledAdd the operator.

Examples:
  belay new scaled_add
  cd scaled_add && belay run op_host/*.cpp op_kernel/*.cpp tests/*.cpp
)";

// The keywords of C++, and names that the project's files or their headers already use at the same scope.
constexpr std::string_view kTakenNames =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const const_cast "
    "consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator "
    "or "
    "or_eq private protected public register reinterpret_cast requires return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union unsigned "
    "using virtual void volatile while xor xor_eq "
    "assert attr belay complex32 complex64 errno fe free ge gert half input linux main matmul matmul_tiling op_def ops "
    "optiling option output platform_ascendc std stderr stdin stdout unix";

void checkName(const std::string& name) {
    constexpr size_t kLongest = 64;
    const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
    if (name.empty() || name.size() > kLongest || !isLetter(name[0]) || name.ends_with('_') ||
        compiler::contains(name, "__") ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
        throw Error(
            "'{}' cannot name an operator: use up to {} lower-case letters and digits, with a letter first and single "
            "underscores between words, as in scaled_add",
            name, kLongest);
    }
    if (name.ends_with("_t") || compiler::contains(fmt::format(" {} ", kTakenNames), fmt::format(" {} ", name))) {
        throw Error("'{0}' already means something in C++ or Ascend C; try {0}_custom", name);
    }
}

std::string inCamelCase(std::string_view name) {
    std::string result;
    for (const std::string_view word : compiler::split(name, '_')) {
        result += static_cast<char>(std::toupper(word[0]));
        result += word.substr(1);
    }
    return result;
}

// The template is a working project whose operator is called op_name.
std::string withName(const std::string& text, const std::string& name) {
    return compiler::replaced(compiler::replaced(text, "op_name", name), "OpName", inCamelCase(name));
}

void copyTemplate(const fs::path& source, const std::string& name) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(source)) {
        const fs::path target = fs::path(name) / withName(entry.path().lexically_relative(source), name);
        if (entry.is_directory()) {
            std::error_code failure;
            fs::create_directory(target, failure);
            if (failure) throw Error("cannot make {}: {}", target.string(), failure.message());
        } else {
            compiler::writeFile(target, withName(compiler::readFile(entry.path()), name));
        }
    }
}

}  // namespace

void writeProject(const Words& words) {
    if (words.size() == 1 && compiler::isOneOf(words[0], {"--help", "-h"})) return fmt::print("{}", kNewHelp);
    if (words.size() != 1) throw Error("`belay new` takes one name, as in `belay new scaled_add`");
    const std::string& name = words[0];
    checkName(name);

    std::error_code failure;
    if (!fs::create_directory(name, failure)) {
        if (failure && failure != std::errc::file_exists) throw Error("cannot make {}: {}", name, failure.message());
        throw Error("{} already exists, and `belay new` never overwrites", name);
    }
    try {
        copyTemplate(compiler::Installation::ofThisProgram().libraries() + "/belay/templates/operator", name);
        writeClangdFile(name, {});
    } catch (...) {
        compiler::removeTree(name);
        throw;
    }
    fmt::print(
        "Wrote the operator {} to {}/. To test it:\n\n  cd {} && belay run op_host/*.cpp op_kernel/*.cpp tests/*.cpp\n",
        inCamelCase(name), name, name);
}

}  // namespace belay::cli
