#include "compiler/plugin/options.h"

#include <llvm/ADT/StringRef.h>

namespace belay::plugin {
namespace {

bool take(Options& into, llvm::StringRef name, llvm::StringRef value) {
    const std::pair<const char*, bool*> switches[] = {{"auto-sync", &into.autoSync},
                                                      {"discard-cache", &into.discardsCache},
                                                      {"library-kernel", &into.isLibraryKernel},
                                                      {"kernel-test", &into.isKernelTest},
                                                      {"simt", &into.isSimt},
                                                      {"count-lines", &into.countsLines},
                                                      {"watch-floats", &into.watchesFloats},
                                                      {"describe-kernels", &into.describesKernels},
                                                      {"sanitize-device", &into.sanitizesDevice}};
    for (const auto& [known, field] : switches) {
        if (name == known) return !value.getAsInteger(2, *field);
    }
    if (name == "arch") return !value.getAsInteger(10, into.arch);
    if (name == "ub-bytes") return !value.getAsInteger(10, into.ubBytes);
    if (name == "capacity") return !value.getAsInteger(10, into.capacities.emplace_back());
    if (name == "stack-bytes") return !value.getAsInteger(10, into.stackBytes);

    uint8_t number = 0;
    const bool isNumber = !value.getAsInteger(10, number);
    if (name == "headers") {
        into.headers = value;
    } else if (name == "inputs") {
        into.inputsFile = value;
    } else if (name == "stub-headers") {
        into.stubHeaders = value;
    } else if (name == "allow") {
        into.leniencies.emplace(value);
    } else if (name == "vector-macro" || name == "cube-macro") {
        into.macros[static_cast<int>(name == "cube-macro" ? Side::Cube : Side::Vector)].emplace_back(value);
    } else if (name == "kernel-type" && isNumber) {
        into.kernelType = static_cast<KernelType>(number);
    } else if (const std::optional<Rule> rule = compiler::ruleNamed(name); rule && isNumber) {
        into.severities[*rule] = static_cast<Severity>(number);
    } else {
        return false;
    }
    return true;
}

}  // namespace

std::optional<std::string> Options::parse(const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
        const auto [name, value] = llvm::StringRef(argument).split('=');
        if (!take(*this, name, value)) return argument;
    }
    return std::nullopt;
}

Options& options() {
    static Options ofThisProcess;
    return ofThisProcess;
}

}  // namespace belay::plugin
