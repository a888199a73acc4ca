// The tables of a template kernel, ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL, in its preprocessed source.
#pragma once

#include "compiler/text.h"

namespace belay::cli {

bool hasTemplateTables(std::string_view text);

// The macros that tell the namespaces around the tables, and that give the tables anew if a comma is missing, a bracket
// misplaced or a value undefined. The vendor's build matches them as text, so production code has such slips.
compiler::Words templateTableFlags(std::string_view text);

}  // namespace belay::cli
