// `belay test`: the GoogleTest suites that an operator of a library keeps in tests/ut.
#include <fmt/format.h>

#include "chip/families.h"
#include "cli/commands.h"
#include "cli/package/build_request.h"
#include "cli/package/bundle.h"
#include "cli/package/cmake_calls.h"
#include "cli/package/host_library.h"
#include "cli/package/kernel_settings.h"
#include "cli/package/sources.h"
#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/program_cache.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTestHelp = R"(Usage: belay test FOLDER... [OPTIONS] [-- GOOGLETEST_OPTIONS]

Builds and runs the unit tests of the operators under these folders of a library: those of tiling and shapes in
tests/ut/op_host, and those of kernels in tests/ut/op_kernel, with the checker on. It needs GoogleTest, and works in the
library's folder `build`. The options are those of `belay build`, without --out.

Examples:
  belay test ops-math/math/cholesky --soc Ascend910B1
  belay test ops-math/math/add --arch dav-3510 -- --gtest_filter='*Tiling*'
)";

// The folder of a library's fakers and helpers.
fs::path harnessOf(const fs::path& library) {
    for (const fs::path& header : filesUnder(library / "tests/ut", {".h"})) {
        if (header.parent_path().filename() == "common") return header.parent_path().parent_path();
    }
    return library / "tests/ut";
}

Paths testsIn(const fs::path& folder, chip::Arch arch) {
    Paths tests = filesUnder(folder, {".cpp"});
    std::erase_if(tests, [&](const fs::path& test) {
        const bool isOtherChips =
            test.parent_path().filename().string().starts_with("arch") && !isFolderOf(test.parent_path(), arch);
        return isOtherChips || isInAclnnLayer(test.lexically_relative(folder)) ||
               !test.filename().string().starts_with("test_");
    });
    return tests;
}

class OperatorTests {
public:
    OperatorTests(const BuildRequest& request, const fs::path& folder, const fs::path& library)
        : request_(request),
          folder_(folder),
          harness_(harnessOf(library)),
          work_(library / "build" / harness_.lexically_relative(library)),
          checkout_({folder}, request.hostFlags, work_ / folder.filename()),
          soc_(request.chosenSoc()) {
        request_.operators = {folder};
        family_ = std::ranges::find_if(chip::kFamilies, [&](const auto& each) {
                      return chip::isOfFamily(soc_, each.first);
                  })->first;
    }

    // False if there are none for this chip. Throws ToolFailure if they fail.
    bool run(const std::string& part, const Words& arguments) {
        Paths tests = testsIn(folder_ / "tests/ut" / part, soc_.arch->id);
        const std::optional<Words> options = part == "op_kernel" ? statedOptions() : Words();
        if (tests.empty() || !options) return false;
        if (host_.empty()) buildHost();
        // The tests find their data by paths that count from here.
        fs::create_directories(work_ / part);
        fs::current_path(work_ / part);
        Words flags = {"-w",
                       "-fpermissive",
                       "-fno-access-control",
                       "-DBUILD_SOC_VERSION=" + family_,
                       fmt::format("-DUT_SOC_VERSION=\"{}\"", soc_.name),
                       "-I" + compiler::Installation::ofThisProgram().headers() + "/base/context_builder"};
        flags += includeFlags(part);
        const Words helpers = buildHelpers(tests, flags, part);
        flags += Words{"-I", folder_ / "tests/ut" / part} + hostFlags_;
        if (part == "op_kernel") flags += *options + kernelFlags(tests);
        compiler::runTool(Words{compiler::Installation::ofThisProgram().command(), "run", "--soc", soc_.name} + flags +
                          Words(tests.begin(), tests.end()) + helpers +
                          Words{"-Wl,--no-as-needed", host_, "-lgtest_main", "-lgtest", "--"} + arguments);
        return true;
    }

private:
    void buildHost() {
        const Paths sources = hostSourcesFor({folder_}, checkout_, soc_.arch->id).files;
        hostFlags_ = request_.hostFlagsFor(sources, checkout_);
        fs::create_directories(checkout_.generatedFolder());
        host_ = checkout_.generatedFolder() / "libop_host.so";
        buildHostLibrary(sources, hostFlags_, checkout_, host_);
    }

    Words includeFlags(const std::string& part) const {
        return {"-I", harness_ / "common", "-I", harness_ / part, "-I", checkout_.libraryOf(folder_) / "common/inc"};
    }

