#pragma once

namespace belay::bench {

void simtAdd(const char* name);
void simtStridingAdd(const char* name);
void simtTranspose(const char* name);

}  // namespace belay::bench
