#include "report/source_location.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <libelf.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <tuple>

#include "os/fork_safe.h"
#include "report/script_lines.h"

namespace belay::report {
namespace {

using Calls = std::vector<SourceLocation>;

template <typename Visit>
void forEachChild(Dwarf_Die parent, const Visit& visit) {
    Dwarf_Die child;
    for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) visit(child);
}

Dwarf_Word numberOf(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
    return value;
}

std::string textOf(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
    return text != nullptr ? text : "";
}

// One compiled source file.
class Unit {
public:
    explicit Unit(Dwarf_Die root) : root_(root) {}

    bool holds(Dwarf_Addr pc) { return dwarf_haspc(&root_, pc) > 0; }

    Calls callsAt(Dwarf_Addr pc) {
        Dwarf_Line* row = dwarf_getsrc_die(&root_, pc);
        if (row == nullptr) return {};
        Calls calls = {{.file = fullPath(dwarf_linesrc(row, nullptr, nullptr))}};
        dwarf_lineno(row, &calls[0].line);
        if (functions_.empty()) listFunctions(root_);
        for (Dwarf_Die& function : functions_) {
            if (dwarf_haspc(&function, pc) <= 0) continue;
            addInlinedCalls(function, pc, calls);
            calls.back().function = textOf(function, DW_AT_name);
            break;
        }
        return calls;
    }

private:
    // dwarf_getscopes misses a lambda, whose entry is nested in that of a function that does not hold its code.
    void listFunctions(Dwarf_Die scope) {
        forEachChild(scope, [&](Dwarf_Die& child) {
            const bool hasCode = dwarf_hasattr(&child, DW_AT_low_pc) != 0 || dwarf_hasattr(&child, DW_AT_ranges) != 0;
            if (hasCode && dwarf_tag(&child) == DW_TAG_subprogram) functions_.push_back(child);
            listFunctions(child);
        });
    }

    void addInlinedCalls(Dwarf_Die scope, Dwarf_Addr pc, Calls& calls) {
        forEachChild(scope, [&](Dwarf_Die& child) {
            if (dwarf_haspc(&child, pc) <= 0) return;
            addInlinedCalls(child, pc, calls);
            if (dwarf_tag(&child) != DW_TAG_inlined_subroutine) return;
            calls.back().function = textOf(child, DW_AT_name);
            Dwarf_Files* files = nullptr;
            dwarf_getsrcfiles(&root_, &files, nullptr);
            calls.push_back({.file = fullPath(dwarf_filesrc(files, numberOf(child, DW_AT_call_file), nullptr, nullptr)),
                             .line = static_cast<int>(numberOf(child, DW_AT_call_line))});
        });
    }

    std::string fullPath(const char* name) {
        if (name == nullptr) return {};
        return (std::filesystem::path(textOf(root_, DW_AT_comp_dir)) / name).lexically_normal();
    }

    Dwarf_Die root_;
    std::vector<Dwarf_Die> functions_;
};

bool isBelay(const std::filesystem::path& path) { return path.filename().string().starts_with("libbelay.so"); }

// Of Belay's own code, only the operators' kernels are worth pointing at.
bool isKernelSource(Dwarf_Die* unit) {
    const char* name = dwarf_diename(unit);
    return name != nullptr && std::string_view(name).ends_with(".asc");
}

// A program or library, as its file was when this object was made. Only the binary itself is read: libdwfl would also
// search for separate debug files, over the network if told to.
class Binary {
public:
    explicit Binary(std::string path) : path_(std::move(path)) {
        // A mapping outlasts a program that closes every descriptor.
        const int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
        if (fstat(file, &status_) == 0)
            image_ = mmap(nullptr, status_.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0);
        close(file);
    }
    ~Binary() {
        dwarf_end(dwarf_);
        elf_end(elf_);
        if (image_ != MAP_FAILED) munmap(image_, status_.st_size);
    }
    Binary(const Binary&) = delete;
    Binary& operator=(const Binary&) = delete;

