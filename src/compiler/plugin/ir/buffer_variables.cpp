// Gives each variable in an on-chip buffer its offset.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

#include "belay/instrumentation.h"
#include "chip/chip.h"
#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using namespace llvm;

namespace {

// Also through the initialisers of constants.
SmallPtrSet<const GlobalValue*, 32> reachedFrom(const Function& entry) {
    SetVector<const Constant*> reached;
    const auto add = [&](const User& user) {
        for (const Value* operand : user.operands()) {
            if (const auto* constant = dyn_cast_or_null<Constant>(operand)) reached.insert(constant);
        }
    };
    reached.insert(&entry);
    SmallPtrSet<const GlobalValue*, 32> globals;
    for (size_t i = 0; i < reached.size(); ++i) {
        const Constant* constant = reached[i];
        if (const auto* global = dyn_cast<GlobalValue>(constant)) globals.insert(global);
        add(*constant);
        if (const auto* function = dyn_cast<Function>(constant)) for_each(instructions(function), add);
    }
    return globals;
}

// clang makes every variable of the device in the plain address space, and casts its address.
void moveIntoSpaces(Module& module) {
    for (GlobalVariable& plain : make_early_inc_range(module.globals())) {
        StringRef section = plain.getSection();
        unsigned space = 0;
        if (!section.consume_front(mark::kSpaceSection) || section.getAsInteger(10, space)) continue;
        if (space == static_cast<unsigned>(PointerSpace::Global)) {
            plain.setSection("");
            if (!plain.isDeclaration()) plain.setName(kSharedByCores + plain.getName());
            continue;
        }
        auto* placed = new GlobalVariable(module, plain.getValueType(), false, plain.getLinkage(),
                                          plain.hasInitializer() ? plain.getInitializer() : nullptr, "", &plain,
                                          GlobalValue::NotThreadLocal, space);
        placed->setAlignment(plain.getAlign());
        placed->takeName(&plain);
        plain.replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(placed, plain.getType()));
        plain.eraseFromParent();
    }
}

struct VariableBuffer {
    PointerSpace space;
    const char* qualifier;
    const char* name;
};

constexpr VariableBuffer kVariableBuffers[] = {{PointerSpace::UB, "__ubuf__", "UB"},
                                               {PointerSpace::L1, "__cbuf__", "L1"},
                                               {PointerSpace::L0A, "__ca__", "L0A"},
                                               {PointerSpace::L0B, "__cb__", "L0B"},
                                               {PointerSpace::L0C, "__cc__", "L0C"},
                                               {PointerSpace::Bias, "__biasbuf__", "the bias buffer"},
                                               {PointerSpace::Fixpipe, "__fbuf__", "the Fixpipe buffer"}};

using ReachedByKernels = std::vector<SmallPtrSet<const GlobalValue*, 32>>;

// Returns the bytes of the buffer that each kernel then takes.
std::vector<uint64_t> placeVariablesOf(const VariableBuffer& buffer, ArrayRef<GlobalVariable*> variables,
                                       const ReachedByKernels& reached, DeviceModule& code) {
    using chip::kBlockBytes;
    const bool isUb = buffer.space == PointerSpace::UB;
    const uint64_t capacity = isUb ? options().ubBytes : options().capacities.at(indexOf(bufferOf(buffer.space)));
    std::vector<uint64_t> ends(reached.size());
    for (GlobalVariable* variable : variables) {
        if (variable->getAddressSpace() != static_cast<unsigned>(buffer.space)) continue;
        const clang::SourceLocation place = code.placeOf(*variable);
        if (variable->hasInitializer() && !variable->getInitializer()->isNullValue() &&
            !isa<UndefValue>(variable->getInitializer())) {
            code.diagnostics.error(place, "a " + Twine(buffer.qualifier) +
                                              " variable cannot have an initial value; assign to it in the kernel");
        }

        uint64_t offset = 0;
        for (size_t i = 0; i < ends.size(); ++i) offset = std::max(offset, reached[i].contains(variable) ? ends[i] : 0);
        offset = alignTo(alignTo(offset, variable->getAlign().valueOrOne()), chip::alignmentOf(bufferOf(buffer.space)));
        const uint64_t bytes =
            variable->isDeclaration()
                ? 0
                : code.module.getDataLayout().getTypeAllocSize(variable->getValueType()).getFixedValue();
        const uint64_t end = alignTo(offset + bytes, kBlockBytes);
        if (end > capacity && offset <= capacity) {
            code.diagnostics.error(place, "with this one, a kernel's " + Twine(buffer.qualifier) + " variables take " +
                                              Twine(end) + " bytes, but " + buffer.name + " has " + Twine(capacity) +
                                              "; make them smaller");
        }
        for (size_t i = 0; i < ends.size(); ++i) ends[i] = reached[i].contains(variable) ? end : ends[i];
        using namespace instrumentation;
        const uint64_t origin =
            kOfArray | (offset / kBlockBytes) << kBlockCountBits | (end / kBlockBytes - offset / kBlockBytes);
        const uint64_t pointer = isUb ? withOrigin(offset, bytes != 0 && end <= capacity ? origin : offset) : offset;
        variable->replaceAllUsesWith(ConstantExpr::getIntToPtr(
            ConstantInt::get(Type::getInt64Ty(variable->getContext()), pointer), variable->getType()));
    }
    return ends;
}

}  // namespace

std::vector<uint64_t> placeBufferVariables(DeviceModule& code) {
    moveIntoSpaces(code.module);
    std::vector<uint64_t> ubBytes(code.entries.size());
    std::vector<GlobalVariable*> variables;
    for (GlobalVariable& variable : code.module.globals()) {
        if (variable.getAddressSpace() > static_cast<unsigned>(PointerSpace::Global) &&
            variable.getAddressSpace() < kPointerSpaceCount)
            variables.push_back(&variable);
    }
    if (variables.empty()) return ubBytes;
    // An `extern` array is the launch's dynamic part, which follows the others.
    std::ranges::stable_partition(variables, std::not_fn(&GlobalVariable::isDeclaration));
    ReachedByKernels reached(code.entries.size());
    for (size_t i = 0; i < reached.size(); ++i) {
        if (code.entries[i] != nullptr) reached[i] = reachedFrom(*code.entries[i]);
    }
    convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables.begin(), variables.end()));

    for (const VariableBuffer& buffer : kVariableBuffers) {
        std::vector<uint64_t> ends = placeVariablesOf(buffer, variables, reached, code);
        if (buffer.space == PointerSpace::UB) ubBytes = std::move(ends);
    }
    for (GlobalVariable* variable : variables) {
        if (variable->getAddressSpace() == static_cast<unsigned>(PointerSpace::SharedScalars))
            code.diagnostics.error(code.placeOf(*variable), "a variable cannot lie in the SSBuffer; use a pointer");
        variable->replaceAllUsesWith(PoisonValue::get(variable->getType()));
        variable->eraseFromParent();
    }
    return ubBytes;
}

}  // namespace belay::plugin
