#include "os/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace belay::os {
namespace {

#if defined(__x86_64__)
constexpr uint32_t kCallSlot = R_X86_64_JUMP_SLOT;
constexpr uint32_t kAddressSlot = R_X86_64_GLOB_DAT;
#else
constexpr uint32_t kCallSlot = R_AARCH64_JUMP_SLOT;
constexpr uint32_t kAddressSlot = R_AARCH64_GLOB_DAT;
#endif

class Module {
public:
    explicit Module(const dl_phdr_info& info) : base_(info.dlpi_addr), headers_(info.dlpi_phdr, info.dlpi_phnum) {}

    const Elf64_Phdr* segmentAt(uint32_t type, uintptr_t address) const {
        const auto found = std::ranges::find_if(headers_, [&](const Elf64_Phdr& header) {
            return header.p_type == type && address - base_ - header.p_vaddr < header.p_memsz;
        });
        return found != headers_.end() ? &*found : nullptr;
    }

    // The loader lists a module before it fills its slots, and would crash on a page that has become read-only.
    bool isBeingRelocated() const {
        const auto first = std::ranges::find(headers_, uint32_t{PT_LOAD}, &Elf64_Phdr::p_type);
        dl_find_object found{};
        return first != headers_.end() && _dl_find_object(reinterpret_cast<void*>(base_ + first->p_vaddr), &found) != 0;
    }

    void redirect(std::span<const Redirection> redirections) const {
        const auto* symbols = table<Elf64_Sym>(DT_SYMTAB);
        const auto* names = table<char>(DT_STRTAB);
        // The relative relocations come first, name no symbol, and may be millions.
        for (const auto part :
             {relocations(DT_JMPREL, DT_PLTRELSZ), relocations(DT_RELA, DT_RELASZ).subspan(valueOf(DT_RELACOUNT))}) {
            for (const Elf64_Rela& entry : part) {
                if (ELF64_R_TYPE(entry.r_info) != kCallSlot && ELF64_R_TYPE(entry.r_info) != kAddressSlot) continue;
                const Elf64_Sym& symbol = symbols[ELF64_R_SYM(entry.r_info)];
                if (symbol.st_shndx != SHN_UNDEF) continue;
                const auto wanted =
                    std::ranges::find(redirections, std::string_view(names + symbol.st_name), &Redirection::function);
                if (wanted != redirections.end()) store(base_ + entry.r_offset, wanted->replacement);
            }
        }
    }

private:
    uintptr_t valueOf(int64_t tag) const {
        const auto dynamic = std::ranges::find(headers_, uint32_t{PT_DYNAMIC}, &Elf64_Phdr::p_type);
        if (dynamic == headers_.end()) return 0;
        const auto* entry = reinterpret_cast<const Elf64_Dyn*>(base_ + dynamic->p_vaddr);
        while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
        return entry->d_tag == tag ? entry->d_un.d_val : 0;
    }

    // The loader has made the address absolute, unless the section is read-only.
    template <typename T>
    const T* table(int64_t tag) const {
        const uintptr_t address = valueOf(tag);
        return reinterpret_cast<const T*>(address < base_ ? address + base_ : address);
    }

    std::span<const Elf64_Rela> relocations(int64_t tag, int64_t sizeTag) const {
        return {table<Elf64_Rela>(tag), valueOf(sizeTag) / sizeof(Elf64_Rela)};
    }

    void store(uintptr_t address, void* value) const {
        const std::atomic_ref slot(*reinterpret_cast<void**>(address));
        if (slot == value) return;
        const auto pageBytes = static_cast<uintptr_t>(getpagesize());
        // The loader protects only the pages that the read-only part fills to their end.
        const bool readOnly = segmentAt(PT_GNU_RELRO, address | (pageBytes - 1)) != nullptr;
        void* page = reinterpret_cast<void*>(address & ~(pageBytes - 1));
        if (readOnly && mprotect(page, pageBytes, PROT_READ | PROT_WRITE) != 0) return;
        slot = value;
        if (readOnly) mprotect(page, pageBytes, PROT_READ);
    }

    uintptr_t base_;
    std::span<const Elf64_Phdr> headers_;
};

}  // namespace

bool redirectImports(std::span<const Redirection> redirections) {
    struct Pass {
        std::span<const Redirection> redirections;
        bool reachedAll = true;
    } pass{redirections};
    const auto visit = [](dl_phdr_info* info, size_t, void* data) {
        Pass& pass = *static_cast<Pass*>(data);
        const Module module(*info);
        if (module.isBeingRelocated()) {
            pass.reachedAll = false;
        } else if (module.segmentAt(PT_LOAD, reinterpret_cast<uintptr_t>(&kCallSlot)) == nullptr) {
            module.redirect(pass.redirections);
        }
        return 0;
    };
    dl_iterate_phdr(visit, &pass);
    return pass.reachedAll;
}

uint64_t loadsSoFar() {
    uint64_t count = 0;
    const auto read = [](dl_phdr_info* info, size_t, void* result) {
        *static_cast<uint64_t*>(result) = info->dlpi_adds;
        return 1;
    };
    dl_iterate_phdr(read, &count);
    return count;
}

}  // namespace belay::os