    // A build that overwrites the file in place changes its time.
    bool isReplaced() const {
        struct stat now = {};
        const auto version = [](const struct stat& file) {
            return std::tie(file.st_dev, file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
        };
        return stat(path_.c_str(), &now) == 0 && version(now) != version(status_);
    }

    const Calls& userCallsAt(Dwarf_Addr pc) {
        auto known = calls_.find(pc);
        if (known == calls_.end()) known = calls_.emplace(pc, resolve(pc)).first;
        return known->second;
    }

private:
    void readUnits() {
        elf_version(EV_CURRENT);
        elf_ = elf_memory(static_cast<char*>(image_), status_.st_size);
        dwarf_ = elf_ == nullptr ? nullptr : dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
        Dwarf_CU* unit = nullptr;
        Dwarf_Die root;
        while (dwarf_ != nullptr && dwarf_get_units(dwarf_, unit, &unit, nullptr, nullptr, &root, nullptr) == 0) {
            if (!isBelay(path_) || isKernelSource(&root)) units_.emplace_back(root);
        }
    }

    Calls resolve(Dwarf_Addr pc) {
        if (elf_ == nullptr && image_ != MAP_FAILED) readUnits();
        for (Unit& unit : units_) {
            Calls calls = unit.holds(pc) ? unit.callsAt(pc) : Calls();
            if (calls.empty()) continue;
            std::erase_if(calls, [](const SourceLocation& call) { return call.line == 0 || !isUserFile(call.file); });
            return calls;
        }
        if (isBelay(path_)) return {};
        std::error_code ignored;
        return {{.file = fmt::format("{}+{:#x}", std::filesystem::weakly_canonical(path_, ignored).string(), pc)}};
    }

    std::string path_;
    struct stat status_ = {};
    void* image_ = MAP_FAILED;
    Elf* elf_ = nullptr;
    Dwarf* dwarf_ = nullptr;
    std::vector<Unit> units_;
    std::map<Dwarf_Addr, Calls> calls_;
};

const link_map* moduleOf(uintptr_t address) {
    Dl_info info;
    void* module = nullptr;
    dladdr1(reinterpret_cast<void*>(address), &info, &module, RTLD_DL_LINKMAP);
    return static_cast<const link_map*>(module);
}

bool isSystemLibrary(const std::filesystem::path& path) {
    const std::string name = path.filename();
    return std::ranges::any_of(
        std::array{"libc.so", "libstdc++.so", "libtbb.so", "libboost_context.so", "libasan.so", "libtsan.so"},
        [&](const char* prefix) { return name.starts_with(prefix); });
}

class Resolver {
public:
    Calls userCallsAt(machine::CallSite address) {
        if (const std::optional<SourceLocation> line = scriptLineAt(address)) return {*line};
        const link_map* module = address == 0 ? nullptr : moduleOf(address - 1);
        if (module == nullptr || isSystemLibrary(module->l_name)) return {};
        const std::string path = module->l_name[0] == '\0' ? "/proc/self/exe" : module->l_name;
        // The instruction after a call may belong to the next line.
        const Dwarf_Addr pc = address - 1 - module->l_addr;

        const std::lock_guard lock(mutex_);
        return binaries_.try_emplace(path, path).first->second.userCallsAt(pc);
    }

    bool keep(machine::CallSite address) {
        const link_map* module = moduleOf(address);
        // The system keeps the program's own file.
        if (module == nullptr || module->l_name[0] == '\0') return false;
        const std::string path = module->l_name;
        const std::lock_guard lock(mutex_);
        if (const auto kept = binaries_.find(path); kept != binaries_.end() && kept->second.isReplaced())
            binaries_.erase(kept);
        return binaries_.try_emplace(path, path).second;
    }

private:
    os::ForkSafe<> mutex_;
    std::map<std::string, Binary> binaries_;
};

// Never destroyed: findings arrive until the last exit handler.
Resolver& resolver() {
    static auto* instance = new Resolver;
    return *instance;
}

}  // namespace

bool keepLinesOf(machine::CallSite code) { return resolver().keep(code); }

bool isUserFile(std::string_view path) {
    const auto startsPath = [&](const char* prefix) { return path.starts_with(prefix); };
    // The operators' kernels have relative paths, which may begin with the part.
    const auto liesInPath = [&](std::string_view part) {
        return path.starts_with(part.substr(1)) || path.find(part) != std::string_view::npos;
    };
    return !path.empty() && std::ranges::none_of(std::array{"/usr/include/", "/usr/local/include/"}, startsPath) &&
           std::ranges::none_of(
               std::array{"/include/belay/", "/include/c++/", "/lib/gcc/", "/lib/clang/", "/include/torch_npu/",
                          "/include/torch/", "/include/ATen/", "/include/c10/", "/include/pybind11/"},
               liesInPath);
}

std::vector<SourceLocation> userCalls(std::span<const machine::CallSite> frames) {
    Calls calls;
    for (const machine::CallSite frame : frames) {
        std::ranges::move(resolver().userCallsAt(frame), std::back_inserter(calls));
    }
    // A binary's offset stands in only where no line is known.
    const auto hasLine = [](const SourceLocation& call) { return call.line != 0; };
    if (std::ranges::any_of(calls, hasLine)) {
        std::erase_if(calls, std::not_fn(hasLine));
    } else if (!calls.empty()) {
        calls.resize(1);
    }
    return calls;
}

}  // namespace belay::report
