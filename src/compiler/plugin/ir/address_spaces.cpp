// A pointer into a buffer holds an offset, as on the chip. Only the machine turns one into a host address.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <llvm/Analysis/ValueTracking.h>
#include "belay/device_pointer.h"
#include "belay/instrumentation.h"
#include "compiler/plugin/ir/lowering.h"

namespace belay::plugin {

using namespace llvm;

namespace {

constexpr auto kGlobal = static_cast<unsigned>(PointerSpace::Global);
constexpr auto kUb = static_cast<unsigned>(PointerSpace::UB);

unsigned spaceOf(const Value* pointer) { return pointer->getType()->getPointerAddressSpace(); }
bool isAscends(unsigned space) { return space != 0 && space < kPointerSpaceCount; }
bool isOnChip(unsigned space) { return isAscends(space) && space != kGlobal; }

bool makesPlainPointer(const Instruction& instruction) {
    return isa<IntToPtrInst, AddrSpaceCastInst>(instruction) && instruction.getType()->isPointerTy() &&
           spaceOf(&instruction) == 0;
}

// False for a variable, and for a member of the object whose function this is.
bool mayHaveLostSpace(const Value* pointer) {
    const Value* object = getUnderlyingObject(pointer, 0);
    return spaceOf(pointer) == 0 && !isa<AllocaInst, GlobalValue>(object) && !object->getName().starts_with("this");
}

class AccessHooks {
public:
    AccessHooks(Instruction& access, bool plainOnesToo)
        : builder_(&access),
          layout_(access.getModule()->getDataLayout()),
          plainOnesToo_(plainOnesToo),
          isVolatile_(access.isVolatile()) {}

    bool applies(const Instruction& instruction) const {
        if (const Value* pointer = getLoadStorePointerOperand(&instruction)) return isHooked(pointer);
        if (const auto* copy = dyn_cast<MemTransferInst>(&instruction);
            copy != nullptr && isHooked(copy->getRawSource()))
            return true;
        if (isa<MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
            return isHooked(instruction.getOperand(0));
        return isa<AddrSpaceCastInst>(instruction) || (plainOnesToo_ && makesPlainPointer(instruction));
    }

    void hook(Instruction& access) {
        if (auto* load = dyn_cast<LoadInst>(&access)) {
            load->setOperand(0, through("belayReadThrough", load->getPointerOperand(), sizeOf(load->getType())));
        } else if (auto* store = dyn_cast<StoreInst>(&access)) {
            hookStore(*store);
        } else if (auto* copy = dyn_cast<MemTransferInst>(&access)) {
            hookCopy(*copy);
        } else if (auto* fill = dyn_cast<MemSetInst>(&access)) {
            builder_.CreateMemSet(through("belayWriteThrough", fill->getRawDest(), fill->getLength()), fill->getValue(),
                                  fill->getLength(), {});
            fill->eraseFromParent();
        } else if (auto* cast = dyn_cast<AddrSpaceCastInst>(&access)) {
            hookCast(*cast);
        } else if (isa<IntToPtrInst>(access)) {
            access.setOperand(0, withoutTag(builder_.CreateZExtOrTrunc(access.getOperand(0), builder_.getInt64Ty())));
        } else if (isOnChip(spaceOf(access.getOperand(0)))) {
            access.setOperand(
                0, through("belayWriteThrough", access.getOperand(0), sizeOf(access.getOperand(1)->getType())));
        } else {
            // An atomic in global memory has its own order, which the scalar cache has no part in.
            access.setOperand(0, builder_.CreateIntToPtr(withoutTag(numberOf(access.getOperand(0))),
                                                         access.getOperand(0)->getType()));
        }
    }

private:
    bool isHooked(const Value* pointer) const {
        return isAscends(spaceOf(pointer)) || (plainOnesToo_ && mayHaveLostSpace(pointer));
    }
    Value* withoutTag(Value* number) { return builder_.CreateAnd(number, device::withoutTag(UINT64_MAX)); }
    Value* spaceArgument(const Value* pointer) {
        return builder_.getInt32(spaceOf(pointer) + (isVolatile_ ? instrumentation::kVolatile : 0));
    }
    Value* sizeOf(Type* type) { return builder_.getInt64(layout_.getTypeStoreSize(type)); }
    Value* numberOf(Value* pointer) { return builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()); }

