// Where unoptimised code keeps an integer.
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

namespace belay::plugin {

// A local variable, or a field of every object of a class.
using Place = std::pair<const void*, uint64_t>;

// Null unless the address is that of a field of a named class, on the stack.
inline llvm::StructType* recordOfField(const llvm::Value* address) {
    const auto* field = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
    auto* record = field != nullptr ? llvm::dyn_cast<llvm::StructType>(field->getSourceElementType()) : nullptr;
    const bool isField =
        record != nullptr && record->hasName() && field->getNumIndices() == 2 && field->getAddressSpace() == 0;
    return isField ? record : nullptr;
}

inline bool isFieldOfApi(const llvm::Value* address) {
    const llvm::StructType* record = recordOfField(address);
    const llvm::StringRef name = record != nullptr ? record->getName().split('.').second : "";
    return name.starts_with("AscendC::") || name.starts_with("belay::");
}

// The API's structs are none: they reach the library.
inline std::optional<Place> placeOf(const llvm::Value* address) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(address))
        return variable->getAllocatedType()->isIntegerTy() ? std::optional(Place(variable, 0)) : std::nullopt;
    llvm::StructType* record = recordOfField(address);
    if (record == nullptr || isFieldOfApi(address)) return std::nullopt;
    const uint64_t index =
        llvm::cast<llvm::ConstantInt>(llvm::cast<llvm::User>(address)->getOperand(2))->getZExtValue();
    return record->getElementType(index)->isIntegerTy() ? std::optional(Place(record, index)) : std::nullopt;
}

}  // namespace belay::plugin
