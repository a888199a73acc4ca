// The messages of one pass. Every pass reads the whole file, so each keeps those about its own side's code, and they
// are shown together at the end, once each and in Ascend C's terms.
#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/Twine.h>

#include "compiler/plugin/marks.h"
#include "compiler/plugin/options.h"

namespace belay::plugin {

// A warning or an error, and then its notes.
using Remark = std::vector<clang::StoredDiagnostic>;

// A remark as text, which outlives its pass.
struct Message {
    std::string identity;  // equal for the same remark of another pass
    std::string text;
    bool isError;
};

struct Messages {
    std::vector<Message> list;
    // With which the errors may go away.
    std::set<std::string> leniencies;

    bool hasError() const;
    void add(const Messages& more);
};

class Diagnostics : public clang::DiagnosticConsumer {
public:
    // The compiler owns the result.
    static Diagnostics& install(clang::CompilerInstance& compiler, Side side);

    const Origins& origins() const { return origins_; }
    bool hasError() const { return hasError_; }

    void breach(Rule rule, clang::SourceLocation place, const llvm::Twine& text, clang::SourceRange range = {});
    void error(clang::SourceLocation place, const llvm::Twine& text);
    // For the remark before it.
    void note(clang::SourceLocation place, const llvm::Twine& text);
    void askFor(const char* leniency);
    // Counts the errors that were set aside as the other side's, when this side turns out to use that code.
    void admitErrorsOf(const clang::FunctionDecl* function);

    Messages take();
    // Prints them before this pass's own, and counts their errors as the compiler's.
    void adopt(const Messages& messages);

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;
    void EndSourceFile() override;

private:
    Diagnostics(clang::CompilerInstance& compiler, Side side);

    bool isOtherSides(const clang::StoredDiagnostic& first, const clang::FunctionDecl* function) const;
    void add(clang::DiagnosticsEngine::Level level, clang::SourceLocation place, const llvm::Twine& text,
             clang::SourceRange range = {});
    void keep(Remark remark);

    clang::CompilerInstance& compiler_;
    Side side_;
    Origins origins_;
    std::vector<Remark> kept_;
    std::vector<std::pair<const clang::FunctionDecl*, Remark>> setAside_;
    Messages adopted_;
    bool takesNotes_ = false;
    bool hasError_ = false;
    bool lacksHeader_ = false;
    bool hasEnded_ = false;
};

}  // namespace belay::plugin
