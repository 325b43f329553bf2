#include "plugins/library.hpp"

#include <elf.h>

#include <cstddef>
#include <list>

#define BOOST_DLL_USE_STD_FS
#include <boost/dll/shared_library.hpp>
#include <wafer/files.hpp>

#include "plugins/manifest.hpp"

namespace wafer::core {
namespace {

constexpr const char* kEntry = "wafer_plugin_entry";

// The loader maps a cut-off library without complaint and dies on touching it. Its section table comes last.
bool is_cut_off(const std::filesystem::path& file) {
  const Descriptor library(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  Elf64_Ehdr header{};
  return ::read(library.get(), &header, sizeof header) == sizeof header &&
         std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize > std::filesystem::file_size(file);
}

}  // namespace

const wafer_plugin& load_library(const std::filesystem::path& file) {
  namespace dll = boost::dll;
  // Never destroyed: unloading would pull code from under threads and exit handlers that a plugin has left.
  static auto& loaded = *new std::list<dll::shared_library>;

  if (is_cut_off(file)) throw environment_error(file.string() + " is cut off");
  std::error_code failed;
  dll::shared_library library(file, failed, dll::load_mode::rtld_now | dll::load_mode::rtld_local);
  if (failed) {
    const char* reason = ::dlerror();
    throw environment_error(reason ? reason : "cannot load " + file.string());
  }
  if (!library.has(kEntry)) throw environment_error(file.string() + " does not export " + kEntry);

  const wafer_plugin* table = library.get<const wafer_plugin*()>(kEntry)();
  loaded.push_back(std::move(library));
  if (!table || table->size < offsetof(wafer_plugin, call) + sizeof table->call) {
    throw environment_error(std::string(kEntry) + " returned no valid table");
  }
  check_abi(table->abi_major, table->abi_minor);
  if (!table->call) throw environment_error("its table has no call function");
  return *table;
}

}  // namespace wafer::core
