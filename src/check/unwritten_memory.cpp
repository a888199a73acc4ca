#include "check/unwritten_memory.h"

#include <cwchar>

#include "machine/global_memory.h"

namespace belay::check {
namespace {

constexpr uint64_t kWord = sizeof(machine::kUnwrittenWord);

bool isUnwritten(uint64_t address) {
    return *reinterpret_cast<const uint64_t*>(address / kWord * kWord) == machine::kUnwrittenWord;
}

bool holdsUnwritten(uint64_t begin, uint64_t end) {
    // This passes over everything that a kernel reads, so it uses the C library's vector search for half of the word.
    static_assert(sizeof(wchar_t) == 4);
    const auto* last = reinterpret_cast<const wchar_t*>((end + kWord - 1) / kWord * kWord);
    const auto* at = reinterpret_cast<const wchar_t*>(begin / kWord * kWord);
    for (; (at = std::wmemchr(at, static_cast<wchar_t>(machine::kUnwrittenWord), last - at)) != nullptr; ++at) {
        if (isUnwritten(reinterpret_cast<uint64_t>(at))) return true;
    }
    return false;
}

}  // namespace

bool holdsUnwritten(const Region& global) {
    bool found = false;
    global.forEachRun([&](uint64_t begin, uint64_t bytes) { found = found || holdsUnwritten(begin, begin + bytes); });
    return found;
}

Overlap unwrittenIn(const Region& global) {
    Overlap unwritten;
    global.forEachRun([&](uint64_t begin, uint64_t bytes) {
        for (uint64_t word = begin / kWord * kWord; word < begin + bytes; word += kWord) {
            if (isUnwritten(word)) unwritten.add(std::max(word, begin), std::min(word + kWord, begin + bytes));
        }
    });
    return unwritten;
}

uint64_t unwrittenBytes(uint64_t address, uint64_t wanted) {
    uint64_t bytes = 0;
    for (uint64_t offset = 0; offset < 64; offset += kWord) {
        const uint64_t word = uint64_t{0xFF} << offset;
        if ((wanted & word) != 0 && isUnwritten(address + offset)) bytes |= word;
    }
    return bytes;
}

}  // namespace belay::check
