#include "challenge.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <sstream>

#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "scaffold.hpp"

namespace wafer::challenges {
namespace {

using problem::replaced;

std::string names_in(const std::string& parameters) {
  std::vector<std::string> names;
  std::istringstream list(parameters);
  for (std::string parameter; std::getline(list, parameter, ',');)
    names.push_back(parameter.substr(parameter.rfind(' ') + 1));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

Challenge::Challenge(const Context& context, std::string name) : name_(replaced(std::move(name), "_", "-")) {
  if (const auto known = names(context); std::ranges::count(known, name_) == 0) {
    throw usage_error(fmt::format("there is no challenge '{}'", name_),
                      fmt::format("They are: {}.", fmt::join(known, ", ")));
  }
  stem_ = context.folder("plugin") / "problems" / replaced(name_, "-", "_");
  document_ = context.read_document(cases());
}

std::vector<std::string> Challenge::names(const Context& context) {
  return boost::json::value_to<std::vector<std::string>>(
      context.read_document(context.folder("plugin") / "problems/index.yaml"));
}

Challenge Challenge::of_day(const Context& context, std::chrono::sys_days day) {
  const std::vector<std::string> all = names(context);
  const std::ptrdiff_t count = std::ssize(all);
  // Steps of about a third of the list mix easy days with hard ones.
  std::ptrdiff_t step = count / 3;
  while (std::gcd(step, count) != 1) ++step;
  return {context, all[static_cast<std::size_t>((day.time_since_epoch().count() * step % count + count) % count)]};
}

Object Challenge::files(const std::string& language) const {
  const bool is_python = language == "torch" || language == "triton";
  const std::string kernel = is_python ? "kernel.py" : language == "cuda" ? "kernel.cu" : "kernel." + language;
  const std::string parameters =
      language == "cpp" ? replaced(field("parameters"), "half*", "_Float16*") : field("parameters");
  return {{kernel, fill(language, parameters)},
          {"README.md", fill("readme", parameters)},
          {"reference.py", read_file(reference())},
          {"test_cases.json", problem::format_cases(document_)},
          {kMarker, boost::json::serialize(Object{{"version", kMarkerVersion}, {"name", name_}}) + "\n"}};
}

std::string Challenge::fill(const std::string& starter, const std::string& parameters) const {
  std::string content = read_file(stem_.parent_path().parent_path() / "starters" / (starter + ".in"));
  for (const char* key : {"title", "statement", "hint", "threads", "data"})
    content = replaced(content, fmt::format("@{}@", key), field(key));
  return replaced(replaced(content, "@parameters@", parameters), "@arguments@", names_in(parameters));
}

std::chrono::sys_days read_day(const std::string& typed) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  ::localtime_r(&now, &local);
  int year = local.tm_year + 1900;
  auto month = static_cast<unsigned>(local.tm_mon + 1);
  auto day = static_cast<unsigned>(local.tm_mday);
  char extra = 0;
  const bool is_read = typed.empty() || std::sscanf(typed.c_str(), "%4d-%2u-%2u%c", &year, &month, &day, &extra) == 3;
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month), std::chrono::day(day)};
  if (!is_read || !date.ok())
    throw usage_error(fmt::format("--date takes a day such as 2026-01-31, but got '{}'", typed));
  return date;
}

}  // namespace wafer::challenges
