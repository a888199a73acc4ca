#include "compiler/device_code.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <set>

namespace belay::compiler {
namespace {

using Symbol = ElfObject::Symbol;
using Section = ElfObject::Section;
using SectionSet = std::vector<bool>;

// The mangled names of the members of belay::device::KernelEntry<Tag>.
constexpr std::string_view kEntryPrefix = "_ZN5belay6device11KernelEntryI";
constexpr std::string_view kRun = "E3runI";
constexpr std::string_view kRunOnCube = "E9runOnCubeI";
// Joins the two builds of a file, and is local once they are one object.
constexpr std::string_view kBridgePrefix = "belay.bridge.";

bool isEntry(const Symbol& symbol) { return symbol.section != 0 && symbol.name.starts_with(kEntryPrefix); }

// The part of an entry's name that identifies its kernel, or empty if it is not this member. Clones have a dot.
std::string kernelOf(const Symbol& symbol, std::string_view member) {
    constexpr std::string_view kTag = "8__Kernel";
    const size_t found = symbol.name.find(std::string(kTag).append(member));
    return isEntry(symbol) && found != std::string::npos && !contains(symbol.name, ".") ? symbol.name.substr(0, found)
                                                                                        : "";
}

bool isVariable(const Section& section) {
    return (section.header.sh_flags & SHF_WRITE) != 0 && !section.name.starts_with(".data.rel.ro");
}

// A function's static variable or its guard. Those of Belay's headers hold state that the whole process shares.
bool isUsersFunctionStatic(const Symbol& symbol) {
    for (const std::string_view prefix : {"_ZZ", "_ZGVZ"}) {
        if (!symbol.name.starts_with(prefix)) continue;
        return !startsWithOneOf(symbol.name.substr(prefix.size()), {"N5belay", "NK5belay", "N7AscendC", "NK7AscendC"});
    }
    return false;
}

bool isProgramContent(const Section& section) {
    return (section.header.sh_flags & SHF_ALLOC) != 0 && section.name != ".eh_frame";
}

bool runsAtStartOrExit(const Section& section) {
    return startsWithOneOf(section.name, {".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"});
}

bool isNamedOneOf(const Symbol& symbol, const std::set<std::string_view>& names) {
    if (names.empty() || symbol.type != STT_FUNC) return false;
    char* const demangled = abi::__cxa_demangle(symbol.name.c_str(), nullptr, nullptr, nullptr);
    const std::string signature = demangled != nullptr && symbol.name.starts_with("_Z") ? demangled : symbol.name;
    std::free(demangled);
    const std::string path = signature.substr(0, signature.find('('));
    if (names.contains("operator") && contains(path, "operator")) return true;
    for (const std::string_view part : split(path, '<')) {
        const size_t separator = part.find_last_of(" :~");
        const bool startsName = separator != part.npos || part.data() == path.data();
        if (startsName && names.contains(part.substr(separator + 1))) return true;
    }
    return false;
}

// Which sections refer to which. The members of a group stand or fall together, so they refer to each other.
class SectionGraph {
public:
    explicit SectionGraph(ElfObject& object) : uses_(object.sections().size()), usedBy_(uses_.size()) {
        for (uint32_t from = 0; from < uses_.size(); ++from) {
            const Section& section = object.sections()[from];
            if (!isProgramContent(section)) continue;
            for (const Elf64_Rela& relocation : section.relocations) {
                connect(from, object.symbols()[ELF64_R_SYM(relocation.r_info)].section);
            }
            connect(from, section.group);
            connect(section.group, from);
        }
    }

    SectionSet reachedFrom(const SectionSet& roots, const SectionSet& barriers = {}) const {
        return spread(uses_, roots, barriers);
    }
    SectionSet reaching(const SectionSet& targets) const { return spread(usedBy_, targets, {}); }

private:
    using Edges = std::vector<std::vector<uint32_t>>;

    void connect(uint32_t from, uint32_t to) {
        if (from == 0 || to == 0) return;
        uses_[from].push_back(to);
        usedBy_[to].push_back(from);
    }

    static SectionSet spread(const Edges& edges, SectionSet reached, const SectionSet& barriers) {
        std::vector<uint32_t> pending;
        for (uint32_t i = 0; i < reached.size(); ++i) {
            if (reached[i]) pending.push_back(i);
        }
        while (!pending.empty()) {
            const uint32_t from = pending.back();
            pending.pop_back();
            for (const uint32_t to : edges[from]) {
                if (reached[to] || (!barriers.empty() && barriers[to])) continue;
                reached[to] = true;
                pending.push_back(to);
            }
        }
        return reached;
    }

    Edges uses_;
    Edges usedBy_;
};

void makeLocal(ElfObject& object, Symbol& symbol) {
    symbol.binding = STB_LOCAL;
    symbol.other &= ~ELF64_ST_VISIBILITY(0xff);
    if (const uint32_t group = object.sections()[symbol.section].group) object.keepGroup(group);
}

// Makes `user` use the definition that `owner` has in place of its own.
class Bridges {
public:
    void add(ElfObject& user, size_t usersSymbol, ElfObject& owner, size_t ownersSymbol) {
        Symbol offered = owner.symbols()[ownersSymbol];
        offered.name = fmt::format("{}{}", kBridgePrefix, count_++);
        offered.binding = STB_GLOBAL;
        offered.other = STV_DEFAULT;
        owner.symbols().push_back(offered);
        redirects_[&user][user.symbols()[usersSymbol].section] = user.symbols().size();
        user.symbols().push_back({.name = offered.name, .binding = STB_GLOBAL, .type = offered.type});
    }

