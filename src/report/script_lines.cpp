#include "report/script_lines.h"

#include <map>
#include <mutex>
#include <tuple>

#include "os/fork_safe.h"

namespace belay::report {
namespace {

constexpr machine::CallSite kFirstScriptSite = machine::CallSite{1} << 62;

struct ScriptLines {
    os::ForkSafe<> mutex;
    std::vector<SourceLocation> all;
    std::map<std::tuple<int, std::string, std::string>, size_t> indices;
};

// Never destroyed: findings arrive until the last exit handler.
ScriptLines& scriptLines() {
    static auto* lines = new ScriptLines;
    return *lines;
}

}  // namespace

machine::CallSite siteOfScriptLine(const SourceLocation& location) {
    ScriptLines& lines = scriptLines();
    const std::lock_guard lock(lines.mutex);
    const auto [entry, isNew] =
        lines.indices.try_emplace({location.line, location.file, location.function}, lines.all.size());
    if (isNew) lines.all.push_back(location);
    return kFirstScriptSite + entry->second;
}

std::optional<SourceLocation> scriptLineAt(machine::CallSite site) {
    if (site < kFirstScriptSite) return std::nullopt;
    ScriptLines& lines = scriptLines();
    const std::lock_guard lock(lines.mutex);
    const size_t index = site - kFirstScriptSite;
    return index < lines.all.size() ? std::optional(lines.all[index]) : std::nullopt;
}

}  // namespace belay::report
