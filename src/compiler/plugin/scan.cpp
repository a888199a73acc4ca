// Tells the driver whether a C++ source needs this front end, or is plain host code for BELAY_CXX.
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler/plugin/bracket_qualifiers.h"
#include "compiler/plugin/inputs.h"
#include "compiler/plugin/marks.h"
#include "compiler/plugin/options.h"
#include "compiler/plugin_protocol.h"

namespace belay::plugin {

using namespace clang;

namespace {

class DeviceSigns : public PPCallbacks {
public:
    DeviceSigns(Preprocessor& preprocessor, bool& found) : preprocessor_(preprocessor), found_(found) {}

    void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
        const StringRef macro = name.getIdentifierInfo()->getName();
        found_ |= macro == "__global__" || macro == "__aicore__" ||
                  (macro == "BELAY_TYPE_ID" && preprocessor_.isParsingIfOrElifDirective());
    }

    // `half` must be one type in every file that has the kernel API.
    void InclusionDirective(SourceLocation, const Token&, StringRef name, bool, CharSourceRange, OptionalFileEntryRef,
                            StringRef, StringRef, const Module*, bool, SrcMgr::CharacteristicKind) override {
        found_ |= name == "belay/ascendc/operand.h";
    }

private:
    Preprocessor& preprocessor_;
    bool& found_;
};

class ScanAction : public PluginASTAction {
protected:
    ActionType getActionType() override { return CmdlineAfterMainAction; }
    bool usesPreprocessorOnly() const override { return true; }
    bool ParseArgs(const CompilerInstance&, const std::vector<std::string>& arguments) override {
        return !options().parse(arguments);
    }
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override { return nullptr; }

    void ExecuteAction() override {
        CompilerInstance& compiler = getCompilerInstance();
        Preprocessor& preprocessor = compiler.getPreprocessor();
        bool found = false;
        watchInputs(compiler);
        acceptBracketQualifiers(preprocessor);
        preprocessor.addPPCallbacks(std::make_unique<DeviceSigns>(preprocessor, found));
        preprocessor.EnterMainSourceFile();
        // Only then are chevrons one token.
        compiler.getLangOpts().CUDA = compiler.getLangOpts().CPlusPlus;
        Token last{};
        for (Token token{}; !found && last.isNot(tok::eof); last = token) {
            preprocessor.Lex(token);
            found |= token.is(tok::lesslessless) && last.isNot(tok::kw_operator);
        }
        if (found) llvm::errs() << "\n" << compiler::kHasDeviceCode << "\n";
        recordInputs();
    }
};

const FrontendPluginRegistry::Add<ScanAction> kScanAction("belay-scan", "Looks for device code");

}  // namespace
}  // namespace belay::plugin
