// Finds host code that follows a device pointer, or touches page-locked memory that a queued copy uses.
#pragma once

namespace belay::runtime {

// Before the program gets a device pointer.
void watchDevicePointers();
// Before a page is protected. False if a handler of the program's would get the signal.
bool watchPinnedPages();

}  // namespace belay::runtime
