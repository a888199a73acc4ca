// Keeps a library loaded while queued work may need its code, whatever the program closes.
#pragma once

namespace belay::runtime {

void holdModuleOf(const void* code);
// The same until the process ends, for work that a model keeps.
void keepModuleOf(const void* code);

// Stands in for dlclose. It lets the queued work end, so that the library can go and a new build can take its place.
int closeModule(void* handle);

}  // namespace belay::runtime
