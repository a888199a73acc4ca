#pragma once

namespace belay {

// The release of the library that the program has loaded, such as "0.1.0".
const char* version();

}  // namespace belay
