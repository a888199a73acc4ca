// `const float x = *(float*)&bits;` is no constant to C++, but the vendor's compiler folds it, so kernels may use it.
#pragma once

#include <clang/Sema/Sema.h>

namespace belay::plugin {

// Makes each such variable a constant as soon as it has been parsed.
void foldPunnedConstants(clang::Sema& sema);

}  // namespace belay::plugin
