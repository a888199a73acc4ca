#include "compiler/plugin/statements.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Lex/Lexer.h>

namespace belay::plugin {

using namespace clang;

namespace {

bool declaresOnlyConstants(const Stmt& statement) {
    const auto* declarations = dyn_cast<DeclStmt>(&statement);
    return declarations != nullptr && llvm::none_of(declarations->decls(), [](const Decl* decl) {
               return isa<VarDecl>(decl) && !cast<VarDecl>(decl)->isConstexpr();
           });
}

class StatementFinder {
public:
    StatementFinder(const ASTContext& context, const Origins& origins)
        : context_(context), sources_(context.getSourceManager()), origins_(origins) {}

    std::map<FileID, SourceFile> find() && {
        addDeclarations(*context_.getTranslationUnitDecl());
        for (auto& [id, file] : files_)
            llvm::stable_sort(file.statements,
                              [](const Statement& a, const Statement& b) { return a.begin < b.begin; });
        return std::move(files_);
    }

private:
    void addDeclarations(const DeclContext& scope) {
        for (const Decl* decl : scope.decls()) {
            if (const auto* generic = dyn_cast<TemplateDecl>(decl)) decl = generic->getTemplatedDecl();
            if (decl == nullptr || decl->isImplicit() || origins_.of(decl->getLocation()) != Origins::Kind::User)
                continue;
            if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(decl)) addDeclarations(*cast<DeclContext>(decl));
            const auto* function = dyn_cast<FunctionDecl>(decl);
            if (function == nullptr || !function->doesThisDeclarationHaveABody() || function->getBody() == nullptr ||
                function->isConstexpr() || !(isKernel(*function) || isWrittenForDevice(*function)))
                continue;
            file_ = &files_[sources_.getFileID(sources_.getExpansionLoc(function->getBody()->getBeginLoc()))];
            addSequence(function->getBody(), std::nullopt, function->getNameAsString());
        }
    }

    Position positionOf(SourceLocation place) const {
        return {sources_.getExpansionLineNumber(place), sources_.getExpansionColumnNumber(place)};
    }

    void addSequence(const Stmt* body, std::optional<size_t> outer, std::string name = "") {
        if (body == nullptr) return;
        size_t sequence = file_->sequences.size();
        file_->sequences.push_back({outer, positionOf(body->getBeginLoc()).first, std::move(name)});
        add(*body, sequence);
    }

    void addHead(SourceLocation begin, SourceLocation end, size_t sequence) {
        file_->statements.push_back(
            {positionOf(begin), positionOf(sources_.getExpansionRange(end).getEnd()), sequence});
    }

    // A label starts a new sequence.
    void add(const Stmt& statement, size_t& sequence) {
        const auto addLoop = [&](const auto& loop) {
            addHead(loop.getBeginLoc(), loop.getRParenLoc(), sequence);
            addSequence(loop.getBody(), sequence);
        };
        if (isa<CompoundStmt, AttributedStmt>(statement)) {
            for (const Stmt* inner : statement.children()) add(*inner, sequence);
        } else if (const auto* label = dyn_cast<SwitchCase>(&statement)) {
            file_->sequences.push_back({file_->sequences[sequence].outer, positionOf(label->getBeginLoc()).first, ""});
            add(*label->getSubStmt(), sequence = file_->sequences.size() - 1);
        } else if (const auto* choice = dyn_cast<IfStmt>(&statement)) {
            addHead(choice->getBeginLoc(), choice->getRParenLoc(), sequence);
            addSequence(choice->getThen(), sequence, keysTestedBy(*choice));
            addSequence(choice->getElse(), sequence);
        } else if (const auto* counted = dyn_cast<ForStmt>(&statement)) {
            addLoop(*counted);
        } else if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&statement)) {
            addLoop(*ranged);
        } else if (const auto* tested = dyn_cast<WhileStmt>(&statement)) {
            addLoop(*tested);
        } else if (const auto* cases = dyn_cast<SwitchStmt>(&statement)) {
            addLoop(*cases);
        } else if (const auto* repeated = dyn_cast<DoStmt>(&statement)) {
            addHead(repeated->getWhileLoc(), repeated->getRParenLoc(), sequence);
            addSequence(repeated->getBody(), sequence);
        } else if (!isa<NullStmt>(statement) && !declaresOnlyConstants(statement)) {
            addHead(statement.getBeginLoc(), statement.getEndLoc(), sequence);
        }
    }

    std::string keysTestedBy(const IfStmt& choice) const {
        const StringRef text =
            Lexer::getSourceText(sources_.getExpansionRange(SourceRange(choice.getLParenLoc(), choice.getRParenLoc())),
                                 sources_, context_.getLangOpts());
        std::string keys;
        for (StringRef rest = text.split("TILING_KEY_IS").second; !rest.empty();
             rest = rest.split("TILING_KEY_IS").second)
            keys += (keys.empty() ? "tiling key " : " or ") + rest.split(')').first.trim(" \t\r\n(").str();
        return keys;
    }

    const ASTContext& context_;
    const SourceManager& sources_;
    const Origins& origins_;
    std::map<FileID, SourceFile> files_;
    SourceFile* file_ = nullptr;
};

}  // namespace

std::optional<size_t> SourceFile::statementAt(Position position) const {
    const auto next = llvm::partition_point(statements, [&](const Statement& each) { return each.begin <= position; });
    if (next == statements.begin() || std::prev(next)->end < position) return std::nullopt;
    return next - 1 - statements.begin();
}

std::map<FileID, SourceFile> statementsIn(const ASTContext& context, const Origins& origins) {
    return StatementFinder(context, origins).find();
}

}  // namespace belay::plugin
