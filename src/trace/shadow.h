// A number for each byte of the host's memory, which is 0 until it is set.
#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "trace/part.h"

namespace belay::trace {

template <typename Number>
class Shadow {
public:
    // One for each byte of the part. Empty if all are 0.
    std::vector<Number> of(const Part& part) const {
        std::vector<Number> numbers;
        forEachPiece(part, [&](uint64_t address, uint64_t position, uint64_t bytes) {
            const auto page = pages_.find(address / kPageBytes);
            if (page == pages_.end()) return;
            const auto* first = page->second.data() + address % kPageBytes;
            if (std::all_of(first, first + bytes, [](Number number) { return number == 0; })) return;
            numbers.resize(part.bytes);
            std::copy_n(first, bytes, &numbers[position]);
        });
        return numbers;
    }

    // numberAt(position) gives that of each byte of the part.
    template <typename NumberAt>
    void set(const Part& part, const NumberAt& numberAt) {
        forEachPiece(part, [&](uint64_t address, uint64_t position, uint64_t bytes) {
            Number* const first = pages_[address / kPageBytes].data() + address % kPageBytes;
            for (uint64_t i = 0; i < bytes; ++i) first[i] = numberAt(position + i);
        });
    }

    void clear(const Part& part) {
        forEachPiece(part, [&](uint64_t address, uint64_t /*position*/, uint64_t bytes) {
            if (const auto page = pages_.find(address / kPageBytes); page != pages_.end())
                std::fill_n(page->second.data() + address % kPageBytes, bytes, 0);
        });
    }

    // Calls visit(address, number) for those that are not 0, lowest first.
    template <typename Visit>
    void forEach(const Visit& visit) const {
        for (const auto& [number, page] : pages_) {
            for (uint64_t i = 0; i < kPageBytes; ++i) {
                if (page[i] != 0) visit(number * kPageBytes + i, page[i]);
            }
        }
    }

private:
    static constexpr uint64_t kPageBytes = 4096;

    template <typename Visit>
    static void forEachPiece(const Part& part, const Visit& visit) {
        for (const Part::Run& run : part.runs) {
            for (uint64_t done = 0, bytes = 0; done < run.bytes; done += bytes) {
                bytes = std::min(run.bytes - done, kPageBytes - (run.address + done) % kPageBytes);
                visit(run.address + done, run.position + done, bytes);
            }
        }
    }

    std::map<uint64_t, std::array<Number, kPageBytes>> pages_;
};

}  // namespace belay::trace
