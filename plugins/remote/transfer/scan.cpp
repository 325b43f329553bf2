#include "scan.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "ignore.hpp"

namespace wafer::transfer {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

std::string joined(const std::string& folder, const std::string& name) {
  return folder.empty() ? name : folder + "/" + name;
}

class Scanner {
 public:
  Scanner(const Context& context, const ScanOptions& options, Selection& selection)
      : context_(context), options_(options), selection_(selection) {
    // With WAFER_HOME inside the folder, every transfer would change what there is to send.
    for (const char* role : {"config", "cache", "state", "data"})
      closed_.insert(fs::weakly_canonical(context.folder(role)));
  }

  void scan_folder(const fs::path& folder, const std::string& name) {
    walk(folder, name, options_.ignore ? read_rules_above(folder) : "");
  }

 private:
  void read_rules(const fs::path& file, const std::string& folder) {
    if (::access(file.c_str(), R_OK) == 0 && fs::is_regular_file(file)) rules_.add(folder, read_file(file));
  }

  // Returns the folder's path in its repository. One that is itself ignored was asked for in spite of those rules.
  std::string read_rules_above(const fs::path& folder) {
    fs::path top = folder;
    while (top.has_relative_path() && !is_there(top / ".git")) top = top.parent_path();
    if (!is_there(top / ".git")) return "";
    read_rules(top / ".git/info/exclude", "");
    std::string inside;
    for (const fs::path& part : top == folder ? fs::path() : folder.lexically_relative(top)) {
      read_rules(top / inside / ".gitignore", inside);
      inside = joined(inside, part);
      if (rules_.ignores(inside, true)) {
        rules_ = {};
        return "";
      }
    }
    return inside;
  }

  bool is_ignored(const Local& entry, const std::string& in_repository) const {
    const fs::path path = entry.path;
    const bool is_folder = S_ISDIR(entry.facts.mode);
    return rules_.ignores(in_repository, is_folder) ||
           (is_folder && (is_there(path / "pyvenv.cfg") || is_there(path / "conda-meta")));
  }

  void walk(const fs::path& folder, const std::string& name, const std::string& in_repository) {
    if (context_.cancelled()) throw interruption();
    if (options_.ignore) read_rules(folder / ".gitignore", in_repository);
    std::error_code failed;
    for (const fs::directory_entry& found : fs::directory_iterator(folder, failed)) {
      const std::string own = found.path().filename();
      if (own == ".git" || own.starts_with(".wafer-incoming-") || (options_.ignore && own == "__pycache__")) continue;
      const auto entry = Local::at(found.path(), options_.follow_links);
      const mode_t kind = entry ? entry->facts.mode & S_IFMT : 0;
      if (kind != S_IFREG && kind != S_IFDIR && kind != S_IFLNK) continue;
      if (options_.ignore && is_ignored(*entry, joined(in_repository, own))) {
        ++selection_.ignored;
      } else if (!options_.wanted || options_.wanted(*entry)) {
        add(*entry, joined(name, own), joined(in_repository, own));
      }
    }
    if (failed) context_.warn(fmt::format("{} is left out: {}", folder.string(), failed.message()));
  }

  void add(const Local& entry, const std::string& name, const std::string& in_repository) {
    if (S_ISREG(entry.facts.mode) && ::access(entry.path.c_str(), R_OK) != 0) {
      return context_.warn(fmt::format("{} is left out: {}", entry.path, std::strerror(errno)));
    }
    // A link may lead back to a folder that is being walked.
    const fs::path real = S_ISDIR(entry.facts.mode) ? fs::weakly_canonical(entry.path) : fs::path();
    if (!real.empty() && !closed_.insert(real).second) return;
    selection_.entries[name] = entry;
    if (selection_.entries.size() > kMaxEntries) {
      throw input_error(fmt::format("a transfer takes at most {} files", kMaxEntries), "List some in a .gitignore.");
    }
    if (real.empty()) return;
    walk(entry.path, name, in_repository);
    closed_.erase(real);
  }

  const Context& context_;
  const ScanOptions& options_;
  Selection& selection_;
  IgnoreRules rules_;
  std::set<fs::path> closed_;
};

}  // namespace

std::optional<Local> Local::at(const std::string& path, bool follow_link) {
  struct stat found = {};
  if (::fstatat(AT_FDCWD, path.c_str(), &found, follow_link ? 0 : AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  Facts facts = Facts::of(found);
  facts.mtime_ns = std::max<std::int64_t>(facts.mtime_ns, 0);
  return Local{path, facts, fmt::format("{} {}.{}", found.st_ino, found.st_ctim.tv_sec, found.st_ctim.tv_nsec)};
}

void scan(const Context& context, const fs::path& path, const std::string& name, const ScanOptions& options,
          Selection& selection) {
  const auto entry = Local::at(path, true);
  if (!entry || ::access(path.c_str(), R_OK) != 0) {
    throw input_error(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  if (!S_ISDIR(entry->facts.mode) && !S_ISREG(entry->facts.mode)) {
    throw input_error(path.string() + " is neither a file nor a folder");
  }
  if (!name.empty()) selection.entries[name] = *entry;
  if (S_ISDIR(entry->facts.mode)) Scanner(context, options, selection).scan_folder(path, name);
}

}  // namespace wafer::transfer
