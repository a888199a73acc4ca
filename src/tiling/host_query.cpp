#include "tiling/host_query.h"

#include <algorithm>
#include <cstdio>
#include "runtime/session.h"

namespace belay::tiling {

chip::Arch HostQuery::arch() { return runtime::currentSoc().arch->id; }

uint32_t HostQuery::bytes(uint64_t size) const {
    return valid_ ? static_cast<uint32_t>(std::min<uint64_t>(size, UINT32_MAX)) : 0;
}

void HostQuery::complain(fmt::string_view problem, fmt::format_args values) {
    std::fprintf(stderr, "belay: %s: %s\n", function_, fmt::vformat(problem, values).c_str());
    valid_ = false;
}

}  // namespace belay::tiling
