#include "compiler/plugin/inputs.h"

#include <clang/Basic/FileSystemStatCache.h>
#include <clang/Lex/HeaderSearchOptions.h>

#include <mutex>

#include "compiler/plugin/options.h"
#include "compiler/plugin_protocol.h"

namespace belay::plugin {
namespace {

std::string& entries() {
    static std::string list;
    return list;
}

void add(char kind, llvm::StringRef path) {
    static std::mutex betweenPasses;
    const std::lock_guard lock(betweenPasses);
    entries().append(1, kind).append(path).push_back('\0');
}

class Watcher : public clang::FileSystemStatCache {
    std::error_code getStat(llvm::StringRef path, llvm::vfs::Status& status, bool isFile,
                            std::unique_ptr<llvm::vfs::File>* file, llvm::vfs::FileSystem& files) override {
        const std::error_code error = get(path, status, isFile, file, nullptr, files);
        add(isFile && !error ? compiler::kInputRead : compiler::kInputProbed, path);
        return error;
    }
};

}  // namespace

void watchInputs(clang::CompilerInstance& compiler) {
    if (options().inputsFile.empty()) return;
    // The compiler has dropped those that do not exist.
    for (const auto& folder : compiler.getHeaderSearchOpts().UserEntries) add(compiler::kInputProbed, folder.Path);
    compiler.getFileManager().setStatCache(std::make_unique<Watcher>());
}

void recordInputs() {
    if (options().inputsFile.empty()) return;
    // Without the list, the driver keeps nothing.
    llvm::consumeError(llvm::writeToOutput(options().inputsFile, [](llvm::raw_ostream& stream) {
        stream << entries();
        return llvm::Error::success();
    }));
}

}  // namespace belay::plugin