    // Those whose headers the tests include. They are the same for many operators, so the cache has them.
    Words buildHelpers(const Paths& tests, const Words& flags, const std::string& part) const {
        Paths all = tests;
        Words helpers;
        for (std::vector<fs::path> pending(tests.begin(), tests.end()); !pending.empty();) {
            Bundle reached = {
                .type = "", .entry = "", .source = pending.back(), .options = includeFlags(part), .records = ""};
            pending.pop_back();
            reached.gatherFiles();
            for (const auto& [name, text] : reached.files) {
                const fs::path source = fs::path(name).replace_extension(".cpp");
                if (!name.starts_with(harness_.string()) || !fs::exists(source) || !all.insert(source).second) continue;
                pending.push_back(source);
                helpers.push_back(source);
            }
        }
        if (helpers.empty()) return {};
        std::ranges::sort(helpers);
        const Words command = Words{"-shared"} + flags + Words{"-x", "host-c++"} + helpers;
        const std::string library = checkout_.generatedFolder() / ("lib" + part + "_helpers.so");
        compiler::writeFile(library, compiler::readFile(compiler::buildWithCache(toolchainFor(command), command).path));
        return {library};
    }

    // Empty if the kernel's tests are for other chips.
    std::optional<Words> statedOptions() const {
        std::optional<Words> options;
        bool isStated = false;
        for (const CMakeCall& call : cmakeCallsIn(folder_ / "tests/ut/op_kernel", [](const Words&) { return true; })) {
            if (!compiler::isOneOf(call.name, {"addoptestcase", "addopstestcase"})) continue;
            isStated = true;
            const auto isChosen = [&](const std::string& word) { return inLowerCase(word).starts_with(family_); };
            if (options || std::ranges::none_of(call.arguments, isChosen)) continue;
            options = optionsThatCount(call.arguments);
        }
        return isStated ? options : Words();
    }

    // Adds the kernel's source, unless a test includes it.
    Words kernelFlags(Paths& tests) const {
        const std::string name = folder_.filename();
        const Json operators = describeOperators({host_});
        const auto named =
            std::ranges::find_if(operators, [&](const Json& each) { return each.at("snakeName") == name; });
        const Json& described = named != operators.end() ? *named : operators.front();
        const StatedSettings settings =
            kernelSettingsOf(described.at("type"), family_, folder_, checkout_.libraryOf(folder_));
        const std::string source =
            fs::exists(settings.source)
                ? settings.source.string()
                : findKernelSource(sourcesOf({folder_}, "op_kernel", false), name, name, soc_.arch->id);

        Words flags = Words{"--kernel-test"} + settings.options + request_.kernelFlags;
        bool isIncluded = source.empty();
        for (const fs::path& test : tests) {
            const std::string text = compiler::readFile(test);
            isIncluded |= std::ranges::any_of(includedNamesIn(text), [](auto each) { return each.ends_with(".cpp"); });
            flags += checkout_.kernelFlags(test);
        }
        if (!isIncluded) {
            tests.insert(source);
            flags += checkout_.kernelFlags(source);
        }
        // The tests may bring a header in place of the one that is made from the host's records.
        if (const fs::path own = folder_ / "tests/ut/op_kernel" / (name + "_tiling.h"); fs::exists(own))
            return flags + Words{"-include", "kernel_operator.h", "-include", own};
        const fs::path header = checkout_.generatedFolder() / (name + "_tiling_data.h");
        const bool namesRecord =
            compiler::contains(compiler::tryReadFile(source).value_or(""), "REGISTER_TILING_DEFAULT");
        compiler::writeFile(header, "#pragma once\n" + (namesRecord ? "" : described.value("records", "")));
        return flags + Words{"-idirafter", header.parent_path(), "-include", header};
    }

    BuildRequest request_;
    fs::path folder_;
    fs::path harness_;
    fs::path work_;
    Checkout checkout_;
    const chip::Soc& soc_;
    std::string family_;
    std::string host_;
    Words hostFlags_;
};

}  // namespace

void testOperators(const Words& words) {
    const auto divider = std::ranges::find(words, "--");
    const Words own(words.begin(), divider);
    if (std::ranges::count(own, "--help") + std::ranges::count(own, "-h") != 0) return fmt::print("{}", kTestHelp);
    const BuildRequest request = parseBuildRequest(own);
    if (request.operators.empty() || !request.out.empty()) throw compiler::Error("the usage is `belay test FOLDER...`");
    const fs::path start = fs::current_path();
    Words failed;
    size_t passed = 0;
    for (const fs::path& folder : request.operators) {
        const fs::path library = Checkout({folder}, {}, {}).libraryOf(folder);
        OperatorTests tests(request, folder, library.empty() ? folder : library);
        for (const char* part : {"op_host", "op_kernel"}) {
            try {
                passed += tests.run(part, Words(divider + (divider != words.end() ? 1 : 0), words.end())) ? 1 : 0;
            } catch (const compiler::ToolFailure&) {
                failed.push_back(fmt::format("{} ({})", folder.filename().string(), part));
            }
            fs::current_path(start);
        }
    }
    if (!failed.empty())
        throw compiler::Error("{} of {} suites failed: {}", failed.size(), failed.size() + passed,
                              fmt::join(failed, ", "));
    if (passed == 0) throw compiler::Error("no folder tests/ut has a test for {}", request.chosenSoc().name);
    fmt::print("{0} of {0} suites passed\n", passed);
}

}  // namespace belay::cli
