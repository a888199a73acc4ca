#include "compiler/kernel_type.h"

#include <map>

#include "compiler/error.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

struct Spellings {
    KernelType type;
    std::string_view option;
    std::string_view ratio;
    std::string_view taskTypes[2];
};

constexpr Spellings kSpellings[] = {
    {KernelType::Vector, "vector", "0, 1", {"KERNEL_TYPE_AIV_ONLY", "KERNEL_TYPE_MIX_AIV_1_0"}},
    {KernelType::Cube, "cube", "1, 0", {"KERNEL_TYPE_AIC_ONLY", "KERNEL_TYPE_MIX_AIC_1_0"}},
    {KernelType::Mixed1To1, "mix-1-1", "1, 1", {"KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_1"}},
    {KernelType::Mixed1To2, "mix-1-2", "1, 2", {"KERNEL_TYPE_MIX_AIC_1_2", "KERNEL_TYPE_MIX_AIC_1_2"}},
};

struct Range {
    size_t first;
    size_t end;
};

using Declarations = std::multimap<std::string_view, Range>;

// Files a declaration under the names by which code can reach it. A member defined outside its class goes under the
// class, since names like Process say nothing about whose they are.
void fileDeclaration(const Tokens& tokens, Range range, Declarations& declarations) {
    for (size_t i = range.first; i < range.end && tokens[i] != "{"; i = tokens.after(i)) {
        size_t name = Tokens::kNone;
        if (isOneOf(tokens[i].text, {"class", "struct", "using"}) && !isOneOf(tokens[i - 1].text, {"<", ","})) {
            name = i + 1;
        } else if (tokens[i] == "(" || (tokens[i] == ";" && tokens[range.first] == "typedef")) {
            name = tokens[i - 1] == ">" ? tokens.openingAngle(i - 1) - 1 : i - 1;
            if (tokens[name - 1] == "~") --name;
            if (tokens[name - 1] == "::") name = tokens[name - 2] == ">" ? tokens.openingAngle(name - 2) - 1 : name - 2;
        }
        if (tokens[name].isWord() && !tokens[name].text.starts_with("__"))
            declarations.emplace(tokens[name].text, range);
    }
}

// The user's declarations at namespace scope, kernels aside.
Declarations indexDeclarations(const TranslationUnit& unit) {
    const Tokens& tokens = unit.tokens();
    Declarations declarations;
    size_t first = 0;
    bool isNamespace = false;
    for (size_t i = 0; i < tokens.size();) {
        isNamespace |= tokens[i] == "namespace";
        const bool opensScope = tokens[i] == "{" && (isNamespace || tokens[i - 1].kind == TokenKind::Literal);
        const size_t next = opensScope ? i + 1 : tokens.after(i);
        const bool isMemberInitialiser = tokens[i] == "{" && isOneOf(tokens[next].text, {",", "{"});
        if (isOneOf(tokens[i].text, {";", "{", "}"}) && !isMemberInitialiser) {
            if (!isNamespace && unit.isUserCode(i) && findToken(tokens, first, i, marker::kGlobal) == Tokens::kNone) {
                fileDeclaration(tokens, {first, next}, declarations);
            }
            first = next;
            isNamespace = false;
        }
        i = next;
    }
    return declarations;
}

struct Evidence {
    bool userHasOwnMatmul = false;
    bool matmulObject = false;
    bool cube = false;
    bool vector = false;

    void add(const Tokens& tokens, size_t i) {
        const std::string_view name = tokens[i].text;
        const bool isPosition =
            tokens[i - 1] == "::" && isOneOf(tokens[i - 2].text, {"TPosition", "QuePosition", "Hardware"});
        const bool isVendors =
            !userHasOwnMatmul || (tokens[i - 1] == "::" && isOneOf(tokens[i - 2].text, {"AscendC", "matmul"}));
        matmulObject |= name == "Matmul" && tokens[i + 1] == "<" && isVendors;
        cube |= startsWithOneOf(name, {"Mmad", "LoadData", "load_cbuf_to_", "copy_gm_to_cbuf", "copy_matrix_cc_"}) ||
                isOneOf(name, {"Fixpipe", "MatmulImpl", "mad"}) ||
                (isPosition && isOneOf(name, {"A1", "B1", "A2", "B2", "C2", "CO1", "L0A", "L0B", "L0C"}));
        vector |= startsWithOneOf(name, {"copy_gm_to_ubuf", "copy_ubuf_to_"}) ||
                  (isPosition && isOneOf(name, {"VECIN", "VECOUT", "VECCALC", "UB"}));
    }
};

Evidence gatherEvidence(const TranslationUnit& unit, const Function& kernel) {
    const Tokens& tokens = unit.tokens();
    Declarations unvisited = indexDeclarations(unit);
    std::vector<Range> pending = {{kernel.first, tokens.after(kernel.end)}};
    // The code may arrive as a template argument of a launch.
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] != ">" || !opensLaunch(tokens, i + 1)) continue;
        const size_t angle = tokens.openingAngle(i);
        if (tokens[angle - 1] == tokens[kernel.name].text) pending.push_back({angle, i});
    }
    Evidence evidence = {.userHasOwnMatmul = unvisited.contains("Matmul")};
    while (!pending.empty()) {
        const Range range = pending.back();
        pending.pop_back();
        for (size_t i = range.first; i < range.end; ++i) {
            if (!tokens[i].isWord()) continue;
            evidence.add(tokens, i);
            if (tokens[i - 1] == "." || tokens[i - 1] == "->") continue;
            while (const auto reached = unvisited.extract(tokens[i].text)) pending.push_back(reached.mapped());
        }
    }
    return evidence;
}

}  // namespace

KernelType parseKernelType(std::string_view name) {
    for (const Spellings& spellings : kSpellings) {
        if (name == spellings.option) return spellings.type;
    }
    throw Error("unknown --kernel-type '{}'; the choices are {}", name,
                listNames(kSpellings, [](const Spellings& spellings) { return spellings.option; }));
}

std::optional<KernelType> kernelTypeSpelled(std::string_view arguments) {
    for (const Spellings& spellings : kSpellings) {
        if (isOneOf(arguments, {spellings.ratio, spellings.taskTypes[0], spellings.taskTypes[1]}))
            return spellings.type;
    }
    return std::nullopt;
}

KernelType guessKernelType(const TranslationUnit& unit, const Function& kernel) {
    const Tokens& tokens = unit.tokens();
    const size_t global = findToken(tokens, kernel.first, kernel.end, marker::kGlobal);
    const bool cubeOnlyIsDefined = tokens[global + 2] != "ASCENDC_CUBE_ONLY";
    const Evidence evidence = gatherEvidence(unit, kernel);
    if (evidence.matmulObject) return cubeOnlyIsDefined ? KernelType::Cube : KernelType::Mixed1To2;
    if (!evidence.cube) return KernelType::Vector;
    return evidence.vector ? KernelType::Mixed1To2 : KernelType::Cube;
}

}  // namespace belay::compiler
