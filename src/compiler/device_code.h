// The chip's toolchain links each file's device code alone. These edits give an ordinary object file the same effect.
#pragma once

#include "compiler/elf_object.h"
#include "compiler/text.h"

namespace belay::compiler {

struct DeviceCodeHints {
    // Unqualified names. Unlike the rest, these functions are device code even if no kernel of the file calls them.
    Words outOfLineFunctions;
    // Another file may rely on a definition here, through -dc or an explicit instantiation.
    bool othersMayUseIt = false;
};

// Binds the object to its own copy of all code and constants that its kernels reach, so that the linker cannot put
// another file's definition of the same name in their place. Variables stay shared, except device functions' statics.
void makeDeviceCodePrivate(ElfObject& object, const DeviceCodeHints& hints);

// Prepares the two builds of one source for linking together. The vector build keeps the host code and the variables.
// The cube build offers only its kernel bodies, so that garbage collection removes the rest.
void bridgeBuilds(ElfObject& vector, ElfObject& cube);

}  // namespace belay::compiler
