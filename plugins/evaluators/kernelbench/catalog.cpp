#include "catalog.hpp"

#include <algorithm>
#include <cstdio>
#include <tuple>

#include <fmt/format.h>

namespace wafer::kernelbench {
namespace {

namespace fs = std::filesystem;

/// The words and the numbers of a name, in lower case. Any other character only separates them.
std::vector<std::string> split(const std::string& name) {
  std::vector<std::string> words;
  int last_kind = 0;
  for (const unsigned char c : name) {
    const int kind = std::isdigit(c) ? 1 : std::isalpha(c) ? 2 : 0;
    if (kind != 0 && kind != last_kind) words.emplace_back();
    if (kind != 0) words.back() += static_cast<char>(std::tolower(c));
    last_kind = kind;
  }
  return words;
}

int as_number(const std::string& word) { return word.size() < 6 ? std::atoi(word.c_str()) : 0; }

}  // namespace

std::string Entry::id() const { return fmt::format("level{}/{}", level, number); }

problem::ProblemSet public_set(const Context& context) { return {context, "kernelbench", "KernelBench"}; }

std::vector<Entry> read_catalog(const fs::path& root) {
  std::vector<Entry> catalog;
  for (const fs::directory_entry& folder : fs::directory_iterator(root)) {
    int level = 0;
    if (!folder.is_directory() || std::sscanf(folder.path().filename().c_str(), "level%4d", &level) != 1) continue;
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
      const std::string stem = file.path().stem();
      const int number = as_number(stem.substr(0, stem.find('_')));
      if (file.path().extension() == ".py" && number > 0)
        catalog.push_back({level, number, stem.substr(stem.find('_') + 1), file});
    }
  }
  std::ranges::sort(catalog, {}, [](const Entry& entry) { return std::tuple(entry.level, entry.number, entry.name); });
  return catalog;
}

std::optional<Entry> find_entry(const std::vector<Entry>& catalog, const std::string& name) {
  const std::vector<std::string> words = split(name);
  // The last mention counts, since a folder above may have any name.
  int level = 0;
  int number = 0;
  for (auto word = words.begin(); word != words.end() && word + 1 != words.end(); ++word) {
    if (*word != "level" || as_number(word[1]) == 0) continue;
    level = as_number(word[1]);
    const auto next = std::find_if(word + 2, words.end(), [](const std::string& each) { return each != "problem"; });
    number = next == words.end() ? 0 : as_number(*next);
  }
  if (words.size() == 2 && level == 0) std::tie(level, number) = std::pair(as_number(words[0]), as_number(words[1]));

  std::optional<Entry> best;
  for (const Entry& entry : catalog) {
    if (entry.level == level && entry.number == number) return entry;
    const bool is_named = !std::ranges::search(words, split(entry.file.stem())).empty();
    if (is_named && (level == 0 || number == 0) && (!best || entry.name.size() > best->name.size())) best = entry;
  }
  return best;
}

}  // namespace wafer::kernelbench
