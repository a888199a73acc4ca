#include "compiler/arguments.h"

#include <cctype>
#include <cstdlib>

#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::compiler {
namespace {

struct Refusal {
    std::string_view flag;
    std::string_view reason;
};

constexpr Refusal kRefusals[] = {

    {"--cce-aicpu-launch-with-interface", "Belay does not support AI CPU kernels"},
    {"--cce-auto-sync-log", "Belay inserts synchronisation as a kernel runs, so compiling has none to log"},
};

constexpr uint64_t kLargestStackBytes = 512 << 10;

// These steer the chip's code generator or choose among the vendor's own simulators. None changes a result.
bool isWithoutEffect(std::string_view name) {
    return isOneOf(
        name, {"--cce-simd-vf-fusion", "--cce-simd-at-voss", "--cce-res-usage",
               "--cce-disable-kernel-global-attr-check", "--cce-aicore-lang", "--cce-enable-print", "--cce-fatobj-link",
               "--cce-mask-opt", "--cce-long-call", "--cce-aicore-input-parameter-size", "--asc-aicore-lang",
               "--cce-soc-core-type", "--sanitizer", "--cce-enable-sanitizer", "--run-mode", "--gcc-toolchain"});
}

Words splitResponseFile(std::string_view text) {
    Words words;
    bool inWord = false;
    char quote = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (quote == 0 && std::isspace(static_cast<unsigned char>(c))) {
            inWord = false;
            continue;
        }
        if (!inWord) words.emplace_back();
        inWord = true;
        if (c == '\\' && i + 1 < text.size()) {
            words.back() += text[++i];
        } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
            quote = quote == 0 ? c : '\0';
        } else {
            words.back() += c;
        }
    }
    return words;
}

void appendExpanded(const Words& words, int depth, Words& result) {
    constexpr int kDeepestNesting = 32;
    for (const std::string& word : words) {
        if (!word.starts_with('@')) {
            result.push_back(word);
        } else if (depth == kDeepestNesting) {
            throw Error("the response file {} includes itself", word.substr(1));
        } else {
            appendExpanded(splitResponseFile(readFile(word.substr(1))), depth + 1, result);
        }
    }
}

