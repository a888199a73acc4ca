#include "cli/package/build_request.h"

#include "cli/target.h"
#include "compiler/error.h"
#include "compiler/files.h"

namespace belay::cli {
namespace {

namespace fs = std::filesystem;
using compiler::Error;

void findOperatorFolders(const fs::path& folder, Paths& found) {
    const auto has = [&](const char* part) { return fs::is_directory(folder / part); };
    if (has("op_host") && (has("op_kernel") || has("op_api") || has("op_host/op_api"))) {
        found.insert(fs::canonical(folder));
        return;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (entry.is_directory() && !isPassedOver(entry)) findOperatorFolders(entry, found);
    }
}

Paths operatorsUnder(const std::string& folder) {
    if (!fs::is_directory(folder)) throw Error("{} is not a folder", folder);
    Paths found;
    findOperatorFolders(folder, found);
    if (found.empty()) throw Error("no folder under {} has both an op_host and an op_kernel", folder);
    return found;
}

}  // namespace

Words BuildRequest::hostFlagsFor(const Paths& sources, const Checkout& checkout) const {
    Paths involved = operators;
    for (const fs::path& source : sources) involved.insert(checkout.operatorAround(source));
    involved.erase(fs::path());
    return hostFlags + checkout.hostFlags(involved) + linkFlags;
}

BuildRequest parseBuildRequest(const Words& words) {
    BuildRequest request;
    if (const std::string soc = compiler::environmentVariable("BELAY_SOC"); !soc.empty()) request.soc = &socNamed(soc);
    for (auto word = words.begin(); word != words.end(); ++word) {
        const std::string name = word->starts_with("--") ? word->substr(0, word->find('=')) : *word;
        const bool isOwn = compiler::isOneOf(name, {"--out", "--soc", "--arch"});
        Words flag = {*word};
        if ((isOwn && name == *word) || compiler::takesSeparateValue(*word)) {
            if (word + 1 == words.end()) throw Error("{} needs a value", *word);
            flag.push_back(*++word);
        }
        const std::string value = flag.size() > 1 ? flag[1] : flag[0].substr(flag[0].find('=') + 1);
        if (name == "--out") {
            request.out = value;
        } else if (isOwn) {
            request.soc = name == "--soc" ? &socNamed(value) : &chip::defaultSoc(architectureNamed(value).id);
        } else if (!name.starts_with('-')) {
            request.operators.merge(operatorsUnder(name));
        } else if (compiler::startsWithOneOf(name, {"-l", "-L", "-Wl,"})) {
            request.linkFlags += flag;
        } else {
            request.kernelFlags += flag;
            if (compiler::startsWithOneOf(name, {"-I", "-D", "-U", "-i", "-g"})) request.hostFlags += flag;
        }
    }
    return request;
}

}  // namespace belay::cli
