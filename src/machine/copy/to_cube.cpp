#include "machine/copy/to_cube.h"

#include "machine/copy/bursts.h"

namespace belay::machine {

// Without a path of its own, the vector core puts its data in the workspace and sends a message to the cube core's
// Matmul server, which loads it before it turns to the next message. The program sees the data in L1 when the call
// returns, with no flags of its own.
void issueToCube(Core& core, Instruction& copy) {
    core.serves(CoreKind::Cube);
    Core& cube = holderOf(core, copy.region(0));
    const bool fromUb = copy.region(1).space == Space::UB;
    if (fromUb && kHasPathsInBlock[core.arch().id]) return core.issue(copy);
    if (fromUb) orderPipes(core, Pipe::V, core, copy.pipe);
    core.issue(copy);
    orderPipes(core, copy.pipe, cube, Pipe::MTE1);
}

}  // namespace belay::machine
