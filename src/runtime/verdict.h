// What becomes of the findings: the log, the findings file and the exit status.
#pragma once

#include <span>
#include <vector>

#include "machine/finding.h"

namespace belay::runtime {

// Reads the suppressions and the baseline, and joins the findings file. Ends the process if it cannot.
void openVerdict();
// The findings so far are the parent's.
void restartVerdictInChild();

void logFindings(std::span<machine::Finding> findings, std::span<const machine::CallSite> launchFrames);

// For the remark that nothing was checked.
void noteDeviceUse();
void noteOperator();
void noteLaunch();

// Prints the remarks and the closing line, and completes the findings file. False if that could not be written.
bool closeVerdict();

// What replaces status 0, or 0. Safe in a signal handler.
int verdictStatus();

}  // namespace belay::runtime
