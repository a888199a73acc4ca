#include "compiler/translation_unit.h"

#include <fmt/core.h>

#include <unordered_map>

#include "compiler/kernel_type.h"
#include "compiler/text.h"

namespace belay::compiler {
namespace {

constexpr size_t kNone = Tokens::kNone;

bool isPerCoreMacro(std::string_view name) {
    return isOneOf(name, {"SPLIT_CORE_CUBE", "SPLIT_CORE_VEC"}) ||
           (name.starts_with("__DAV_") && (name.ends_with("_CUBE__") || name.ends_with("_VEC__")));
}

// Whether the g_coreType at `index` is only compared in the condition of an `if` that can wait until run time.
bool isRunTimeCondition(const Tokens& tokens, size_t index) {
    const bool isCompared = (tokens[index + 2] == "=" && isOneOf(tokens[index + 1].text, {"=", "!"})) ||
                            (tokens[index - 1] == "=" && isOneOf(tokens[index - 2].text, {"=", "!"}));
    for (size_t i = index - 1; isCompared && i < index && !isOneOf(tokens[i].text, {";", "{", "}", "<", "["}); --i) {
        if (tokens[i].closesGroup())
            i = tokens.partner(i);
        else if (tokens[i] == "(" && isOneOf(tokens[i - 1].text, {"if", marker::kConstexpr}))
            return true;
    }
    return false;
}

bool opensClass(const Tokens& tokens, size_t brace) {
    for (size_t i = brace - 1; i < brace && !isOneOf(tokens[i].text, {";", "{", "}"}); --i) {
        if (isOneOf(tokens[i].text, {"class", "struct", "union"})) return true;
    }
    return false;
}

// Whether the linker allows only one definition of a function that stands outside any class.
bool isOutOfLine(const Tokens& tokens, const Function& function) {
    for (size_t i = function.first; i < function.name; ++i) {
        if (isOneOf(tokens[i].text, {"inline", "__inline__", "static", "constexpr", marker::kGlobal})) return false;
        if (tokens[i] == "template" && tokens[i + 2] != ">") return false;
    }
    return tokens[function.end] == "{";
}

}  // namespace

TranslationUnit::TranslationUnit(std::string preprocessed, const UnitOptions& options)
    : text_(std::move(preprocessed)), tokens_(text_, TextForm::Preprocessed) {
    classifyFiles(options);
    findDeclarations();
    findCoreDependence(options);
    resolveTypes(options);
}

bool TranslationUnit::mayRunOn(CoreKind kind) const {
    const KernelType otherOnly = kind == CoreKind::Cube ? KernelType::Vector : KernelType::Cube;
    return std::any_of(kernels_.begin(), kernels_.end(), [&](const Kernel& kernel) {
        return tokens_[kernel.function.end] == "{" && kernel.type != otherOnly;
    });
}

void TranslationUnit::classifyFiles(const UnitOptions& options) {
    const std::vector<SourceFile>& files = tokens_.files();
    std::vector<bool> hasDeviceCode(files.size());
    for (size_t i = 0; i < tokens_.size(); ++i) {
        if (tokens_[i] == marker::kDevice || tokens_[i] == marker::kGlobal) hasDeviceCode[tokens_[i].file] = true;
    }
    for (size_t i = 0; i < files.size(); ++i) {
        isUserFile_.push_back(!files[i].path.starts_with(options.belayHeaders) &&
                              (!files[i].isSystem || hasDeviceCode[i]));
    }
}

void TranslationUnit::findDeclarations() {
    std::vector<bool> openBracesAreClasses = {false};
    for (size_t i = 0; i < tokens_.size(); ++i) {
        if (tokens_[i] == "{") {
            openBracesAreClasses.push_back(opensClass(tokens_, i));
        } else if (tokens_[i] == "}" && openBracesAreClasses.size() > 1) {
            openBracesAreClasses.pop_back();
        } else if (tokens_[i] == marker::kGlobal) {
            const std::optional<Function> function = findFunction(tokens_, i);
            if (!function || function->parameters == kNone) tokens_.refuse(i, "__global__ must qualify a function");
            if (kernels_.empty() || kernels_.back().function.end != function->end)
                kernels_.push_back({*function, {}, {}});
        } else if (!isUserCode(i)) {
            continue;
        } else if (tokens_[i] == marker::kTaskType) {
            taskTypes_.push_back(i);
        } else if (tokens_[i] == "template") {
            hasExplicitInstantiation_ |= tokens_[i + 1] != "<" && isOneOf(tokens_[i - 1].text, {";", "{", "}"});
        } else if (tokens_[i] == marker::kDevice && !openBracesAreClasses.back()) {
            const std::optional<Function> function = findFunction(tokens_, i);
            if (function && isOutOfLine(tokens_, *function)) {
                outOfLineDeviceFunctions_.emplace_back(tokens_[function->name].text);
            }
        }
    }
}

// Preprocessing leaves no trace of a macro that was only tested, so this reads the files again.
void TranslationUnit::findCoreDependence(const UnitOptions& options) {
    bool namesCoreType = false;
    for (const SourceFile& file : tokens_.files()) {
        if (!file.wasRead || file.path.starts_with(options.belayHeaders)) continue;
        const std::string source = options.readSource(file.path);
        if (!contains(source, "__DAV_") && !contains(source, "SPLIT_CORE_") && !contains(source, "g_coreType"))
            continue;
        const Tokens raw(source, TextForm::Raw);
        for (size_t i = 0; i < raw.size(); ++i) {
            dependsOnCoreKind_ |= isPerCoreMacro(raw[i].text) && raw[i - 1] != "define" && raw[i - 1] != "undef";
            namesCoreType |= raw[i] == "g_coreType";
        }
    }
    for (size_t i = 0; namesCoreType && i < tokens_.size(); ++i) {
        dependsOnCoreKind_ |= tokens_[i] == marker::kCoreType && isUserCode(i) && !isRunTimeCondition(tokens_, i);
    }
}

size_t TranslationUnit::findTaskTypeIn(const Function& kernel) const {
    const auto next = std::ranges::upper_bound(taskTypes_, kernel.end);
    return next != taskTypes_.end() && *next < tokens_.after(kernel.end) ? *next : kNone;
}

// There it speaks for the whole file.
size_t TranslationUnit::findTaskTypeOutsideKernels() const {
    auto kernel = kernels_.begin();
    size_t endOfBodies = 0;
    for (const size_t index : taskTypes_) {
        for (; kernel != kernels_.end() && kernel->function.end < index; ++kernel) {
            endOfBodies = std::max(endOfBodies, tokens_.after(kernel->function.end));
        }
        if (index >= endOfBodies) return index;
    }
    return kNone;
}

void TranslationUnit::resolveTypes(const UnitOptions& options) {
    const auto coresOf = [&](const Function& f) { return findToken(tokens_, f.first, f.end, marker::kCores); };
    std::unordered_map<std::string_view, size_t> declaredCores;
    for (const Kernel& kernel : kernels_) {
        const size_t cores = tokens_[kernel.function.end] == ";" ? coresOf(kernel.function) : kNone;
        if (cores != kNone) declaredCores.emplace(tokens_[kernel.function.name].text, cores);
    }
    const size_t filesTaskType = findTaskTypeOutsideKernels();
    std::optional<KernelTypeGuesser> guesser;
    for (Kernel& kernel : kernels_) {
        if (tokens_[kernel.function.end] != "{") continue;
        size_t cores = coresOf(kernel.function);
        const auto declared = declaredCores.find(tokens_[kernel.function.name].text);
        if (cores == kNone && declared != declaredCores.end()) cores = declared->second;
        const size_t ownTaskType = findTaskTypeIn(kernel.function);
        const size_t taskType = ownTaskType != kNone ? ownTaskType : filesTaskType;
        if (cores != kNone) {
            const std::string ratio = spellInside(tokens_, cores + 1);
            kernel.typeExpression = fmt::format("::belay::device::kernelTypeOf<{}>()", ratio);
            kernel.type = kernelTypeSpelled(ratio);
        } else if (taskType != kNone) {
            const std::string value = spellInside(tokens_, taskType + 1);
            kernel.typeExpression = fmt::format("::belay::device::kernelTypeOf({})", value);
            kernel.type = kernelTypeSpelled(value);
        } else {
            if (!options.kernelType && !guesser) guesser.emplace(*this);
            kernel.type = options.kernelType ? *options.kernelType : guesser->guess(kernel.function);
            kernel.typeExpression = fmt::format("::belay::device::KernelType({})", static_cast<int>(*kernel.type));
        }
    }
}

}  // namespace belay::compiler
