// Puts clang's own messages in Ascend C's terms.
#pragma once

#include "compiler/plugin/diagnostics.h"

namespace belay::plugin {

// What ends a message of this rule.
std::string tagOf(Rule rule);

// One part of a remark, with the names that users write.
clang::StoredDiagnostic reworded(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic);

// Moves an error inside Belay's headers to the user's call, names the cause of a failed call and its fix, and leaves
// out the notes that then say nothing more.
void explain(Remark& remark, const Origins& origins);

}  // namespace belay::plugin
