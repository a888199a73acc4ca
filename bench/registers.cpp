// How fast the virtual NPU runs register-level kernels, which only dav-3510 has.
#include "machine_rows.h"

int main() {
    using namespace belay::bench;
    constexpr Row kRows[] = {{"Streaming add in registers, 8 KiB tiles, 48 MiB arrays", streaming}};
    return printRows(kRows, "");
}
