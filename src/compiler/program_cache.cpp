#include "compiler/program_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "compiler/dependencies.h"
#include "compiler/driver.h"
#include "compiler/error.h"

namespace belay::compiler {
namespace {

namespace fs = std::filesystem;

// What something was built from, each with its stamp at that time.
using Stamps = std::map<Dependency, std::string>;

constexpr const char* kNeverCurrent = "unknown";

int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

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
    Words fields = {here, toolchain.installation().prefix, toolchain.hostCompiler(),
                    fmt::format("{} {}", toolchain.arguments().countsLines, toolchain.arguments().watchesFloats)};
    for (const char* name :
         {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX",
          "CCC_OVERRIDE_OPTIONS", "SOURCE_DATE_EPOCH", "LD_RUN_PATH", "BELAY_DEBUGGER"}) {
        fields.push_back(environmentVariable(name));
    }
    const Words words = commandLine + withWordsPassedOn(commandLine);
    fields.push_back(std::to_string(words.size()));
    std::string key;
    for (const std::string& field : fields += words) key.append(field).push_back('\0');
    return key;
}

// A manifest is the key, then each dependency and its stamp, and last the stamp of the product itself. So one that was
// cut short, or whose product was, does not match.
std::string manifestOf(const std::string& key, const Stamps& inputs, const std::string& product) {
    std::string manifest = key;
    for (const auto& [input, stamp] : inputs) {
        manifest.append(1, static_cast<char>(input.kind)).append(input.subject).append(1, '\0');
        manifest.append(stamp).append(1, '\0');
    }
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
        if (fields[i].empty()) return std::nullopt;
        Dependency input = {static_cast<Dependency::Kind>(fields[i][0]), std::string(fields[i].substr(1))};
        if (stampOf(input) != fields[i + 1]) return std::nullopt;
        inputs.emplace_hint(inputs.end(), std::move(input), fields[i + 1]);
    }
    return inputs;
}

class Rebuild {
public:
    Rebuild(const Toolchain& toolchain, const std::string& key, const CacheEntry& entry)
        : toolchain_(toolchain), key_(key), entry_(entry), start_(nextFileTime()), finder_(toolchain) {}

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
        build.link({"-Xlinker", "--dependency-file=" + work / "link.d"});
        addToProgram(stampsOf(finder_.ofLink(tryReadFile(work / "link.d").value_or(""), entry_.path())));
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
                translation.listsInputs = true;
                stale.emplace_back(&translation, object);
            }
        }
        const std::exception_ptr failure = build.translateAll();
        // A mistake in one source does not waste the work on the others.
        for (const auto& [translation, object] : stale) {
            if (!translation->isDone) continue;
            const Stamps inputs = stampsOf(finder_.ofObject(*translation));
            keep(translation->output, object, inputs);
            translation->output = object;
            addToProgram(inputs);
        }
        if (failure) std::rethrow_exception(failure);
    }

    Stamps stampsOf(const Dependencies& inputs) const {
        Stamps stamps;
        for (const Dependency& input : inputs) {
            const std::string stamp = stampOf(input).value_or(kNeverCurrent);
            // The tools may have seen either version.
            stamps[input] = changedSince(input.subject, start_) ? kNeverCurrent : stamp;
        }
        return stamps;
    }

    void addToProgram(const Stamps& inputs) {
        for (const auto& [input, stamp] : inputs) {
            const auto [known, isNew] = behindProgram_.emplace(input, stamp);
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
    DependencyFinder finder_;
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
