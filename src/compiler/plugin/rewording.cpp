#include "compiler/plugin/rewording.h"

#include <clang/Basic/DiagnosticSema.h>
#include <llvm/Support/Regex.h>

namespace belay::plugin {

using namespace clang;
using Level = DiagnosticsEngine::Level;

namespace {

constexpr size_t kMostCandidates = 3;

StoredDiagnostic withText(const StoredDiagnostic& part, const Twine& text) {
    return {part.getLevel(), part.getID(), text.str(), part.getLocation(), part.getRanges(), part.getFixIts()};
}

// The text between the quotes of that number, counted from 0.
StringRef quoted(const StoredDiagnostic& part, unsigned number = 0) {
    SmallVector<StringRef> pieces;
    part.getMessage().split(pieces, '\'');
    return 2 * number + 1 < pieces.size() ? pieces[2 * number + 1] : "";
}

const StoredDiagnostic* findPart(const Remark& remark, unsigned id) {
    const auto found = llvm::find_if(remark, [&](const StoredDiagnostic& part) { return part.getID() == id; });
    return found == remark.end() ? nullptr : &*found;
}

bool isCandidate(const StoredDiagnostic& part) { return part.getMessage().starts_with("candidate "); }

// A call that would work, were the function not the other side's.
bool explainWrongSide(Remark& remark, const Origins& origins) {
    const StoredDiagnostic* candidate = findPart(remark, diag::note_ovl_candidate_bad_target);
    const bool isReference = remark.front().getID() == diag::err_ref_bad_target;
    if (candidate == nullptr && !isReference) return false;
    const StoredDiagnostic first = remark.front();
    const StringRef says = isReference ? first.getMessage() : candidate->getMessage();
    const StringRef name = quoted(first);
    const StoredDiagnostic& declaration = candidate != nullptr ? *candidate : remark.size() > 1 ? remark[1] : first;
    const bool isUsers = origins.of(declaration.getLocation()) == Origins::Kind::User;

    std::string text;
    if (says.contains("to __host__ variable")) {
        text =
            ("a kernel cannot use the host variable '" + name + "'; pass its value to the kernel, or make it constexpr")
                .str() +
            tagOf(Rule::HostVariable);
    } else if (says.contains("to __host__ function")) {
        text = ("a kernel cannot call '" + name + "', which is host code; " +
                (isUsers ? "declare it __aicore__" : "the chip has no C or C++ library, so use the Ascend C API"))
                   .str() +
               tagOf(Rule::HostCall);
    } else if (says.contains("to __aicore__ function")) {
        text = ("host code cannot call '" + name + "', which is device code; " +
                (isUsers ? "declare the caller __aicore__, or this function __host__ __aicore__"
                         : "declare the caller __aicore__"))
                   .str();
    } else {
        return false;
    }
    Remark shorter = {withText(first, text)};
    if (isUsers && &declaration != &first) shorter.push_back(withText(declaration, "declared here"));
    remark = std::move(shorter);
    return true;
}

// An API call has many overloads, and clang has a note on each.
void shortenCandidates(Remark& remark, const Origins& origins) {
    const auto isApis = [&](const StoredDiagnostic& part) {
        return isCandidate(part) && origins.isBelays(part.getLocation());
    };
    if (llvm::none_of(remark, isApis)) return;
    SmallVector<StringRef> types;
    const llvm::Regex conflict("deduced conflicting types for parameter '[^']*' \\('([^']*)'.* vs\\. '([^']*)'");
    const auto mixes =
        llvm::find_if(remark, [&](auto& part) { return isApis(part) && conflict.match(part.getMessage(), &types); });
    if (mixes != remark.end()) {
        remark.front() =
            withText(remark.front(), "'" + quoted(remark.front()) + "' takes operands of one element type, but has " +
                                         types[1] + " and " + types[2] + "; convert one of them first");
        llvm::erase_if(remark, isApis);
        return;
    }
    // clang puts the closest candidates first.
    size_t candidates = 0;
    llvm::erase_if(remark,
                   [&](const StoredDiagnostic& part) { return isApis(part) && ++candidates > kMostCandidates; });
}

// Instantiations of Belay's templates lead back to a call of the user's.
void moveToUsersLine(Remark& remark, const Origins& origins) {
    if (!origins.isBelays(remark.front().getLocation())) return;
    const auto users = llvm::find_if(remark, [&](const StoredDiagnostic& part) {
        return part.getMessage().starts_with("in instantiation of") && !origins.isBelays(part.getLocation());
    });
    if (users == remark.end()) return;
    StringRef text = remark.front().getMessage();
    if (const size_t reason = text.rfind("': ");
        remark.front().getID() == diag::err_static_assert_requirement_failed && reason != StringRef::npos) {
        text = text.substr(reason + 3);
    }
    text.consume_front("static assertion failed: ");
    *users = {remark.front().getLevel(), remark.front().getID(), text, users->getLocation(), users->getRanges(), {}};
    remark.erase(remark.begin(), users);
    llvm::erase_if(remark, [&](const StoredDiagnostic& part) { return origins.isBelays(part.getLocation()); });
}

const char* fixFor(unsigned id) {
    switch (id) {
        case diag::err_global_call_not_config:
            return "; launch it as NAME<<<blocks>>>(...)";
        case diag::err_kern_type_not_void_return:
            return "; write the result to global memory";
        case diag::err_cuda_device_exceptions:
            return "; the chip has no exceptions";
        default:
            return "";
    }
}

}  // namespace

std::string tagOf(Rule rule) { return " [-Wbelay-" + std::string(compiler::nameOf(rule)) + "]"; }

StoredDiagnostic reworded(Level level, const Diagnostic& diagnostic) {
    const StoredDiagnostic part(level, diagnostic);
    std::string text = inAscendTerms(part.getMessage().str()) + fixFor(part.getID());
    if (part.getMessage().starts_with("too many execution configuration") && !options().isSimt) {
        text = "a launch with four arguments between the chevrons is for a SIMT kernel; compile with --enable-simt";
    }
    if (const StringRef group = DiagnosticIDs::getWarningOptionForDiag(part.getID()); !group.empty()) {
        text.insert(text.size(), (" [-W" + group + "]").str());
    }
    return withText(part, text);
}

void explain(Remark& remark, const Origins& origins) {
    if (!explainWrongSide(remark, origins)) shortenCandidates(remark, origins);
    moveToUsersLine(remark, origins);
    llvm::erase_if(remark, [&](const StoredDiagnostic& part) {
        return part.getMessage().starts_with("in instantiation of") && origins.isBelays(part.getLocation());
    });
    // A macro of the language says nothing by its expansion.
    for (StoredDiagnostic& part : remark) {
        const FullSourceLoc place = part.getLocation();
        if (place.isValid() && place.isMacroID() && origins.isBelays(place.getSpellingLoc())) {
            part = {part.getLevel(), part.getID(), part.getMessage(), place.getFileLoc(), {}, {}};
        }
    }
}

}  // namespace belay::plugin
