// A relocatable ELF file whose symbols can be changed.
#pragma once

#include <elf.h>

#include <string>
#include <vector>

namespace belay::compiler {

class ElfObject {
public:
    struct Symbol {
        std::string name;
        uint8_t binding = STB_LOCAL;
        uint8_t type = STT_NOTYPE;
        uint8_t other = STV_DEFAULT;   // visibility
        uint32_t section = 0;          // 0 if it is in none
        uint16_t special = SHN_UNDEF;  // such as SHN_ABS, for a symbol in no section
        uint64_t value = 0;
        uint64_t size = 0;
    };

    struct Section {
        std::string name;
        Elf64_Shdr header = {};
        uint32_t group = 0;        // the section that lists its group
        uint32_t relocatedBy = 0;  // the section of its relocations
        std::vector<Elf64_Rela> relocations = {};
    };

    // Throws Error for anything but a 64-bit little-endian object.
    explicit ElfObject(std::string bytes);

    // A symbol keeps its index. New ones may be appended, and bindings changed.
    std::vector<Symbol>& symbols() { return symbols_; }
    std::vector<Section>& sections() { return sections_; }

    // Stops the linker from replacing the group by another file's group of the same name.
    void keepGroup(uint32_t group);
    void emptySection(uint32_t section);

    std::string serialize() const;

private:
    template <typename Item>
    std::vector<Item> read(uint64_t offset, uint64_t bytes) const;
    template <typename Item>
    std::vector<Item> contentsOf(uint32_t section) const;
    std::string stringAt(uint32_t table, uint32_t offset) const;
    void readSymbols();

    std::string bytes_;
    Elf64_Ehdr header_;
    std::vector<Section> sections_;
    std::vector<Symbol> symbols_;
    uint32_t symbolTable_ = 0;
    uint32_t extendedIndices_ = 0;
};

}  // namespace belay::compiler