    Value* through(StringRef hook, Value* pointer, Value* bytes) {
        if (!isHooked(pointer)) return pointer;
        return callLibrary(
            builder_, hook, builder_.getPtrTy(),
            {spaceArgument(pointer), numberOf(pointer), builder_.CreateZExt(bytes, builder_.getInt64Ty())});
    }

    void storeThrough(Value* pointer, Value* bytes, Value* from) {
        callLibrary(
            builder_, "belayStoreThrough", builder_.getVoidTy(),
            {spaceArgument(pointer), numberOf(pointer), builder_.CreateZExt(bytes, builder_.getInt64Ty()), from});
    }

    void hookStore(StoreInst& store) {
        Value* value = store.getValueOperand();
        if (store.isAtomic())
            return store.setOperand(1,
                                    through("belayWriteThrough", store.getPointerOperand(), sizeOf(value->getType())));
        Value* copy = IRBuilder<>(&store.getFunction()->getEntryBlock().front()).CreateAlloca(value->getType());
        builder_.CreateStore(value, copy);
        storeThrough(store.getPointerOperand(), sizeOf(value->getType()), copy);
        store.eraseFromParent();
    }

    void hookCopy(MemTransferInst& copy) {
        Value* from = through("belayReadThrough", copy.getRawSource(), copy.getLength());
        if (isHooked(copy.getRawDest())) {
            storeThrough(copy.getRawDest(), copy.getLength(), from);
        } else {
            builder_.CreateMemCpy(copy.getRawDest(), {}, from, {}, copy.getLength());
        }
        copy.eraseFromParent();
    }

    // Between two buffers the offset stays.
    void hookCast(AddrSpaceCastInst& cast) {
        const unsigned from = cast.getSrcAddressSpace();
        const unsigned to = cast.getDestAddressSpace();
        Value* result = nullptr;
        if (isOnChip(from) && to == 0) {
            result = callLibrary(builder_, "belayHostAddress", builder_.getPtrTy(),
                                 {builder_.getInt32(from), numberOf(cast.getPointerOperand())});
        } else if (from == kGlobal && to == 0) {
            result = builder_.CreateIntToPtr(withoutTag(numberOf(cast.getPointerOperand())), cast.getType());
        } else if (from == 0 && isOnChip(to)) {
            result = builder_.CreateIntToPtr(callLibrary(builder_, "belayBufferAddress", builder_.getInt64Ty(),
                                                         {builder_.getInt32(to), cast.getPointerOperand()}),
                                             cast.getType());
        } else {
            return;
        }
        cast.replaceAllUsesWith(result);
        cast.eraseFromParent();
    }

    IRBuilder<> builder_;
    const DataLayout& layout_;
    bool plainOnesToo_;
    bool isVolatile_;
};

}  // namespace

bool dropsAddressSpace(const Function& function) { return any_of(instructions(function), makesPlainPointer); }

void hookAccesses(Function& function, bool plainOnesToo) {
    const auto isAccess = [&](Instruction& instruction) {
        return (instruction.mayReadOrWriteMemory() || instruction.isCast()) &&
               AccessHooks(instruction, plainOnesToo).applies(instruction);
    };
    const SmallVector<Instruction*> accesses(make_pointer_range(make_filter_range(instructions(function), isAccess)));
    for (Instruction* access : accesses) AccessHooks(*access, plainOnesToo).hook(*access);
}

}  // namespace belay::plugin
