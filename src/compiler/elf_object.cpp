#include "compiler/elf_object.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "compiler/error.h"

namespace belay::compiler {
namespace {

template <typename Item>
std::string_view bytesOf(const std::vector<Item>& items) {
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

// Returns the offset.
uint64_t appendAligned(std::string& file, std::string_view contents) {
    file.resize((file.size() + 7) / 8 * 8);
    file += contents;
    return file.size() - contents.size();
}

}  // namespace

template <typename Item>
std::vector<Item> ElfObject::read(uint64_t offset, uint64_t bytes) const {
    if (offset > bytes_.size() || bytes > bytes_.size() - offset)
        throw Error("the compiler wrote a truncated object file");
    std::vector<Item> items(bytes / sizeof(Item));
    std::copy_n(bytes_.data() + offset, items.size() * sizeof(Item), reinterpret_cast<char*>(items.data()));
    return items;
}

template <typename Item>
std::vector<Item> ElfObject::contentsOf(uint32_t section) const {
    return read<Item>(sections_.at(section).header.sh_offset, sections_.at(section).header.sh_size);
}

std::string ElfObject::stringAt(uint32_t table, uint32_t offset) const {
    return &bytes_.at(sections_.at(table).header.sh_offset + offset);
}

ElfObject::ElfObject(std::string bytes) : bytes_(std::move(bytes)), header_(read<Elf64_Ehdr>(0, sizeof header_)[0]) {
    if (!bytes_.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64 ||
        header_.e_ident[EI_DATA] != ELFDATA2LSB || header_.e_type != ET_REL) {
        throw Error("the host compiler must produce 64-bit little-endian ELF objects");
    }
    // Numbers too large for the file header are in the first section header.
    const Elf64_Shdr first = read<Elf64_Shdr>(header_.e_shoff, sizeof(Elf64_Shdr))[0];
    const uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : first.sh_size;
    const uint32_t names = header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : first.sh_link;
    for (const Elf64_Shdr& header : read<Elf64_Shdr>(header_.e_shoff, count * sizeof(Elf64_Shdr))) {
        sections_.push_back({.name = {}, .header = header});
    }
    for (uint32_t i = 1; i < sections_.size(); ++i) {
        const Elf64_Shdr& header = sections_[i].header;
        sections_[i].name = stringAt(names, header.sh_name);
        if (header.sh_type == SHT_SYMTAB) symbolTable_ = i;
        if (header.sh_type == SHT_SYMTAB_SHNDX) extendedIndices_ = i;
        if (header.sh_type == SHT_RELA) {
            sections_.at(header.sh_info).relocatedBy = i;
            sections_.at(header.sh_info).relocations = contentsOf<Elf64_Rela>(i);
        }
        if (header.sh_type == SHT_GROUP) {
            const std::vector<uint32_t> flagsAndMembers = contentsOf<uint32_t>(i);
            for (size_t m = 1; m < flagsAndMembers.size(); ++m) sections_.at(flagsAndMembers[m]).group = i;
        }
    }
    if (symbolTable_ != 0) readSymbols();
}

void ElfObject::readSymbols() {
    const auto extended = extendedIndices_ != 0 ? contentsOf<uint32_t>(extendedIndices_) : std::vector<uint32_t>();
    for (const Elf64_Sym& raw : contentsOf<Elf64_Sym>(symbolTable_)) {
        const bool isSpecial = raw.st_shndx >= SHN_LORESERVE && raw.st_shndx != SHN_XINDEX;
        const uint32_t section = raw.st_shndx == SHN_XINDEX ? extended.at(symbols_.size()) : raw.st_shndx;
        symbols_.push_back({.name = stringAt(sections_[symbolTable_].header.sh_link, raw.st_name),
                            .binding = static_cast<uint8_t>(ELF64_ST_BIND(raw.st_info)),
                            .type = static_cast<uint8_t>(ELF64_ST_TYPE(raw.st_info)),
                            .other = raw.st_other,
                            .section = isSpecial ? 0 : section,
                            .special = isSpecial ? raw.st_shndx : uint16_t{SHN_UNDEF},
                            .value = raw.st_value,
                            .size = raw.st_size});
    }
}

void ElfObject::keepGroup(uint32_t group) { bytes_.at(sections_[group].header.sh_offset) &= ~GRP_COMDAT; }

void ElfObject::emptySection(uint32_t section) {
    sections_[section].header.sh_size = 0;
    sections_[section].relocations.clear();
}

// The tables that may have grown go at the end of the file; everything else stays where it was.
std::string ElfObject::serialize() const {
    if (symbolTable_ == 0) return bytes_;
    std::string file = bytes_;
    std::vector<Elf64_Shdr> headers;
    for (const Section& section : sections_) headers.push_back(section.header);
    const auto replaceContents = [&](uint32_t section, std::string_view contents) {
        Elf64_Shdr& header = headers[section];
        if (contents.size() > header.sh_size) {
            header.sh_offset = appendAligned(file, contents);
        } else {
            file.replace(header.sh_offset, contents.size(), contents);
        }
        header.sh_size = contents.size();
    };

    // Local symbols must come first.
    std::vector<uint32_t> order(symbols_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto isLocal = [&](uint32_t symbol) { return symbols_[symbol].binding == STB_LOCAL; };
    headers[symbolTable_].sh_info = std::stable_partition(order.begin(), order.end(), isLocal) - order.begin();

    // clang keeps section names in the same string table, so names are only ever added to it.
    const uint32_t stringTable = headers[symbolTable_].sh_link;
    std::string strings = bytes_.substr(headers[stringTable].sh_offset, headers[stringTable].sh_size);
    const std::vector<Elf64_Sym> original = contentsOf<Elf64_Sym>(symbolTable_);
    std::vector<uint32_t> newIndex(symbols_.size());
    std::vector<Elf64_Sym> table;
    std::vector<uint32_t> extended;
    for (const uint32_t index : order) {
        const Symbol& symbol = symbols_[index];
        const uint32_t name = index < original.size() ? original[index].st_name : strings.size();
        if (index >= original.size()) strings.append(symbol.name).push_back('\0');
        const bool isExtended = symbol.section >= SHN_LORESERVE;
        const uint16_t section = symbol.section == 0 ? symbol.special : isExtended ? SHN_XINDEX : symbol.section;
        newIndex[index] = table.size();
        table.push_back({name, static_cast<uint8_t>(ELF64_ST_INFO(symbol.binding, symbol.type)), symbol.other, section,
                         symbol.value, symbol.size});
        extended.push_back(isExtended ? symbol.section : 0);
    }
    replaceContents(symbolTable_, bytesOf(table));
    replaceContents(stringTable, strings);
    if (extendedIndices_ != 0) replaceContents(extendedIndices_, bytesOf(extended));

    for (size_t i = 0; i < sections_.size(); ++i) {
        if (headers[i].sh_type == SHT_GROUP) headers[i].sh_info = newIndex.at(headers[i].sh_info);
        if (sections_[i].relocatedBy == 0) continue;
        std::vector<Elf64_Rela> relocations = sections_[i].relocations;
        for (Elf64_Rela& entry : relocations) {
            entry.r_info = ELF64_R_INFO(newIndex.at(ELF64_R_SYM(entry.r_info)), ELF64_R_TYPE(entry.r_info));
        }
        replaceContents(sections_[i].relocatedBy, bytesOf(relocations));
    }
    file.replace(header_.e_shoff, bytesOf(headers).size(), bytesOf(headers));
    return file;
}

}  // namespace belay::compiler
