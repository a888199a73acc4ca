// Each command takes the words after its name. A failure throws compiler::Error or compiler::ToolFailure.
#pragma once

#include "compiler/text.h"

namespace belay::cli {

using compiler::Words;

void compile(const Words& words);
void run(const Words& words);
void profile(const Words& words);
void runVendorProfiler(const Words& words);
void writeProject(const Words& words);
void printEnvironment(const Words& words);
void printChips(const Words& words);

}  // namespace belay::cli
