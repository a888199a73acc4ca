#include "cli/package/kernel_build.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "chip/families.h"
#include "cli/package/template_tables.h"
#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/program_cache.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKeyMark = "belay_tiling_key(";
constexpr std::string_view kRecordMark = "belay_default_record(";
constexpr std::string_view kReadMark = "belay_reads_record";
constexpr std::string_view kChosenKeys = "--tiling_key=";

// What the preprocessed source shows.
struct KernelOutline {
    Words templateFlags;      // empty unless it is a template
    std::set<uint64_t> keys;  // empty unless all are known
    std::string lateRecord;   // a default record that is registered only after it is read
    bool registersRecord = false;
};

bool anyFileMentions(const Bundle& bundle, std::string_view word) {
    return std::ranges::any_of(bundle.files, [&](const auto& file) { return compiler::contains(file.second, word); });
}

// Empty unless each is a plain number.
std::set<uint64_t> keysMarkedIn(const std::string& text) {
    std::set<uint64_t> keys;
    for (size_t at = text.find(kKeyMark); at != std::string::npos; at = text.find(kKeyMark, at + 1)) {
        const size_t first = text.find_first_not_of("( ", at + kKeyMark.size());
        char* end = nullptr;
        keys.insert(std::strtoull(&text[first], &end, 0));
        if (end == &text[first] || text[text.find_first_not_of("uUlL) ", end - text.data())] != '@') return {};
    }
    return keys;
}

std::string lateRecordIn(const std::string& text) {
    const size_t mark = text.find(kRecordMark);
    if (mark == std::string::npos || mark < text.find(kReadMark)) return "";
    const size_t start = mark + kRecordMark.size();
    return text.substr(start, text.find(")@", start) - start);
}

// The folder in the cache from which a bundle is compiled.
class KernelFolder {
public:
    explicit KernelFolder(const Bundle& bundle) : bundle_(bundle), packed_(bundle.packed()), entry_(packed_) {
        // Where the sources still are as they were, messages name them there.
        const bool isInPlace = std::ranges::all_of(
            bundle.files, [](const auto& file) { return compiler::tryReadFile(file.first) == file.second; });
        root_ = isInPlace ? "" : entry_ / "sources";
        if (compiler::tryReadFile(entry_ / "bundle") != packed_) unpack();
        entry_.markUsed();
    }

    const std::string& path() const { return entry_.path(); }

    std::string build(const KernelVariant& variant) const {
        // The vendor's build makes every __global__ function of the source an inline one, and wraps the entry.
        Words flags = {"--aicore-only", "--npu-arch=" + variant.arch, "-Wno-belay-kernel-call"};
        for (const std::string& macro : variant.macros) flags.push_back("-D" + macro);
        if (!root_.empty()) flags.push_back("-ffile-prefix-map=" + root_ + "=");
        for (const std::string& option : bundle_.optionsUnder(root_)) {
            if (!option.starts_with(kChosenKeys)) flags.push_back(option);
        }
        const KernelOutline outline = outlineOf(flags, variant.key.value_or(0));
        const bool isTemplate = !outline.templateFlags.empty();
        // As in the vendor's build, a kernel that names its own record gets none from the host.
        if (!bundle_.records.empty() && !outline.registersRecord) flags += {"-include", entry_ / "tiling_records.h"};
        // The vendor's compiler has half and its kin built in.
        flags += {"-include", "belay/ascendc/types.h"};
        const uint64_t key = variant.key.value_or(outline.keys.empty() ? 0 : *outline.keys.begin());
        if (variant.key) requireKey(key, outline);

        flags.push_back(fmt::format("-DTILING_KEY_VAR={}UL", key));
        if (!outline.lateRecord.empty())
            flags.push_back(fmt::format("-DGET_TILING_DATA(name,tiling)=GET_TILING_DATA_WITH_STRUCT({},name,tiling)",
                                        outline.lateRecord));
        if (isTemplate) flags += Words{"-include", root_ + bundle_.source} + outline.templateFlags;
        flags += {"-Wl,-z,defs", "-x", "asc",
                  !isTemplate ? root_ + bundle_.source : instanceSource(variant.key.has_value())};
        return compiler::readFile(compiler::buildWithCache(toolchainFor(flags), flags).path);
    }

private:
    std::string instanceSource(bool isKeyed) const { return entry_ / (isKeyed ? "instance.asc" : "any_instance.asc"); }

    void unpack() const {
        entry_.beginChange();
        for (const fs::directory_entry& old : fs::directory_iterator(path())) compiler::removeTree(old.path());
        for (const auto& [name, bytes] : bundle_.files) {
            fs::create_directories(entry_ / "sources" + compiler::folderOf(name));
            compiler::writeFile(entry_ / "sources" + name, bytes);
        }
        compiler::writeFile(entry_ / "tiling_records.h", bundle_.records);
        for (const bool isKeyed : {true, false})
            compiler::writeFile(
                instanceSource(isKeyed),
                fmt::format("#include \"belay/project/template_instance.h\"\nBELAY_KEYED_INSTANCE({}, {})\n",
                            bundle_.entry, isKeyed));
        compiler::writeFile(entry_ / "bundle", packed_);
        entry_.endChange();
    }

