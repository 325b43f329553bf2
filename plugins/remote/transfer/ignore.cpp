#include "ignore.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace wafer::transfer {
namespace {

using Parts = std::vector<std::string>;

Parts split(std::string_view whole, char separator) {
  Parts parts;
  for (std::size_t end = 0; end != std::string_view::npos; whole.remove_prefix(end + 1)) {
    end = whole.find(separator);
    parts.emplace_back(whole.substr(0, end));
  }
  return parts;
}

void trim_end(std::string& line) {
  if (line.ends_with('\r')) line.pop_back();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] != ' ') kept = (i += line[i] == '\\') + 1;
  }
  line.resize(std::min(kept, line.size()));
}

// A slash in brackets divides nothing. With a bracket left open there are no parts, for to git that matches nothing.
Parts split_pattern(std::string_view pattern) {
  Parts parts(1);
  for (std::size_t length = 0; !pattern.empty(); pattern.remove_prefix(std::min(length, pattern.size()))) {
    length = pattern[0] == '\\' ? 2 : 1;
    if (pattern[0] == '[' && (length = pattern.find(']', 2) + 1) == 0) return {};
    pattern[0] == '/' ? void(parts.emplace_back()) : void(parts.back() += pattern.substr(0, length));
  }
  return parts;
}

bool spans_folders(const std::string& part) {
  return part.size() > 1 && part.find_first_not_of('*') == std::string::npos;
}

// The usual matching of wildcards, with names for characters and "**" for the star.
bool matches(const Parts& pattern, const Parts& path) {
  std::size_t next = 0;
  std::size_t after_star = 0;
  std::size_t star_took_until = 0;
  for (std::size_t name = 0; name < path.size();) {
    if (next < pattern.size() && spans_folders(pattern[next])) {
      after_star = ++next;
      star_took_until = name;
    } else if (next < pattern.size() && ::fnmatch(pattern[next].c_str(), path[name].c_str(), 0) == 0) {
      ++next;
      ++name;
    } else if (after_star > 0) {
      next = after_star;
      name = ++star_took_until;
    } else {
      return false;
    }
  }
  return next == pattern.size();
}

}  // namespace

void IgnoreRules::add(const std::string& folder, std::string_view content) {
  if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
  File file{.folder = folder.empty() ? "" : folder + "/"};
  for (std::string& line : split(content, '\n')) {
    trim_end(line);
    if (line.empty() || line[0] == '#') continue;
    Rule rule{.negated = line[0] == '!', .folders_only = line.ends_with('/')};
    line = line.substr(rule.negated, line.size() - rule.negated - rule.folders_only);
    rule.anchored = line.find('/') != std::string::npos;
    rule.parts = split_pattern(std::string_view(line).substr(line.starts_with('/')));
    file.rules.push_back(std::move(rule));
  }
  files_.push_back(std::move(file));
}

bool IgnoreRules::ignores(const std::string& path, bool is_folder) const {
  for (auto file = files_.rbegin(); file != files_.rend(); ++file) {
    if (!path.starts_with(file->folder)) continue;
    const Parts whole = split(std::string_view(path).substr(file->folder.size()), '/');
    const Parts name{whole.back()};
    for (auto rule = file->rules.rbegin(); rule != file->rules.rend(); ++rule) {
      if ((is_folder || !rule->folders_only) && matches(rule->parts, rule->anchored ? whole : name))
        return !rule->negated;
    }
  }
  return false;
}

}  // namespace wafer::transfer
