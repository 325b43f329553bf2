#include "scaffold.hpp"

#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "script.hpp"

namespace wafer::problem {

void check_room(const std::filesystem::path& folder, const Object& files, bool force) {
  if (exists(folder) && !is_directory(folder)) throw input_error(folder.string() + " is not a folder");
  for (const auto& file : files) {
    const std::string name = file.key();
    if (std::filesystem::path(name).filename() != name || name == "..")
      throw input_error(fmt::format("'{}' is no plain file name", name));
    if (exists(folder / name) && !force) {
      throw input_error((folder / name).string() + " already exists",
                        "Choose another folder, or pass --force to replace the files.");
    }
  }
}

Result write_files(const std::filesystem::path& folder, const Object& files, bool force, const std::string& next) {
  check_room(folder, files, force);
  std::vector<std::string> names;
  for (const auto& file : files) names.emplace_back(file.key());
  Array paths;
  for (const std::string& name : names) {
    write_file(folder / name, as_text(files.at(name)));
    paths.emplace_back(absolute(folder / name).lexically_normal().string());
  }

  Result result{.data = {{"files", paths}}};
  result.report
      .paragraph(fmt::format("Wrote {} in {}", fmt::join(names, ", "), folder == "." ? "this folder" : folder.string()))
      .fields({{"Next", Json(replaced(next, "{}", shell::quote(folder.string())))}});
  return result;
}

std::string format_cases(const Json& task) {
  std::vector<std::string> members;
  for (const char* key : {"tests", "benchmarks", "cpu_benchmarks", "test_timeout", "benchmark_timeout"}) {
    if (member(task, key).is_number()) members.push_back(fmt::format(R"(  "{}": {})", key, plain(member(task, key))));
    if (!member(task, key).is_array()) continue;
    std::vector<std::string> lines;
    for (const Json& item : items(task, key)) {
      std::vector<std::string> pairs;
      for (const auto& [name, value] : item.as_object()) {
        pairs.push_back(boost::json::serialize(Json(name)) + ": " + boost::json::serialize(value));
      }
      lines.push_back(fmt::format("\n    {{{}}}", fmt::join(pairs, ", ")));
    }
    members.push_back(fmt::format("  \"{}\": [{}\n  ]", key, fmt::join(lines, ",")));
  }
  return fmt::format("{{\n{}\n}}\n", fmt::join(members, ",\n"));
}

std::string replaced(std::string content, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = content.find(from, at)) != std::string::npos; at += to.size()) {
    content.replace(at, from.size(), to);
  }
  return content;
}

}  // namespace wafer::problem
