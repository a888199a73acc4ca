#include "compiler/plugin/kernel_notes.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "belay/kernel_notes.h"
#include "compiler/plugin/options.h"

namespace belay::plugin {
namespace {

constexpr unsigned kNoteAlignment = 4;

llvm::Constant* paddedText(llvm::LLVMContext& context, std::string text) {
    text.resize(llvm::alignTo(text.size() + 1, kNoteAlignment));
    return llvm::ConstantDataArray::getString(context, text, false);
}

void addNote(llvm::Function& launcher, llvm::Constant* entry, uint32_t namingNumber) {
    using llvm::ConstantExpr;
    llvm::Module& module = *launcher.getParent();
    llvm::LLVMContext& context = module.getContext();
    const auto number = [&](unsigned bits, uint64_t value) -> llvm::Constant* {
        return llvm::ConstantInt::get(llvm::Type::getIntNTy(context, bits), value);
    };
    const auto noteWith = [&](llvm::Constant* entryOffset) {
        return llvm::ConstantStruct::getAnon({number(32, sizeof device::kNoteOwner),
                                              number(32, sizeof(device::KernelNote) + launcher.getName().size() + 1),
                                              number(32, device::kKernelNoteType),
                                              paddedText(context, device::kNoteOwner), entryOffset,
                                              number(16, options().arch), number(16, sizeof(device::CompiledKernel)),
                                              number(32, namingNumber), paddedText(context, launcher.getName().str())});
    };
    auto* note = new llvm::GlobalVariable(module, noteWith(number(32, 0))->getType(), true,
                                          llvm::GlobalValue::PrivateLinkage, nullptr, "belay.note");
    llvm::Type* address = llvm::Type::getInt64Ty(context);
    llvm::Constant* distance =
        ConstantExpr::getSub(ConstantExpr::getPtrToInt(entry, address), ConstantExpr::getPtrToInt(note, address));
    note->setInitializer(noteWith(ConstantExpr::getTrunc(distance, llvm::Type::getInt32Ty(context))));
    note->setSection(".note.belay");
    note->setAlignment(llvm::Align(kNoteAlignment));
    // A red zone would break the chain of notes.
    llvm::GlobalValue::SanitizerMetadata unguarded;
    unguarded.NoAddress = unguarded.NoHWAddress = true;
    note->setSanitizerMetadata(unguarded);
    llvm::appendToCompilerUsed(module, {note});
}

}  // namespace

void noteKernel(llvm::Function& launcher, llvm::Constant* description, llvm::ArrayRef<uint64_t> argumentAlignments) {
    llvm::Module& module = *launcher.getParent();
    const auto place = [&](llvm::Constant* value) {
        return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value,
                                        "belay.entry");
    };
    llvm::Constant* entry = place(llvm::ConstantStruct::getAnon(
        {description, &launcher, place(llvm::ConstantDataArray::get(module.getContext(), argumentAlignments))}));
    std::vector<uint32_t> numbers = {0};
    for (const llvm::User* user : launcher.users()) {
        llvm::StringRef name = llvm::isa<llvm::GlobalVariable>(user) ? user->getName() : "";
        if (uint32_t number = 0; name.consume_front(device::kNamingVariable) && !name.getAsInteger(10, number))
            numbers.push_back(number);
    }
    for (const uint32_t number : numbers) addNote(launcher, entry, number);
}

}  // namespace belay::plugin
