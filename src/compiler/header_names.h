// The headers that a file may ask for. The preprocessor tells which files it read, but not where it looked in vain.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace belay::compiler {

struct HeaderName {
    std::string name;
    bool isQuoted = true;
    bool isNext = false;  // #include_next
};

struct HeaderNames {
    // Of #include and __has_include, in every branch.
    std::vector<HeaderName> spelled;
    // Whether a name comes from a macro.
    bool hasOthers = false;
};

HeaderNames headerNamesIn(std::string_view source);

}  // namespace belay::compiler
