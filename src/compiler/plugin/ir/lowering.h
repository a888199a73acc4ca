// What is done to the code of a device pass before it joins the host's.
#pragma once

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/plugin/device_build.h"

namespace llvm {
class PassBuilder;
}

namespace belay::plugin {

// Starts the name of a __gm__ variable, of which all kinds of core see one.
inline constexpr llvm::StringLiteral kSharedByCores = "belay.shared.";

struct DeviceModule {
    llvm::Module& module;
    clang::CodeGenerator& generator;
    const clang::ASTContext& context;
    Diagnostics& diagnostics;
    // By kernel. Null where this build lacks it.
    std::vector<llvm::Function*> entries;

    const clang::Decl* declarationOf(const llvm::GlobalValue& value) const {
        return generator.GetDeclForMangledName(value.getName());
    }
    // clang keeps no declaration for a function's static variable, but its symbol starts with the function's.
    clang::SourceLocation placeOf(const llvm::GlobalVariable& variable) const;
    bool isBelays(const llvm::GlobalValue& value) const {
        const clang::Decl* decl = declarationOf(value);
        return decl != nullptr && diagnostics.origins().isBelays(decl->getLocation());
    }
};

void lower(DeviceModule& code, DeviceBuild& build);

// The steps that have files of their own.

// Gives each variable in a buffer an offset. Returns the bytes of UB that each kernel then takes.
std::vector<uint64_t> placeBufferVariables(DeviceModule& code);
void copyVariablesForCores(DeviceModule& code);
void keepOrigins(llvm::Function& function, bool inPlainPointersToo);
// Whether the function makes a plain pointer that may lead to global or on-chip memory.
bool dropsAddressSpace(const llvm::Function& function);
// Sends each load and store in an address space to the machine, and if asked to, those that may have lost theirs.
void hookAccesses(llvm::Function& function, bool plainOnesToo);
// Puts a counter in place of each call of device::loopTurns.
void countLoopTurns(llvm::Module& module);
// Tells the machine of a value that wraps on its way into a count, stride, length or offset.
void watchWidths(DeviceModule& code);
void watchFloats(DeviceModule& code);
// Keeps a division by zero from trapping, and makes a use of its result a fault. What `instrument` adds is no use.
void deferDivisionFaults(DeviceModule& code, llvm::function_ref<void()> instrument);

// Lets the timing model tell the work of threads from the checks that are added to it.
void markAsWritten(llvm::Module& module);
// Makes SIMT functions of those that threads run, and returns them. They need no other lowering.
llvm::SmallPtrSet<llvm::Function*, 8> lowerThreadFunctions(DeviceModule& code);

// A function of the library, with the types of these arguments.
llvm::CallInst* callLibrary(llvm::IRBuilder<>& builder, llvm::StringRef symbol, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments = {});

// Puts calls before the instruction, on a path that is seldom taken.
void callIf(llvm::Value* condition, llvm::Instruction& before, const llvm::DebugLoc& place,
            llvm::function_ref<void(llvm::IRBuilder<>&)> call);

// For the host's optimiser.
void foldLogarithms(llvm::PassBuilder& builder);

}  // namespace belay::plugin