    KernelOutline outlineOf(Words flags, uint64_t key) const {
        const bool mayBeTemplate = anyFileMentions(bundle_, "ASCENDC_TPL_ARGS_DECL");
        if (!anyFileMentions(bundle_, "TILING_KEY_") && !anyFileMentions(bundle_, "REGISTER_TILING_DEFAULT") &&
            !mayBeTemplate)
            return {};
        flags.push_back(fmt::format("-DTILING_KEY_VAR={}UL", key));
        const std::string known =
            entry_ / fmt::format("shape-{:x}", std::hash<std::string>()(fmt::format("{}", fmt::join(flags, "\n"))));
        if (const Json saved = Json::parse(compiler::tryReadFile(known).value_or(""), nullptr, false);
            saved.size() == 4)
            return {saved.at(0), saved.at(1), saved.at(2), saved.at(3)};

        const compiler::Toolchain toolchain = toolchainFor(flags);
        const compiler::TemporaryFolder scratch;
        const Words marking = {fmt::format("-DTILING_KEY_IS(key)={}key)@", kKeyMark),
                               fmt::format("-DREGISTER_TILING_DEFAULT(...)={}__VA_ARGS__)@", kRecordMark),
                               fmt::format("-DGET_TILING_DATA(...)={}", kReadMark),
                               "-E",
                               "-P",
                               root_ + bundle_.source,
                               "-o",
                               scratch / "text"};
        const bool isRead = toolchain.runQuietly(toolchain.deviceSourceCommand() + marking).status == 0;
        const std::string text = compiler::tryReadFile(scratch / "text").value_or("");
        KernelOutline outline;
        const bool isTemplate = isRead ? hasTemplateTables(text) : mayBeTemplate;
        // Keys may stand under the macro of one kind of core.
        if (isRead && !isTemplate && !anyFileMentions(bundle_, "__DAV_")) outline.keys = keysMarkedIn(text);
        outline.lateRecord = lateRecordIn(text);
        if (isTemplate) outline.templateFlags = templateTableFlags(text);
        outline.registersRecord = compiler::contains(text, kRecordMark);
        if (isRead)
            compiler::writeFile(
                known,
                Json::array({outline.templateFlags, outline.keys, outline.lateRecord, outline.registersRecord}).dump());
        return outline;
    }

    void requireKey(uint64_t key, const KernelOutline& outline) const {
        if (!outline.keys.empty() && !outline.keys.contains(key))
            throw compiler::Error("the kernel has no TILING_KEY_IS branch for the tiling key {}, only for {}", key,
                                  fmt::join(outline.keys, ", "));
        for (const std::string_view option : bundle_.options) {
            if (option.starts_with(kChosenKeys) &&
                std::ranges::count(compiler::split(option.substr(kChosenKeys.size()), ','), std::to_string(key)) == 0)
                throw compiler::Error("the package was built with {}, which leaves out the tiling key {}", option, key);
        }
    }

    const Bundle& bundle_;
    std::string packed_;
    compiler::CacheEntry entry_;
    std::string root_;
};

// These steer the vendor's debugging tools.
bool isForVendorTools(const std::string& option) {
    return compiler::startsWithOneOf(
        option, {"--save-temp-files", "--oom", "-sanitizer", "--op_debug_config", "--op_relocatable_kernel_binary"});
}

}  // namespace

std::string buildKernel(const Bundle& bundle, const KernelVariant& variant) {
    const KernelFolder folder(bundle);
    // The cache tells programs apart by the current folder too.
    struct Return {
        fs::path to = fs::current_path();
        ~Return() {
            std::error_code ignored;
            fs::current_path(to, ignored);
        }
    } const afterwards;
    fs::current_path(folder.path());
    return folder.build(variant);
}

Bundle bundleOf(const Json& described, const std::string& family, const std::string& source, const Words& options) {
    Bundle bundle = {described.at("type"), described.at("families").at(family).at("entry"), source, options,
                     described.at("records")};
    if (!compiler::isRegularFile(source))
        throw compiler::Error("{} has no kernel: there is no file {}", bundle.type, source);
    std::erase_if(bundle.options, isForVendorTools);
    bundle.gatherFiles();
    return bundle;
}

void checkKernel(const Bundle& bundle, const std::string& family, const Json& combination) try {
    const std::string library = buildKernel(bundle, {chip::socOfFamily(family)->arch->name, combination.at("macros")});
    // A kernel's description holds its name.
    if (!compiler::contains(library, bundle.entry + '\0'))
        throw compiler::Error("{} has no kernel: {} defines no __global__ function called {}", bundle.type,
                              bundle.source, bundle.entry);
} catch (const compiler::ToolFailure&) {
    throw compiler::Error("the kernel of {} does not compile for {} with the types {}", bundle.type, family,
                          fmt::join(combination.at("types").get<Words>(), ", "));
}

void storeKernel(const Bundle& bundle, const std::string& family, const std::string& kernelFolder) {
    const std::string folder = fmt::format("{}/{}/{}", kernelFolder, family, bundle.entry);
    fs::create_directories(folder);
    compiler::writeFile(fmt::format("{}/{}_sources.o", folder, bundle.type), bundle.packed());
}

}  // namespace belay::cli
