#include "compiler/program_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <set>

#include "compiler/driver.h"
#include "compiler/error.h"

namespace belay::compiler {
namespace {

namespace fs = std::filesystem;

// The files that something was built from, each with its stamp at that time.
using Stamps = std::map<std::string, std::string>;

constexpr const char* kNeverCurrent = "unknown";

int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

// Differs after any change to the file, even one that restores its modification time.
std::string stampOf(const std::string& path) {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) return "absent";
    return fmt::format("{} {} {} {}", status.st_ino, status.st_size, nanoseconds(status.st_mtim),
                       nanoseconds(status.st_ctim));
}

// Waits for the clock that stamps files to tick. Files changed earlier have earlier times than the result.
int64_t nextFileTime() {
    const auto now = [] {
        timespec time = {};
        clock_gettime(CLOCK_REALTIME_COARSE, &time);
        return nanoseconds(time);
    };
    timespec exact = {};
    clock_gettime(CLOCK_REALTIME, &exact);
    for (int attempt = 0; attempt < 100 && now() <= nanoseconds(exact); ++attempt) usleep(500);
    return now();
}

bool changedSince(const std::string& path, int64_t time) {
    struct stat status = {};
    return stat(path.c_str(), &status) == 0 && nanoseconds(status.st_ctim) >= time;
}

// Everything but files that decides what is built, as fields that end in a zero byte.
std::string keyOf(const Toolchain& toolchain, const Words& commandLine) {
    std::error_code error;
    const std::string here = fs::current_path(error);
    if (error) throw Error("cannot find the current folder: {}", error.message());
    Words fields = {here, toolchain.installation().prefix, toolchain.hostCompiler()};
    for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH"}) {
        fields.push_back(environmentVariable(name));
    }
    fields.push_back(std::to_string(commandLine.size()));
    std::string key;
    for (const std::string& field : fields += commandLine) key.append(field).push_back('\0');
    return key;
}

// A manifest is the key, then a path and a stamp for each file, and last the stamp of the product itself. So one that
// was cut short, or whose product was, does not match.
std::string manifestOf(const std::string& key, const Stamps& inputs, const std::string& product) {
    std::string manifest = key;
    for (const auto& [file, stamp] : inputs) manifest.append(file).append(1, '\0').append(stamp).append(1, '\0');
    return manifest + stampOf(product);
}

// Nothing unless the product and all its inputs are as the manifest says.
std::optional<Stamps> inputsIfCurrent(const std::string& key, const std::string& product) {
    const std::string manifest = tryReadFile(product + ".manifest").value_or("");
    if (!manifest.starts_with(key)) return std::nullopt;
    const std::vector<std::string_view> fields = split(std::string_view(manifest).substr(key.size()), '\0');
    if (fields.size() % 2 == 0 || fields.back() != stampOf(product)) return std::nullopt;
    Stamps inputs;
    for (size_t i = 0; i + 1 < fields.size(); i += 2) {
        const std::string file(fields[i]);
        if (stampOf(file) != fields[i + 1]) return std::nullopt;
        inputs.emplace_hint(inputs.end(), file, fields[i + 1]);
    }
    return inputs;
}

// The files that were used, and the places where a new file would be used in their stead.
std::set<std::string> filesBehindObject(const Toolchain& toolchain, const Translation& translation, int64_t start) {
    const Arguments& arguments = toolchain.arguments();
    std::set<std::string> files(translation.filesRead.begin(), translation.filesRead.end());
    files.insert(translation.source.word);
    Words searched;
    for (const Input& input : arguments.inputs) {
        if (input.isSource() && !std::ranges::count(searched, folderOf(input.word)))
            searched.push_back(folderOf(input.word));
    }
    for (const char* flag : {"-iquote", "-I", "-isystem"}) searched += valuesOf(arguments.preprocessorFlags, flag);
    for (const std::string& origin : searched + Words{toolchain.headerFolder()}) {
        const std::string prefix = origin.ends_with('/') ? origin : origin + "/";
        for (const std::string& file : translation.filesRead) {
            if (!file.starts_with(prefix)) continue;
            for (const std::string& folder : searched) {
                // One that was there and went unread hides nothing, such as op_kernel/add.cpp for op_host/add.cpp.
                const std::string namesake = folder + "/" + file.substr(prefix.size());
                if (access(namesake.c_str(), F_OK) != 0 || changedSince(namesake, start)) files.insert(namesake);
            }
        }
    }
    return files;
}

