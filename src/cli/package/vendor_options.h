// The command lines of the vendor's tools.
#pragma once

#include <map>

#include "compiler/error.h"
#include "compiler/text.h"

namespace belay::cli {

// Every option has a value, after an equals sign or in the next word.
class VendorOptions {
public:
    VendorOptions(const char* tool, const compiler::Words& words, std::initializer_list<std::string_view> known)
        : tool_(tool) {
        for (auto word = words.begin(); word != words.end(); ++word) {
            if (!word->starts_with('-')) {
                plainWords.push_back(*word);
                continue;
            }
            const size_t equals = word->find('=');
            const std::string name = word->substr(0, equals);
            if (!compiler::isOneOf(name, known))
                throw compiler::Error("Belay's {} has no option {}; it has {}", tool, name,
                                      compiler::listNames(known, std::identity()));
            if (equals == std::string::npos && word + 1 == words.end()) throw compiler::Error("{} needs a value", name);
            values_[name] = equals != std::string::npos ? word->substr(equals + 1) : *++word;
        }
    }

    // The value under any of an option's names.
    std::string valueOr(std::initializer_list<const char*> names, std::string otherwise) const {
        for (const char* name : names) {
            if (values_.contains(name)) return values_.at(name);
        }
        return otherwise;
    }

    std::string value(std::initializer_list<const char*> names) const {
        std::string found = valueOr(names, "");
        if (found.empty()) throw compiler::Error("{} needs {}", tool_, *names.begin());
        return found;
    }

    compiler::Words plainWords;

private:
    const char* tool_;
    std::map<std::string, std::string> values_;
};

}  // namespace belay::cli
