#include "elf_file.hpp"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include <wafer/error.hpp>

namespace wafer::elf {
namespace {

template <typename Entry, typename Visit>
void each_entry(std::string_view table, Visit visit) {
  for (Entry entry; table.size() >= sizeof entry; table.remove_prefix(sizeof entry)) {
    std::memcpy(&entry, table.data(), sizeof entry);
    visit(entry);
  }
}

}  // namespace

File::File(std::string content, const std::string& what) : content_(std::move(content)) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> file(elf_memory(content_.data(), content_.size()), elf_end);
  GElf_Ehdr header;
  std::size_t names = 0;
  if (!file || gelf_getclass(file.get()) != ELFCLASS64 || !gelf_getehdr(file.get(), &header) ||
      header.e_ident[EI_DATA] != ELFDATA2LSB || elf_getshdrstrndx(file.get(), &names) != 0) {
    throw input_error(what + " is not a whole 64-bit ELF file");
  }
  machine_ = header.e_machine;
  abi_version_ = header.e_ident[EI_ABIVERSION];
  flags_ = header.e_flags;

  const auto name_at = [&](std::size_t table, std::size_t offset) {
    const char* name = elf_strptr(file.get(), table, offset);
    return std::string(name ? name : "");
  };
  sections_.emplace_back();
  for (Elf_Scn* next = nullptr; (next = elf_nextscn(file.get(), next));) {
    GElf_Shdr section{};
    gelf_getshdr(next, &section);
    const bool is_stored = section.sh_type != SHT_NOBITS && section.sh_offset <= content_.size();
    const std::string_view bytes = is_stored ? this->content().substr(section.sh_offset, section.sh_size) : "";
    sections_.push_back({name_at(names, section.sh_name), bytes, section.sh_size});
    if (section.sh_type != SHT_SYMTAB || !symbols_.empty()) continue;
    each_entry<Elf64_Sym>(bytes, [&](const Elf64_Sym& symbol) {
      symbols_.push_back({name_at(section.sh_link, symbol.st_name), symbol.st_value, symbol.st_size, symbol.st_shndx,
                          ELF64_ST_TYPE(symbol.st_info) == STT_FUNC, symbol.st_other});
    });
  }
  if (sections_.size() == 1) throw input_error(what + " is not a whole 64-bit ELF file");
}

const File::Section& File::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? sections_.front() : *found;
}

std::map<std::uint64_t, File::Relocation> File::relocations(const std::string& name) const {
  std::map<std::uint64_t, Relocation> all;
  each_entry<Elf64_Rel>(section(".rel" + name).bytes,
                        [&](const Elf64_Rel& one) { all[one.r_offset] = {ELF64_R_SYM(one.r_info), 0}; });
  each_entry<Elf64_Rela>(section(".rela" + name).bytes,
                         [&](const Elf64_Rela& one) { all[one.r_offset] = {ELF64_R_SYM(one.r_info), one.r_addend}; });
  return all;
}

}  // namespace wafer::elf
