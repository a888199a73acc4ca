// Each command takes the words after its name. A failure throws compiler::Error or compiler::ToolFailure.
#pragma once

#include "compiler/text.h"

namespace belay::cli {

using compiler::Words;
using compiler::operator+;
using compiler::operator+=;

void compile(const Words& words);
void run(const Words& words);
void profile(const Words& words);
void debug(const Words& words);
void compareProfiles(const Words& words);
void writeClangdSettings(const Words& words);
void printSarif(const Words& words);
void runVendorProfiler(const Words& words);
void writeProject(const Words& words);
void printEnvironment(const Words& words);
void printChips(const Words& words);
void buildPackage(const Words& words);
void testOperators(const Words& words);
void linkIntoSystem(const Words& words);
// What Belay's CMake functions and its runtime call.
void runPackageStep(const Words& words);

// The vendor's tools.
void runOpBuild(const Words& words);
void runOpc(const Words& words);
void runAtc(const Words& words);
void runMsopgen(const Words& words);
void runNpuSmi(const Words& words);

}  // namespace belay::cli