Input::Kind kindOfFile(const std::string& path) {
    const std::string extension = extensionOf(path);
    if (isOneOf(extension, {".asc", ".cce", ".ASC"})) return Input::Kind::AscendC;
    if (isOneOf(extension, {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"})) return Input::Kind::Cpp;
    if (isOneOf(extension, {".c", ".s", ".S"})) return Input::Kind::OtherSource;
    return Input::Kind::LinkerFile;
}

bool parseSwitch(std::string_view name, std::string_view value) {
    if (isOneOf(value, {"", "on", "true"})) return true;
    if (isOneOf(value, {"off", "false"})) return false;
    throw Error("unknown value '{}' for {}; the choices are on, off", value, name);
}

device::KernelType parseKernelType(std::string_view name) {
    using enum device::KernelType;
    using Choice = std::pair<std::string_view, device::KernelType>;
    constexpr Choice kChoices[] = {{"vector", Vector}, {"cube", Cube}, {"mix-1-1", Mixed1To1}, {"mix-1-2", Mixed1To2}};
    const Choice* found = std::ranges::find(kChoices, name, &Choice::first);
    if (found != std::end(kChoices)) return found->second;
    throw Error("unknown --kernel-type '{}'; the choices are {}", name,
                listNames(kChoices, std::mem_fn(&Choice::first)));
}

uint64_t parseStackSize(const std::string& text) {
    char* end = nullptr;
    const uint64_t bytes = std::strtoull(text.c_str(), &end, 0);
    if (bytes == 0 || *end != '\0' || bytes > kLargestStackBytes) {
        throw Error("-cce-aicore-stack-size takes 1 to {} bytes, not '{}'", kLargestStackBytes, text);
    }
    return bytes;
}

class Parser {
public:
    Arguments run(const Words& words) {
        for (size_t i = 0; i < words.size(); ++i) {
            Words flag = {words[i]};
            if (takesSeparateValue(words[i])) {
                if (++i == words.size()) throw Error("{} needs a value", flag[0]);
                flag.push_back(words[i]);
            }
            if (flag[0] == "-" || !flag[0].starts_with('-')) {
                addFile(flag[0]);
            } else if (!takeSide(flag) && !takeGoal(flag[0]) && !takeRule(flag[0]) && !takeVendorFlag(flag)) {
                takeHostFlag(flag);
            }
        }
        if (!side_.empty()) throw Error("-X{0}-start has no -X{0}-end", side_);
        // Build systems may repeat a compile flag when they link.
        const bool hasSource = std::any_of(result_.inputs.begin(), result_.inputs.end(), std::mem_fn(&Input::isSource));
        if (linksDeviceCode_ && hasSource) result_.goal = std::min(result_.goal, Goal::Object);
        return std::move(result_);
    }

private:
    void addFile(const std::string& path) {
        if (language_ == "none" && extensionOf(path) == ".aicpu")
            throw Error("{}: Belay does not support AI CPU kernels", path);
        if (language_ == "none" && path == "-") throw Error("say -x asc before - to compile standard input");
        if (language_ == "none") {
            result_.inputs.push_back({path, kindOfFile(path)});
        } else if (isOneOf(language_, {"asc", "cce", "c++"})) {
            result_.inputs.push_back({path, language_ == "c++" ? Input::Kind::Cpp : Input::Kind::AscendC});
        } else {
            result_.inputs.push_back({path, Input::Kind::OtherSource, language_ == "host-c++" ? "c++" : language_});
        }
    }

    // One compile makes the code of both sides, so only macros and sanitizers can be for one of them.
    bool takeSide(const Words& flag) {
        for (const std::string side : {"host", "aicore"}) {
            const bool starts = flag[0] == "-X" + side + "-start";
            if (!starts && flag[0] != "-X" + side + "-end") continue;
            if (starts && !side_.empty()) throw Error("-X{0}-start has no -X{0}-end", side_);
            if (!starts && side_ != side) throw Error("-X{0}-end has no -X{0}-start", side);
            side_ = starts ? side : "";
            return true;
        }
        if (flag[0].starts_with("-fsanitize=")) result_.sanitizesDevice = side_ != "host";
        if (side_.empty() || !startsWithOneOf(flag[0], {"-D", "-U"})) return false;
        const bool defines = flag[0].starts_with("-D");
        const std::string macro = valuesOf(flag, flag[0].substr(0, 2))[0];
        const std::string name = macro.substr(0, macro.find_first_of("=("));
        if (side_ == "aicore") {
            result_.deviceMacros.push_back(defines ? macro : "-" + name);
            return true;
        }
        // The device keeps what the flags for both sides have said.
        const Words earlier = valuesOf(result_.preprocessorFlags, "-D");
        const auto last = std::find_if(earlier.rbegin(), earlier.rend(),
                                       [&](auto& m) { return m.substr(0, m.find_first_of("=(")) == name; });
        const bool isNew = std::ranges::none_of(result_.deviceMacros, [&](auto& m) {
            return isOneOf(m.substr(0, m.find_first_of("=(")), {name, "-" + name});
        });
        if (isNew) result_.deviceMacros.push_back(last != earlier.rend() ? *last : "-" + name);
        return false;
    }

    bool takeRule(std::string_view flag) {
        constexpr std::pair<std::string_view, Severity> kForms[] = {{"-Wno-belay-", Severity::Off},
                                                                    {"-Wno-error=belay-", Severity::Warning},
                                                                    {"-Werror=belay-", Severity::Error}};
        for (const auto& [prefix, severity] : kForms) {
            if (!flag.starts_with(prefix)) continue;
            const std::optional<Rule> rule = ruleNamed(flag.substr(prefix.size()));
            if (!rule)
                throw Error("{} names no rule; the choices are {}", flag, listNames(kRuleNames, std::identity()));
            result_.severities.emplace_back(*rule, severity);
            return true;
        }
        return false;
    }

    bool takeGoal(const std::string& flag) {
        constexpr std::pair<std::string_view, Goal> kGoals[] = {{"-E", Goal::Preprocess},
                                                                {"-M", Goal::Preprocess},
                                                                {"-MM", Goal::Preprocess},
                                                                {"-fsyntax-only", Goal::CheckSyntax},
                                                                {"-S", Goal::Assembly},
                                                                {"-c", Goal::Object},
                                                                {"-dc", Goal::Link},
                                                                {"-lib", Goal::StaticLibrary},
                                                                {"--cce-build-static-lib", Goal::StaticLibrary}};
        for (const auto& [name, goal] : kGoals) {
            if (flag != name) continue;
            result_.goal = std::min(result_.goal, goal);
            linksDeviceCode_ |= flag == "-dc";
            if (flag.starts_with("-M")) result_.dependencyFlags.push_back(flag);
            return true;
        }
        return false;
    }

    bool takeVendorFlag(const Words& flag) {
        const size_t equals = flag[0].find('=');
        const std::string name = flag[0].substr(0, equals);
        const std::string value = equals != std::string::npos ? flag[0].substr(equals + 1)
                                  : flag.size() > 1           ? flag[1]
                                                              : "";
        for (const Refusal& refusal : kRefusals) {
            if (name == refusal.flag) throw Error("{}: {}", name, refusal.reason);
        }
        if (startsWithOneOf(name, {"--npu-", "--tiling-data"}) && value.empty()) throw Error("{} needs a value", name);
        if (name == "--npu-arch") {
            result_.arch = value;
        } else if (name == "--cce-aicore-arch") {
            takeCoreArchitecture(value);
        } else if (name == "--describe-kernels") {
            result_.describesKernels = true;
        } else if (name == "--launch-stubs") {
            result_.stubHeaders = value;
        } else if (isOneOf(name, {"--npu-soc", "--cce-soc-version"})) {
            result_.soc = value;
        } else if (name == "--kernel-type") {
            result_.kernelType = parseKernelType(value);
        } else if (name == "--kernel-test") {
            result_.isKernelTest = parseSwitch(name, value);
        } else if (name == "--enable-simt") {
            result_.isSimt = parseSwitch(name, value);
        } else if (isOneOf(name, {"--aicore-only", "--cce-aicore-only"})) {
            result_.isDeviceOnly = true;
        } else if (name == "--tiling-data") {
            result_.tilingHeaders.push_back(value);
        } else if (name == "--cce-disable-asc-reserved-ubuf") {
            result_.releasesApiUb = true;
        } else if (name == "--cce-disable-vf-stack-reserved-ubuf") {
            result_.releasesStackUb = true;
        } else if (name == "--cce-auto-sync") {
            result_.autoSync = parseSwitch(name, value);
        } else if (name == "--cce-no-dcache-flush") {
            result_.discardsCache = parseSwitch(name, value);
        } else if (name == "-mllvm" && value.starts_with("-cce-aicore-dcci-before-kernel-end=")) {
            result_.discardsCache = !parseSwitch(name, value.substr(value.find('=') + 1));
        } else if (name == "-mllvm" && value.starts_with("-cce-aicore-stack-size=")) {
            result_.stackBytes = parseStackSize(value.substr(value.find('=') + 1));
        } else if (!isWithoutEffect(name) && !(name == "-mllvm" && value.starts_with("-cce-"))) {
            if (name.starts_with("--cce-")) throw Error("Belay does not support {}", name);
            return false;
        }
        return true;
    }

    // The older names, which also say what kind of core a kernel that states none is for.
    void takeCoreArchitecture(std::string_view value) {
        if (value.ends_with("-vec")) result_.kernelType = device::KernelType::Vector;
        if (value.ends_with("-cube")) result_.kernelType = device::KernelType::Cube;
        const std::string_view chip = value.substr(0, value.find('-', value.find('-') + 1));
        result_.arch = chip == "dav-c220" ? "dav-2201" : chip == "dav-c310" ? "dav-3510" : value;
    }

    void takeHostFlag(const Words& flag) {
        const std::string& name = flag[0];
        if (name.starts_with("-o")) {
            result_.output = valuesOf(flag, "-o")[0];
        } else if (name.starts_with("-x")) {
            language_ = valuesOf(flag, "-x")[0];
        } else if (name == "-v") {
            result_.verbose = true;
        } else if (startsWithOneOf(name, {"--version", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-print-",
                                          "--print-"})) {
            result_.queries += flag;
        } else if (name.starts_with("-M") && !name.starts_with("-MJ")) {
            result_.dependencyFlags += flag;
        } else if (startsWithOneOf(
                       name, {"-I", "-D", "-U", "-i", "-Wp,", "-Xpreprocessor", "-nostdinc", "-finput-charset"}) ||
                   isOneOf(name, {"-P", "-C", "-CC", "-H", "-dM", "-dD"})) {
            result_.preprocessorFlags += flag;
        } else if (startsWithOneOf(name,
                                   {"-l", "-L", "-Wl,", "-Xlinker", "-static", "-shared", "--shared", "-fuse-ld="}) ||
                   isOneOf(name, {"-rdynamic", "-s", "-pie", "-no-pie", "-z", "-u", "-T", "-e", "-r"})) {
            for (const std::string& word : flag) result_.inputs.push_back({word, Input::Kind::LinkerFlag});
        } else if (startsWithOneOf(name, {"-std=", "--std="}) && contains(name, "++")) {
            result_.languageFlags += flag;
        } else {
            result_.countsLines |= name == "--coverage";
            result_.commonFlags += flag;
        }
    }

    Arguments result_;
    std::string language_ = "none";
    std::string side_;  // inside -Xhost-start or -Xaicore-start
    bool linksDeviceCode_ = false;
};

}  // namespace

Words expandResponseFiles(const Words& words) {
    Words result;
    appendExpanded(words, 0, result);
    return result;
}

bool takesSeparateValue(std::string_view flag) {
    return isOneOf(flag, {"-o",
                          "-x",
                          "-I",
                          "-D",
                          "-U",
                          "-L",
                          "-l",
                          "-include",
                          "-imacros",
                          "-isystem",
                          "-iquote",
                          "-idirafter",
                          "-isysroot",
                          "-MF",
                          "-MT",
                          "-MQ",
                          "-Xlinker",
                          "-Xpreprocessor",
                          "-Xassembler",
                          "-Xclang",
                          "-mllvm",
                          "-z",
                          "-u",
                          "-T",
                          "-e",
                          "-B",
                          "-target",
                          "--param",
                          "--sysroot",
                          "--npu-arch",
                          "--npu-soc",
                          "--kernel-type",
                          "--tiling-data",
                          "-MJ"});
}

bool isSourceFile(const std::string& path) { return kindOfFile(path) != Input::Kind::LinkerFile; }

Arguments parseArguments(const Words& words) { return Parser().run(expandResponseFiles(words)); }

Words valuesOf(const Words& flags, std::string_view flag) {
    Words values;
    for (size_t i = 0; i < flags.size(); ++i) {
        if (flags[i] == flag && i + 1 < flags.size()) {
            values.push_back(flags[++i]);
        } else if (flags[i].starts_with(flag)) {
            values.push_back(flags[i].substr(flag.size()));
        }
    }
    return values;
}

}  // namespace belay::compiler
