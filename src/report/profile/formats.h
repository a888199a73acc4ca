// A profile as text and as the contents of files.
#pragma once

#include "report/profile/summary.h"

namespace belay::report {

// For the terminal: one line, and the whole report that starts with it.
std::string headlineOf(const Summary& summary);
std::string textOf(const Summary& summary);

// With the vendor profiler's columns.
std::string basicInfoCsv(const Summary& summary, int processId);
std::string pipeUtilizationCsv(const Summary& summary);
// What its simulator mode lists for the first core.
std::string instructionsCsv(const Summary& summary);

// One launch of summary.json, in full or with only its time.
std::string summaryJson(const Summary& summary);
std::string briefJson(const timing::Profile& profile);

// In the Trace Event Format, for Perfetto.
std::string traceJson(const Summary& summary);
// A page that needs no other file.
std::string reportHtml(const Summary& summary);

// Such as "vector3". Blocks that follow each other on one physical core share it.
std::string trackOf(const timing::CoreProfile& core);

}  // namespace belay::report
