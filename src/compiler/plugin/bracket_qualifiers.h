#pragma once

#include <clang/Lex/Preprocessor.h>

namespace belay::plugin {

// `[aicore]` and `[host, aicore]` are the vendor's oldest spellings of the sides. No macro can stand for a bracket, so
// the compiler reads macros of the same length in their place.
void acceptBracketQualifiers(clang::Preprocessor& preprocessor);

}  // namespace belay::plugin
