#include "compiler/plugin/bracket_qualifiers.h"

#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>

namespace belay::plugin {

using namespace clang;

namespace {

// An index is followed by an operator, and a lambda's captures by `mutable` at most.
bool canFollowQualifier(const Token& token) {
    constexpr const char* kOthers[] = {"and", "or", "xor", "bitand", "bitor", "not_eq", "mutable"};
    if (token.isAtStartOfLine() && token.is(tok::hash)) return true;
    return token.is(tok::eof) ||
           (token.is(tok::raw_identifier) && !llvm::is_contained(kOthers, token.getRawIdentifier()));
}

void respell(Preprocessor& preprocessor, FileEntryRef file) {
    SourceManager& sources = preprocessor.getSourceManager();
    const std::optional<llvm::MemoryBufferRef> buffer = sources.getMemoryBufferForFileOrNone(file);
    if (!buffer) return;
    const StringRef text = buffer->getBuffer();
    if (!text.contains("aicore]") && !text.contains("aicore ]")) return;

    std::vector<Token> tokens;
    Lexer lexer(SourceLocation(), preprocessor.getLangOpts(), text.begin(), text.begin(), text.end());
    std::vector<size_t> ends;
    do {
        lexer.LexFromRawLexer(tokens.emplace_back());
        ends.push_back(lexer.getBufferLocation() - text.begin());
    } while (tokens.back().isNot(tok::eof));

    const auto isWord = [&](size_t i, StringRef word) {
        return tokens[i].is(tok::raw_identifier) && tokens[i].getRawIdentifier() == word;
    };
    std::string respelled = text.str();
    for (size_t i = 1; i + 2 < tokens.size(); ++i) {
        if (!isWord(i, "aicore") || tokens[i + 1].isNot(tok::r_square) || !canFollowQualifier(tokens[i + 2])) continue;
        const bool withHost = i >= 3 && tokens[i - 1].is(tok::comma) && isWord(i - 2, "host");
        const size_t open = withHost ? i - 3 : i - 1;
        const size_t first = ends[open] - 1;
        const size_t length = ends[i + 1] - first;
        if (tokens[open].isNot(tok::l_square) || text.substr(first, length).contains('\n')) continue;
        std::string macro = withHost ? " _HostCore" : " _Core";
        macro.resize(length, ' ');
        respelled.replace(first, length, macro);
    }
    if (respelled != text)
        sources.overrideFileContents(file, llvm::MemoryBuffer::getMemBufferCopy(respelled, file.getName()));
}

class Respelling : public PPCallbacks {
public:
    explicit Respelling(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

    void InclusionDirective(SourceLocation, const Token&, StringRef, bool, CharSourceRange, OptionalFileEntryRef file,
                            StringRef, StringRef, const Module*, bool, SrcMgr::CharacteristicKind) override {
        // A file that is being read must keep its buffer.
        if (file && seen_.insert(*file).second && !preprocessor_.getSourceManager().isMainFile(file->getFileEntry()))
            respell(preprocessor_, *file);
    }

private:
    Preprocessor& preprocessor_;
    llvm::DenseSet<const FileEntry*> seen_;
};

}  // namespace

void acceptBracketQualifiers(Preprocessor& preprocessor) {
    const SourceManager& sources = preprocessor.getSourceManager();
    if (const OptionalFileEntryRef source = sources.getFileEntryRefForID(sources.getMainFileID()))
        respell(preprocessor, *source);
    preprocessor.addPPCallbacks(std::make_unique<Respelling>(preprocessor));
}

}  // namespace belay::plugin
