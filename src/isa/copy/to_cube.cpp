#include "isa/copy/to_cube.h"

#include "isa/copy/bursts.h"

namespace belay::isa {

// Without a path of its own, the vector core puts its data in the workspace and sends a message to the cube core's
// Matmul server, which loads it before it turns to the next message. The program sees the data in L1 when the call
// returns, with no flags of its own.
void issueToCube(Core& core, Instruction& copy) {
    core.serves(CoreKind::Cube);
    Core& cube = core.holderOf(copy.region(0));
    const bool fromUb = copy.region(1).space == Space::UB;
    if (fromUb && core.has(Feature::PathsInBlock)) return core.issue(copy);
    if (fromUb) core.order(Pipe::V, core, copy.pipe);
    core.issue(copy);
    core.order(copy.pipe, cube, Pipe::MTE1);
}

}  // namespace belay::isa
