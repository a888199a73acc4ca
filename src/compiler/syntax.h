// Finds kernels, launches and device functions among tokens. This is all the parsing that the rewriter needs.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compiler/tokens.h"

namespace belay::compiler {

// What the macros of belay/language.h expand to.
namespace marker {
inline constexpr std::string_view kPrefix = "__belay_";
inline constexpr std::string_view kGlobal = "__belay_global";  // (ASCENDC_CUBE_ONLY)
inline constexpr std::string_view kDevice = "__belay_device";
inline constexpr std::string_view kVectorFunction = "__belay_vector_function";
inline constexpr std::string_view kCores = "__belay_cores";         // (cubes, vectors)
inline constexpr std::string_view kTaskType = "__belay_task_type";  // (a KernelMetaType)
inline constexpr std::string_view kWorkspace = "__belay_workspace";
inline constexpr std::string_view kAiCpu = "__belay_aicpu";
inline constexpr std::string_view kConstexpr = "__belay_constexpr";
inline constexpr std::string_view kCoreType = "__belay_core_type";
}  // namespace marker

// Every member is a token index.
struct Function {
    size_t first;
    size_t name;
    size_t parameters;  // the (
    size_t end;         // the { of a definition, or the ; of a declaration
};

struct Launch {
    size_t callee;     // its first token
    size_t opening;    // the first <
    size_t closing;    // the first >
    size_t arguments;  // the (
};

struct Parameter {
    size_t first;
    size_t name;
    bool isPack;
};

// The function that the qualifier at `qualifier` belongs to; nothing if it qualifies something else, such as a lambda.
std::optional<Function> findFunction(const Tokens& tokens, size_t qualifier);

bool opensLaunch(const Tokens& tokens, size_t index);
// Throws SourceError if the launch is malformed.
Launch parseLaunch(const Tokens& tokens, size_t opening);

std::vector<Parameter> namedParameters(const Tokens& tokens, const Function& function);

// The first token in [from, to) with this spelling, or Tokens::kNone.
size_t findToken(const Tokens& tokens, size_t from, size_t to, std::string_view spelling);

// The tokens inside the group that opens at `opening`, on one line.
std::string spellInside(const Tokens& tokens, size_t opening);

}  // namespace belay::compiler
