#include "runtime/binary/image.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <cstring>
#include <span>

#include "runtime/errors.h"
#include "runtime/pages.h"

namespace belay::runtime {
namespace {

#ifdef __aarch64__
constexpr uint16_t kHostMachine = EM_AARCH64;
#else
constexpr uint16_t kHostMachine = EM_X86_64;
#endif
constexpr uint16_t kAscendMachine = 0x1029;
constexpr std::string_view kSourcesMark = "BelaySrc";

std::string_view partOf(std::string_view image, uint64_t offset, uint64_t bytes) {
    if (offset <= image.size() && bytes <= image.size() - offset) return image.substr(offset, bytes);
    refuse(ACL_ERROR_RT_PARAM_INVALID, "the binary is cut short or damaged");
}

template <typename T>
T valueAt(std::string_view image, uint64_t offset) {
    T value;
    std::memcpy(&value, partOf(image, offset, sizeof value).data(), sizeof value);
    return value;
}

void addKernelsIn(std::string_view notes, uint64_t alignment, std::vector<NotedKernel>& kernels) {
    constexpr std::string_view kOwner(device::kNoteOwner, sizeof device::kNoteOwner);
    const uint64_t step = alignment == 8 ? 8 : 4;
    for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= notes.size();) {
        const auto header = valueAt<Elf64_Nhdr>(notes, at);
        const uint64_t body = roundUp(at + sizeof header + header.n_namesz, step);
        if (header.n_type == device::kKernelNoteType && notes.substr(at + sizeof header, header.n_namesz) == kOwner) {
            const std::string_view content = partOf(notes, body, header.n_descsz);
            const auto note = valueAt<device::KernelNote>(content, 0);
            const std::string_view symbol = content.substr(sizeof note);
            const uintptr_t entry = reinterpret_cast<uintptr_t>(notes.data()) + at + note.entryOffset;
            kernels.push_back({note, std::string(symbol.substr(0, symbol.find('\0'))),
                               reinterpret_cast<const device::KernelEntry*>(entry)});
        }
        at = roundUp(body + header.n_descsz, step);
    }
}

Elf64_Ehdr headerOf(std::string_view image) {
    constexpr const char* kHowToBuild = "build the kernels with `belay cc --aicore-only`";
    if (!image.starts_with(ELFMAG)) refuse(ACL_ERROR_RT_PARAM_INVALID, "this is not an ELF binary; {}", kHowToBuild);
    const auto header = valueAt<Elf64_Ehdr>(image, 0);
    if (header.e_machine == kAscendMachine) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the binary holds machine code for a real NPU, which Belay cannot run; {}",
               kHowToBuild);
    }
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != kHostMachine) {
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the binary is for machine {:#x}, and not for this CPU; {}",
               header.e_machine, kHowToBuild);
    }
    if (header.e_type != ET_DYN)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "the binary is an object file or a program; {}, without -c", kHowToBuild);
    return header;
}

}  // namespace

std::vector<NotedKernel> kernelsOfImage(std::string_view image) {
    const Elf64_Ehdr header = headerOf(image);
    partOf(image, header.e_shoff, uint64_t{header.e_shnum} * header.e_shentsize);
    const std::string_view segments = partOf(image, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    std::vector<NotedKernel> kernels;
    for (uint64_t at = 0; at < segments.size(); at += sizeof(Elf64_Phdr)) {
        const auto segment = valueAt<Elf64_Phdr>(segments, at);
        const std::string_view bytes = partOf(image, segment.p_offset, segment.p_filesz);
        if (segment.p_type == PT_NOTE) addKernelsIn(bytes, segment.p_align, kernels);
    }
    return kernels;
}

std::vector<NotedKernel> loadedKernels(void* module) {
    struct Search {
        const link_map* wanted = nullptr;
        std::vector<NotedKernel> kernels = {};
        std::exception_ptr failure = {};
    } search;
    if (module != nullptr) dlinfo(module, RTLD_DI_LINKMAP, &search.wanted);
    // The loader holds a lock meanwhile, so nothing may be thrown through it.
    const auto visit = [](dl_phdr_info* info, size_t, void* state) {
        auto& [wanted, kernels, failure] = *static_cast<Search*>(state);
        if (wanted != nullptr && wanted->l_addr != info->dlpi_addr) return 0;
        try {
            for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                const auto* first = reinterpret_cast<const char*>(info->dlpi_addr + segment.p_vaddr);
                if (segment.p_type == PT_NOTE) addKernelsIn({first, segment.p_memsz}, segment.p_align, kernels);
            }
        } catch (const std::exception&) {
            failure = std::current_exception();
        }
        return failure ? 1 : 0;
    };
    dl_iterate_phdr(visit, &search);
    if (search.failure) std::rethrow_exception(search.failure);
    return std::move(search.kernels);
}

// Each name and text with a closing zero, then the size of all that, and the mark.
void appendSources(std::string& image, const std::vector<SourceText>& sources) {
    const size_t start = image.size();
    for (const auto& [name, text] : sources) image.append(name).append(1, '\0').append(text).append(1, '\0');
    const uint64_t bytes = image.size() - start;
    image.append(reinterpret_cast<const char*>(&bytes), sizeof bytes).append(kSourcesMark);
}

std::vector<SourceText> sourcesOfImage(std::string_view image) {
    if (!image.ends_with(kSourcesMark)) return {};
    const uint64_t end = image.size() - kSourcesMark.size() - sizeof(uint64_t);
    const auto bytes = valueAt<uint64_t>(image, end);
    std::string_view rest = partOf(image, end - bytes, bytes);
    const auto next = [&] {
        std::string text(rest.substr(0, rest.find('\0')));
        rest.remove_prefix(std::min(text.size() + 1, rest.size()));
        return text;
    };
    std::vector<SourceText> sources;
    while (!rest.empty()) sources.push_back({next(), next()});
    return sources;
}

}  // namespace belay::runtime