    // A symbol is alone in its section, so a reference to the section is a reference to it.
    void redirectReferences() {
        for (auto& [object, redirects] : redirects_) {
            for (Section& section : object->sections()) {
                if (!isProgramContent(section)) continue;
                for (Elf64_Rela& relocation : section.relocations) {
                    const Symbol& target = object->symbols()[ELF64_R_SYM(relocation.r_info)];
                    const auto redirect = redirects.find(target.section);
                    if (redirect == redirects.end() || &section == &object->sections()[target.section]) continue;
                    relocation.r_info = ELF64_R_INFO(redirect->second, ELF64_R_TYPE(relocation.r_info));
                    relocation.r_addend += static_cast<int64_t>(target.value);
                }
            }
        }
    }

private:
    std::map<ElfObject*, std::map<uint32_t, size_t>> redirects_;
    size_t count_ = 0;
};

bool isNamedVariable(ElfObject& object, const Symbol& symbol) {
    return (symbol.type == STT_OBJECT || symbol.type == STT_TLS) && symbol.section != 0 &&
           isVariable(object.sections()[symbol.section]) && !isUsersFunctionStatic(symbol);
}

}  // namespace

void makeDeviceCodePrivate(ElfObject& object, const DeviceCodeHints& hints) {
    const std::vector<Section>& sections = object.sections();
    std::vector<Symbol>& symbols = object.symbols();
    const std::set<std::string_view> outOfLine(hints.outOfLineFunctions.begin(), hints.outOfLineFunctions.end());
    SectionSet entries(sections.size());
    SectionSet deviceRoots(sections.size());
    for (const Symbol& symbol : symbols) {
        if (isEntry(symbol)) entries[symbol.section] = deviceRoots[symbol.section] = true;
        if (symbol.section != 0 && symbol.binding == STB_GLOBAL && isNamedOneOf(symbol, outOfLine)) {
            deviceRoots[symbol.section] = true;
        }
    }
    const SectionGraph graph(object);
    const SectionSet device = graph.reachedFrom(deviceRoots);
    const SectionSet launchers = graph.reaching(entries);
    SectionSet hostRoots(sections.size());
    // A function that was only recognised by its name may be a namesake on the host.
    for (size_t i = 0; i < sections.size(); ++i) hostRoots[i] = !device[i] || (deviceRoots[i] && !entries[i]);
    const SectionSet host = graph.reachedFrom(hostRoots, entries);

    std::vector<Symbol> exports;
    for (Symbol& symbol : symbols) {
        if (symbol.section == 0 || symbol.binding == STB_LOCAL) continue;
        if (symbol.name.starts_with(kBridgePrefix)) {
            makeLocal(object, symbol);
            continue;
        }
        const uint32_t at = symbol.section;
        const bool isStrong = symbol.binding == STB_GLOBAL;
        // A launcher is private too: it decides whose kernel runs.
        const bool isPrivate = isVariable(sections[at]) ? device[at] && !host[at] && isUsersFunctionStatic(symbol)
                               : isStrong               ? deviceRoots[at]
                                                        : device[at] || launchers[at];
        if (!isPrivate) continue;
        // A virtual table may be the only one in the program.
        if (isStrong || host[at] || launchers[at] || hints.othersMayUseIt || symbol.name.starts_with("_ZT")) {
            exports.push_back(symbol);
            exports.back().binding = STB_WEAK;
        }
        makeLocal(object, symbol);
    }
    symbols.insert(symbols.end(), exports.begin(), exports.end());
}

void bridgeBuilds(ElfObject& vector, ElfObject& cube) {
    std::map<std::string, size_t> placeholders;
    std::map<std::string, size_t> variables;
    for (size_t i = 0; i < vector.symbols().size(); ++i) {
        const Symbol& symbol = vector.symbols()[i];
        if (std::string kernel = kernelOf(symbol, kRunOnCube); !kernel.empty()) placeholders[std::move(kernel)] = i;
        if (isNamedVariable(vector, symbol)) variables[symbol.name] = i;
    }
    Bridges bridges;
    for (size_t i = 0, count = cube.symbols().size(); i < count; ++i) {
        const Symbol symbol = cube.symbols()[i];
        const bool isShared = isNamedVariable(cube, symbol);
        // The linker merges an inline variable by its name.
        if (symbol.section == 0 || (isShared && symbol.binding != STB_LOCAL && symbol.binding != STB_GLOBAL)) continue;
        if (const auto placeholder = placeholders.find(kernelOf(symbol, kRun)); placeholder != placeholders.end()) {
            bridges.add(vector, placeholder->second, cube, i);
        } else if (const auto variable = variables.find(symbol.name);
                   isShared && variable != variables.end() && vector.symbols()[variable->second].size == symbol.size) {
            bridges.add(cube, i, vector, variable->second);
        }
        if (symbol.binding != STB_LOCAL) makeLocal(cube, cube.symbols()[i]);
    }
    bridges.redirectReferences();
    for (uint32_t i = 0; i < cube.sections().size(); ++i) {
        if (runsAtStartOrExit(cube.sections()[i])) cube.emptySection(i);
    }
}

}  // namespace belay::compiler
