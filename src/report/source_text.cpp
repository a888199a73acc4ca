#include "report/source_text.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "os/fork_safe.h"

namespace belay::report {
namespace {

constexpr size_t kLongestLine = 240;

struct Character {
    uint32_t code = 0;
    size_t bytes = 0;  // 0 when the text does not start with valid UTF-8
};

Character firstCharacter(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    if (lead < 0x80) return {lead, 1};
    const size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || text.size() < bytes) return {};
    uint32_t code = lead & (0x7FU >> bytes);
    for (const char next : text.substr(1, bytes - 1)) {
        if ((next & 0xC0) != 0x80) return {};
        code = code << 6 | (next & 0x3F);
    }
    constexpr uint32_t kLowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < kLowest[bytes] || code > 0x10FFFF || surrogate ? Character{} : Character{code, bytes};
}

bool isControl(uint32_t code) {
    const bool reordersText = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return (code < 0x20 && code != '\t' && code != '\n') || (code >= 0x7F && code <= 0x9F) || reordersText;
}

bool isUtf8(std::string_view text) {
    while (!text.empty() && firstCharacter(text).bytes != 0) text.remove_prefix(firstCharacter(text).bytes);
    return text.empty();
}

// Returns the text as it is when it is not GBK.
std::string fromGbk(std::string text) {
    const iconv_t converter = iconv_open("UTF-8", "GBK");
    if (reinterpret_cast<intptr_t>(converter) == -1) return text;
    std::string converted(text.size() * 3, '\0');
    char* in = text.data();
    char* out = converted.data();
    size_t inLeft = text.size();
    size_t outLeft = converted.size();
    iconv(converter, &in, &inLeft, &out, &outLeft);
    iconv_close(converter);
    converted.resize(converted.size() - outLeft);
    return inLeft == 0 ? converted : text;
}

// A line ends as it does for the compiler: with LF, CRLF or CR.
bool readLine(std::istream& file, std::string& line) {
    line.clear();
    for (char next = 0; file.get(next); line += next) {
        if (next == '\r' && file.peek() == '\n') file.get();
        if (next == '\r' || next == '\n') return true;
    }
    return !line.empty();
}

struct TextsInMemory {
    os::ForkSafe<> mutex;
    std::map<std::filesystem::path, std::vector<std::string>> byName;
};

// Never destroyed: findings arrive until the last exit handler.
TextsInMemory& textsInMemory() {
    static auto* texts = new TextsInMemory;
    return *texts;
}

// Null if there is nothing to read.
std::unique_ptr<std::istream> openSource(const std::string& path) {
    auto& [mutex, byName] = textsInMemory();
    const std::lock_guard lock(mutex);
    if (const auto found = byName.find(path); found != byName.end()) {
        const std::vector<std::string>& texts = found->second;
        const bool areAlike = std::ranges::count(texts, texts.front()) == std::ssize(texts);
        return areAlike ? std::make_unique<std::istringstream>(texts.front()) : nullptr;
    }
    std::error_code ignored;
    // Opening a pipe could block.
    if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
    return std::make_unique<std::ifstream>(path, std::ios::binary);
}

}  // namespace

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const Character character = firstCharacter(text);
        if (character.bytes == 0 || isControl(character.code)) {
            result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
            text.remove_prefix(1);
        } else {
            result += text.substr(0, character.bytes);
            text.remove_prefix(character.bytes);
        }
    }
    return result;
}

std::vector<std::string> sourceLines(const std::string& path, int first, int last) {
    const std::unique_ptr<std::istream> file = openSource(path);
    if (!file) return {};
    std::vector<std::string> lines;
    std::string text;
    for (int number = 1; number <= last && readLine(*file, text); ++number) {
        if (number < first) continue;
        if (number == 1 && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
        text.erase(text.find_last_not_of(" \t") + 1);
        text = printable(isUtf8(text) ? text : fromGbk(text));
        size_t end = text.find_first_not_of(" \t") + kLongestLine;
        if (!text.empty() && text.size() > end) {
            while ((text[end] & 0xC0) == 0x80) --end;
            text = text.substr(0, end) + " ...";
        }
        lines.push_back(text);
    }
    return lines;
}

std::string sourceLine(const std::string& path, int line) {
    std::vector<std::string> lines = sourceLines(path, line, line);
    return lines.empty() ? "" : lines[0].erase(0, lines[0].find_first_not_of(" \t"));
}

void addSourceText(const std::string& name, const std::string& text) {
    const std::lock_guard lock(textsInMemory().mutex);
    textsInMemory().byName[std::filesystem::path(name).lexically_normal()].push_back(text);
}

void removeSourceText(const std::string& name, const std::string& text) {
    auto& [mutex, byName] = textsInMemory();
    const std::lock_guard lock(mutex);
    const auto found = byName.find(std::filesystem::path(name).lexically_normal());
    found->second.erase(std::ranges::find(found->second, text));
    if (found->second.empty()) byName.erase(found);
}

std::string shortPath(const std::string& path) {
    std::error_code ignored;
    const std::string folder = std::filesystem::current_path(ignored).string() + '/';
    return folder.size() > 1 && path.starts_with(folder) ? path.substr(folder.size()) : path;
}

}  // namespace belay::report
