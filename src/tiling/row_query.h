// One call of a host function for the row-wise routines. Its first failed check goes to standard error.
#pragma once

#include "belay/graph/shape.h"
#include "library/rows/room.h"

namespace belay::tiling {

using library::rows::Room;

class RowQuery {
public:
    explicit RowQuery(const char* api) : api_(api) {}

    explicit operator bool() const { return sound_; }
    static chip::Arch arch();

    template <typename... Values>
    bool require(bool condition, fmt::format_string<Values...> problem, Values&&... values) {
        if (!condition) fail(problem, fmt::make_format_args(values...));
        return sound_;
    }
    bool requireBuffer(uint64_t given, uint64_t minimum);

    // After a failed check these give harmless values, so that the caller may go on to the end.
    uint32_t typeSize(uint32_t size);
    // At least `rank` of them. The product of that many fits 32 bits.
    std::vector<uint32_t> dims(const ge::Shape& shape, size_t rank);
    // The product of all but the last dimension, and the last.
    std::pair<uint32_t, uint32_t> rowsAndColumns(const ge::Shape& shape);

    // 0 after a failed check.
    uint32_t bytes(uint64_t size) const;
    bool answer(Room room, uint32_t& maximum, uint32_t& minimum) const;

private:
    void fail(fmt::string_view problem, fmt::format_args values);

    const char* api_;
    bool sound_ = true;
};

}  // namespace belay::tiling
