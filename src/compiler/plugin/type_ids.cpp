// The pragma of belay/graph/keep_names.h: BELAY_TYPE_ID(number, name) gives the number to #if, and the name elsewhere.
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

namespace belay::plugin {

using namespace clang;

namespace {

class NumbersInConditions : public PPCallbacks {
public:
    NumbersInConditions(const Preprocessor& preprocessor, const MacroInfo* macro)
        : preprocessor_(preprocessor), macro_(macro) {}

    // Just before its one token is read.
    void MacroExpands(const Token&, const MacroDefinition& definition, SourceRange, const MacroArgs*) override {
        MacroInfo* macro = definition.getMacroInfo();
        if (macro != macro_) return;
        const IdentifierInfo* parameter = macro->params()[preprocessor_.isParsingIfOrElifDirective() ? 0 : 1];
        const_cast<Token&>(macro->getReplacementToken(0)).setIdentifierInfo(const_cast<IdentifierInfo*>(parameter));
    }

private:
    const Preprocessor& preprocessor_;
    const MacroInfo* macro_;
};

struct BelayPragma : PragmaHandler {
    BelayPragma() : PragmaHandler("belay") {}

    void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer, Token&) override {
        const MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo("BELAY_TYPE_ID"));
        if (macro == nullptr || macro->getNumParams() != 2 || macro->getNumTokens() != 1) return;
        preprocessor.addPPCallbacks(std::make_unique<NumbersInConditions>(preprocessor, macro));
    }
};

const PragmaHandlerRegistry::Add<BelayPragma> kBelayPragma("belay", "Numbers for #if");

}  // namespace
}  // namespace belay::plugin
