#include "cli/aliases.hpp"

#include <sstream>

#include <fmt/format.h>
#include <wafer/error.hpp>

#include "documents/document.hpp"

namespace wafer::core {
namespace {

std::vector<std::string> words_of(const Json& replacement) {
  std::vector<std::string> words;
  if (replacement.is_array()) {
    for (const Json& word : replacement.get_array()) words.push_back(plain(word));
  } else if (replacement.is_string()) {
    std::istringstream line(as_text(replacement));
    for (std::string word; line >> word;) words.push_back(word);
  }
  return words;
}

void read_table(const std::filesystem::path& file, Aliases& aliases) {
  if (std::error_code unreadable; !std::filesystem::exists(file, unreadable)) return;
  const Json document = read_document(file);
  if (document.is_null()) return;
  if (member(document, "version") != 1 || !member(document, "aliases").is_object()) {
    throw input_error(file.string() + ": expected 'version: 1' and a mapping named 'aliases'");
  }
  for (const auto& [name, replacement] : entries(document, "aliases")) {
    if ((aliases[name] = words_of(replacement)).empty()) {
      throw input_error(fmt::format("{}: the alias '{}' needs a command", file.string(), std::string(name)));
    }
  }
}

}  // namespace

Aliases read_aliases(const Folders& folders) {
  Aliases aliases;
  read_table(folders.share / "aliases.json", aliases);
  read_table(folders.config / "aliases.yaml", aliases);
  return aliases;
}

}  // namespace wafer::core
