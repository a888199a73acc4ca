// Gives each core its own copy of a __BLOCK_LOCAL__ variable.
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using namespace llvm;

void copyVariablesForCores(DeviceModule& code) {
    const DataLayout& layout = code.module.getDataLayout();
    for (GlobalVariable& variable : code.module.globals()) {
        if (variable.getSection() != mark::kCoreLocalSection) continue;
        variable.setSection("");
        convertUsersOfConstantsToInstructions({&variable});
        DenseMap<Function*, Value*> copies;
        for (llvm::Use* use : to_vector(make_pointer_range(variable.uses()))) {
            auto* user = dyn_cast<Instruction>(use->getUser());
            if (user == nullptr) {
                code.diagnostics.error(
                    code.placeOf(variable),
                    "the address of a __BLOCK_LOCAL__ variable is no constant; take it in the kernel");
                break;
            }
            Function& function = *user->getFunction();
            Value*& copy = copies[&function];
            if (copy == nullptr) {
                IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
                copy = callLibrary(builder, "belayCoreVariable", builder.getPtrTy(),
                                   {&variable, builder.getInt64(layout.getTypeAllocSize(variable.getValueType())),
                                    builder.getInt64(layout.getPreferredAlign(&variable).value())});
            }
            use->set(copy);
        }
    }
}

}  // namespace belay::plugin
