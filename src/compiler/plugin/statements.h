// The statements of the user's device code as they are written, with those that no build has code for.
#pragma once

#include <clang/AST/Decl.h>

#include <map>
#include <vector>

#include "compiler/plugin/marks.h"

namespace belay::plugin {

// A line and a column.
using Position = std::pair<unsigned, unsigned>;

// Of a compound statement, only its head.
struct Statement {
    Position begin;
    Position end;
    size_t sequence;
};

// Statements that run one after another: the body of a function, a branch or a loop.
struct Sequence {
    std::optional<size_t> outer;
    unsigned line;
    // Of a function, or "tiling key 3" for the branch of one. Otherwise empty.
    std::string name;
};

struct SourceFile {
    std::vector<Statement> statements;  // in the order of their beginnings
    std::vector<Sequence> sequences;    // each after its outer one

    std::optional<size_t> statementAt(Position position) const;
};

std::map<clang::FileID, SourceFile> statementsIn(const clang::ASTContext& context, const Origins& origins);

}  // namespace belay::plugin