std::set<std::string> filesBehindLink(const Toolchain& toolchain) {
    std::set<std::string> files;
    Words flags;
    for (const Input& input : toolchain.arguments().inputs) {
        if (input.kind == Input::Kind::LinkerFlag) flags.push_back(input.word);
        if (input.kind == Input::Kind::LinkerFile) files.insert(input.word);
    }
    for (const std::string& folder : valuesOf(flags, "-L")) {
        for (const std::string& name : valuesOf(flags, "-l")) {
            if (name.starts_with(':')) files.insert(folder + "/" + name.substr(1));
            for (const char* type : {"a", "so"}) files.insert(fmt::format("{}/lib{}.{}", folder, name, type));
        }
    }
    return files;
}

class Rebuild {
public:
    Rebuild(const Toolchain& toolchain, const std::string& key, const CacheEntry& entry)
        : toolchain_(toolchain), key_(key), entry_(entry), start_(nextFileTime()) {}

    void run(const std::string& program) {
        std::error_code ignored;
        for (const auto& file : fs::directory_iterator(entry_.path(), ignored)) {
            if (file.path().filename() != "objects") removeTree(file.path());
        }
        makePrivateFolder(entry_ / "objects");
        makePrivateFolder(folderOf(program));

        // A killed build's tools may still be writing, but to a folder of their own.
        const TemporaryFolder work(entry_.path());
        Build build(toolchain_, work / "program", work.path());
        translate(build);
        build.link();
        addToProgram(stampsOf(filesBehindLink(toolchain_)));
        keep(work / "program", program, behindProgram_);
    }

private:
    void translate(Build& build) {
        std::vector<std::pair<Translation*, std::string>> stale;
        size_t index = 0;
        for (Translation& translation : build.translations()) {
            const std::string object =
                entry_ / fmt::format("objects/{}-{}", index++, withExtension(nameOf(translation.source.word), ".o"));
            if (std::optional<Stamps> inputs = inputsIfCurrent(key_, object)) {
                translation.output = object;
                translation.isDone = true;
                addToProgram(*inputs);
            } else {
                stale.emplace_back(&translation, object);
            }
        }
        const std::exception_ptr failure = build.translateAll();
        // A mistake in one source does not waste the work on the others.
        for (const auto& [translation, object] : stale) {
            if (!translation->isDone) continue;
            const Stamps inputs = stampsOf(filesBehindObject(toolchain_, *translation, start_));
            keep(translation->output, object, inputs);
            translation->output = object;
            addToProgram(inputs);
        }
        if (failure) std::rethrow_exception(failure);
    }

    Stamps stampsOf(std::set<std::string> files) const {
        files.insert({toolchain_.installation().command(), toolchain_.hostCompiler()});
        Stamps stamps;
        for (const std::string& file : files) {
            const std::string stamp = stampOf(file);
            // The compiler may have seen either version, and standard input has none.
            stamps[file] = changedSince(file, start_) || file == "-" ? kNeverCurrent : stamp;
        }
        return stamps;
    }

    void addToProgram(const Stamps& inputs) {
        for (const auto& [file, stamp] : inputs) {
            const auto [known, isNew] = behindProgram_.emplace(file, stamp);
            if (known->second != stamp) known->second = kNeverCurrent;
        }
    }

    void keep(const std::string& built, const std::string& product, const Stamps& inputs) const {
        moveFile(built, product);
        writeFile(product + ".manifest", manifestOf(key_, inputs, product));
    }

    const Toolchain& toolchain_;
    const std::string& key_;
    const CacheEntry& entry_;
    const int64_t start_;
    Stamps behindProgram_;
};

}  // namespace

CachedProgram buildWithCache(const Toolchain& toolchain, const Words& commandLine) {
    const std::vector<Input>& inputs = toolchain.arguments().inputs;
    const auto source = std::ranges::find_if(inputs, &Input::isSource);
    const std::string name = source == inputs.end() ? "" : withExtension(nameOf(source->word), "");

    const std::string key = keyOf(toolchain, commandLine);
    CacheEntry entry(key);
    std::string program = entry / ("bin/" + (name.empty() ? "program" : name));
    if (!inputsIfCurrent(key, program)) {
        entry.beginChange();
        Rebuild(toolchain, key, entry).run(program);
        entry.endChange();
    }
    entry.markUsed();
    return {std::move(entry), std::move(program)};
}

}  // namespace belay::compiler
