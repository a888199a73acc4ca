// What the host queries of the row-wise routines share.
#pragma once

#include "belay/graph/shape.h"
#include "library/rows/room.h"
#include "tiling/host_query.h"

namespace belay::tiling {

using library::rows::Room;

class RowQuery : public HostQuery {
public:
    using HostQuery::HostQuery;

    bool requireBuffer(uint64_t given, uint64_t minimum);

    // After a failed check these give harmless values, so that the caller may go on to the end.
    uint32_t typeSize(uint32_t size);
    // At least `rank` of them. The product of that many fits 32 bits.
    std::vector<uint32_t> dims(const ge::Shape& shape, size_t rank);
    // The product of all but the last dimension, and the last.
    std::pair<uint32_t, uint32_t> rowsAndColumns(const ge::Shape& shape);
};

}  // namespace belay::tiling
