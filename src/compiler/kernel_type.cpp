#include "compiler/kernel_type.h"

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

// The bits of Evidence.
constexpr uint8_t kMatmulObject = 1;
constexpr uint8_t kCube = 2;
constexpr uint8_t kVector = 4;

struct Declaration {
    size_t first;
    size_t end;
    std::vector<std::string_view> names = {};
    uint8_t evidence = 0;
};

// A declaration with the names by which code can reach it. A member defined outside its class goes under the class,
// since names like Process say nothing about whose they are.
Declaration readDeclaration(const Tokens& tokens, size_t first, size_t end) {
    Declaration declaration = {first, end};
    for (size_t i = first; i < end && tokens[i] != "{"; i = tokens.after(i)) {
        size_t name = Tokens::kNone;
        if (isOneOf(tokens[i].text, {"class", "struct", "using"}) && !isOneOf(tokens[i - 1].text, {"<", ","})) {
            name = i + 1;
        } else if (tokens[i] == "(" || (tokens[i] == ";" && tokens[first] == "typedef")) {
            name = tokens[i - 1] == ">" ? tokens.openingAngle(i - 1) - 1 : i - 1;
            if (tokens[name - 1] == "~") --name;
            if (tokens[name - 1] == "::") name = tokens[name - 2] == ">" ? tokens.openingAngle(name - 2) - 1 : name - 2;
        }
        if (tokens[name].isWord() && !tokens[name].text.starts_with("__"))
            declaration.names.push_back(tokens[name].text);
    }
    return declaration;
}

// The user's declarations at namespace scope, kernels aside.
std::vector<Declaration> readDeclarations(const TranslationUnit& unit) {
    const Tokens& tokens = unit.tokens();
    std::vector<Declaration> declarations;
    size_t first = 0;
    bool isNamespace = false;
    for (size_t i = 0; i < tokens.size();) {
        isNamespace |= tokens[i] == "namespace";
        const bool opensScope = tokens[i] == "{" && (isNamespace || tokens[i - 1].kind == TokenKind::Literal);
        const size_t next = opensScope ? i + 1 : tokens.after(i);
        const bool isMemberInitialiser = tokens[i] == "{" && isOneOf(tokens[next].text, {",", "{"});
        if (isOneOf(tokens[i].text, {";", "{", "}"}) && !isMemberInitialiser) {
            if (!isNamespace && unit.isUserCode(i) && findToken(tokens, first, i, marker::kGlobal) == Tokens::kNone) {
                declarations.push_back(readDeclaration(tokens, first, next));
            }
            first = next;
            isNamespace = false;
        }
        i = next;
    }
    return declarations;
}

// Whether the token may name something at namespace scope.
bool isReference(const Tokens& tokens, size_t index) {
    return tokens[index].isWord() && tokens[index - 1] != "." && tokens[index - 1] != "->";
}

uint8_t evidenceOf(const std::unordered_map<std::string_view, uint8_t>& evidence, std::string_view name) {
    const auto found = evidence.find(name);
    return found == evidence.end() ? 0 : found->second;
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

KernelTypeGuesser::KernelTypeGuesser(const TranslationUnit& unit) : tokens_(unit.tokens()) {
    std::vector<Declaration> declarations = readDeclarations(unit);
    for (const Declaration& declaration : declarations) {
        userHasOwnMatmul_ |= std::ranges::count(declaration.names, "Matmul") != 0;
    }
    std::unordered_map<std::string_view, std::vector<Declaration*>> users;
    std::vector<Declaration*> pending;
    for (Declaration& declaration : declarations) {
        declaration.evidence = evidenceIn(declaration.first, declaration.end);
        pending.push_back(&declaration);
        for (size_t i = declaration.first; i < declaration.end; ++i) {
            if (isReference(tokens_, i)) users[tokens_[i].text].push_back(&declaration);
        }
    }
    // Evidence spreads from a declaration to its users. It only grows, so each is visited once for each bit at most.
    const auto grows = [](Evidence& evidence, Evidence more) {
        const bool isNew = (more & ~evidence) != 0;
        evidence |= more;
        return isNew;
    };
    while (!pending.empty()) {
        const Declaration& declaration = *pending.back();
        pending.pop_back();
        for (const std::string_view name : declaration.names) {
            if (!grows(declared_[name], declaration.evidence)) continue;
            for (Declaration* user : users[name]) {
                if (grows(user->evidence, declaration.evidence)) pending.push_back(user);
            }
        }
    }
    for (size_t i = 0; i < tokens_.size(); ++i) {
        if (tokens_[i] != ">" || !opensLaunch(tokens_, i + 1)) continue;
        const size_t angle = tokens_.openingAngle(i);
        launched_[tokens_[angle - 1].text] |= evidenceIn(angle, i);
    }
}

KernelTypeGuesser::Evidence KernelTypeGuesser::evidenceAt(size_t index) const {
    const std::string_view name = tokens_[index].text;
    const std::string_view scope = tokens_[index - 1] == "::" ? tokens_[index - 2].text : "";
    if (name == "Matmul" && tokens_[index + 1] == "<" &&
        (!userHasOwnMatmul_ || isOneOf(scope, {"AscendC", "matmul"}))) {
        return kMatmulObject;
    }
    if (isOneOf(scope, {"TPosition", "QuePosition", "Hardware"})) {
        if (isOneOf(name, {"A1", "B1", "A2", "B2", "C2", "CO1", "L0A", "L0B", "L0C"})) return kCube;
        if (isOneOf(name, {"VECIN", "VECOUT", "VECCALC", "UB"})) return kVector;
    }
    if (startsWithOneOf(name, {"Mmad", "LoadData", "load_cbuf_to_", "copy_gm_to_cbuf", "copy_matrix_cc_"}) ||
        isOneOf(name, {"Fixpipe", "MatmulImpl", "mad"})) {
        return kCube;
    }
    return startsWithOneOf(name, {"copy_gm_to_ubuf", "copy_ubuf_to_"}) ? kVector : 0;
}

KernelTypeGuesser::Evidence KernelTypeGuesser::evidenceIn(size_t first, size_t end) const {
    Evidence evidence = 0;
    for (size_t i = first; i < end; ++i) {
        if (tokens_[i].isWord()) evidence |= evidenceAt(i);
        if (isReference(tokens_, i)) evidence |= evidenceOf(declared_, tokens_[i].text);
    }
    return evidence;
}

KernelType KernelTypeGuesser::guess(const Function& kernel) const {
    const size_t global = findToken(tokens_, kernel.first, kernel.end, marker::kGlobal);
    const bool cubeOnlyIsDefined = tokens_[global + 2] != "ASCENDC_CUBE_ONLY";
    const Evidence evidence =
        evidenceIn(kernel.first, tokens_.after(kernel.end)) | evidenceOf(launched_, tokens_[kernel.name].text);
    if ((evidence & kMatmulObject) != 0) return cubeOnlyIsDefined ? KernelType::Cube : KernelType::Mixed1To2;
    if ((evidence & kCube) == 0) return KernelType::Vector;
    return (evidence & kVector) != 0 ? KernelType::Mixed1To2 : KernelType::Cube;
}

}  // namespace belay::compiler
