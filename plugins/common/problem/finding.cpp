#include "finding.hpp"

#include <algorithm>

#include <fmt/ranges.h>

namespace wafer::problem {
namespace {

namespace fs = std::filesystem;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

}  // namespace

Folders places(const Json& named) {
  Folders folders;
  if (const fs::path folder = text(named, "folder"); !folder.empty()) folders.push_back(folder);
  for (const char* key : {"reference", "kernel", "cases"}) {
    const fs::path folder = fs::path(text(named, key)).parent_path();
    if (!folder.empty() && std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  return folders;
}

fs::path find_first(const Folders& folders, std::initializer_list<const char*> names) {
  for (const fs::path& folder : folders) {
    for (const char* name : names) {
      if (fs::is_regular_file(folder / name)) return folder / name;
    }
  }
  return {};
}

std::vector<fs::path> usual_kernels(const fs::path& folder) {
  std::vector<fs::path> found;
  for (const char* name : {"kernel.py", "kernel.cu", "kernel.hip", "kernel.cpp", "submission.py", "model_new.py"}) {
    if (fs::is_regular_file(folder / name)) found.push_back(folder / name);
  }
  return found;
}

fs::path find_kernel(const Context& context, const Json& named) {
  if (!text(named, "kernel").empty()) return text(named, "kernel");
  for (const fs::path& folder : places(named)) {
    const std::vector<fs::path> found = usual_kernels(folder);
    // A kernel.py may well load the kernel.cu beside it, which then has no solve.
    if (found.size() > 1 && is_native(found[1]) && file_defines(context, found[1], "solve")) {
      context.warn(fmt::format("{} is used, and {} only if you name it", found[0].filename().string(),
                               found[1].filename().string()));
    }
    if (!found.empty()) return found.front();
  }
  const Error error = not_found("kernel.py, .cu, .hip or .cpp, nor a submission.py", places(named), "--impl");
  throw input_error(error.what(), error.hint() + " 'wafer evaluate batch DIR' takes a folder of many solutions.");
}

Error not_found(const char* name, const Folders& folders, const char* option) {
  const std::vector<std::string> names(folders.begin(), folders.end());
  return input_error(
      fmt::format("there is no {} in {}", name, fmt::join(names, " or ")),
      fmt::format("Name the file with {}. 'wafer evaluate make-template DIR' writes an example.", option));
}

bool is_native(const fs::path& file) {
  return std::ranges::count(std::initializer_list<const char*>{".cu", ".hip", ".cpp", ".cc", ".cxx"},
                            file.extension().string()) > 0;
}

bool defines(std::string_view source, std::string_view name) {
  for (std::size_t at = 0; (at = source.find(name, at)) != std::string_view::npos; ++at) {
    std::string_view before = source.substr(0, at);
    const std::string_view after = source.substr(at + name.size());
    if ((!before.empty() && is_word_character(before.back())) || (!after.empty() && is_word_character(after.front())))
      continue;
    if ((before.empty() || before.back() == '\n') && (after.starts_with(" =") || after.starts_with('='))) return true;
    before = before.substr(0, before.find_last_not_of(" \t\r\n") + 1);
    const auto word_start = std::find_if_not(before.rbegin(), before.rend(), is_word_character).base();
    const std::string_view word(word_start, before.end());
    for (const char* lead : {"def", "class", "as", "void", "int", "cudaError_t", "hipError_t"}) {
      if (word == lead) return true;
    }
  }
  return false;
}

bool file_defines(const Context& context, const fs::path& file, std::string_view name) {
  try {
    return !file.empty() && fs::is_regular_file(file) && defines(context.read_text(file), name);
  } catch (const Error& error) {
    context.log(error.what());
    return false;
  }
}

}  // namespace wafer::problem
