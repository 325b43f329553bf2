#include "copies.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace wafer::transfer {
namespace {

namespace fs = std::filesystem;

// A problem's folder within these limits goes whole, so that data beside the kernel is found.
constexpr std::size_t kSmallEntries = 2000;
constexpr std::int64_t kSmallBytes = 32 << 20;

std::string area_of(const Json& machine, const char* area) {
  utsname system{};
  ::uname(&system);
  return fmt::format("{}/{}/{}", text(machine, "state_folder"), area, system.nodename);
}

// The home folder, what is above it, and /tmp hold much that has nothing to do with the job.
bool is_common_ground(const fs::path& folder) {
  const char* home = std::getenv("HOME");
  const std::string real = fs::canonical(folder) / "";
  return (fs::weakly_canonical(home ? home : "/") / "").string().starts_with(real) ||
         (fs::status(folder).permissions() & fs::perms::sticky_bit) != fs::perms::none;
}

bool is_source(const fs::path& path) {
  static const std::set<fs::path> extensions{".py",  ".cu", ".cuh", ".hip", ".c",   ".cc", ".cpp",
                                             ".cxx", ".h",  ".hh",  ".hpp", ".inl", ".ptx"};
  return extensions.contains(path.extension());
}

void scan_problem(const Context& context, const fs::path& folder, Selection& selection) {
  enum class Reach { everything, sources, top_sources };
  struct TooLarge {};
  for (const Reach reach : {Reach::everything, Reach::sources, Reach::top_sources}) {
    if (reach != Reach::top_sources && is_common_ground(folder)) continue;
    std::size_t entries = 0;
    std::int64_t bytes = 0;
    const auto wanted = [&](const Local& entry) {
      const fs::path path = entry.path;
      if (path.filename().string().starts_with('.')) return false;
      if (S_ISDIR(entry.facts.mode) ? reach == Reach::top_sources : reach != Reach::everything && !is_source(path))
        return false;
      bytes += entry.facts.size;
      if (reach != Reach::top_sources && (++entries > kSmallEntries || bytes > kSmallBytes)) throw TooLarge();
      return true;
    };
    try {
      Selection found;
      scan(context, folder, folder.relative_path(), {.follow_links = true, .wanted = wanted}, found);
      selection.entries.merge(found.entries);
      return;
    } catch (const TooLarge&) {
      context.log(fmt::format("{} is too large to send {}", folder.string(),
                              reach == Reach::sources ? "even its sources" : "whole"));
    }
  }
}

}  // namespace

fs::path tidy(const fs::path& typed) {
  const bool climbs = std::ranges::count(typed, fs::path("..")) > 0;
  const fs::path path = climbs ? fs::weakly_canonical(fs::absolute(typed)) : fs::absolute(typed).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::string copy_of(const Target& target, const fs::path& local) {
  const Json machine = target.describe();
  return flag(machine, "shares_files") ? local.string() : area_of(machine, "copies") + local.string();
}

Json copy_folder(const Context& context, const Json& request) {
  const Target target(context, member(request, "target"));
  const fs::path here = fs::current_path();
  Selection selection;
  for (const std::string& typed : texts(request, "uploads")) {
    const fs::path path = tidy(typed);
    const fs::path inside = path.lexically_relative(here);
    const fs::path name = *inside.begin() == ".." ? path.filename() : inside == "." ? fs::path() : inside;
    scan(context, path, name, {.ignore = false}, selection);
  }

  for (auto& entry : selection.entries) entry.second.is_upload = true;

  const std::string copy = copy_of(target, here);
  if (copy == here) {
    const auto is_elsewhere = [&](const auto& entry) { return here / entry.first != entry.second.path; };
    if (std::ranges::any_of(selection.entries, is_elsewhere)) {
      context.warn(fmt::format("--upload copies nothing, because '{}' runs in this very folder", target.name()));
    }
    return Object{{"folder", copy}};
  }

  const bool only_uploads = !flag(request, "sync") || is_common_ground(here);
  if (flag(request, "sync") && only_uploads) {
    context.warn(fmt::format("{} is not synced, because it is no project's folder. --upload sends single files.",
                             here.string()));
  }
  // What was asked for by name is sent whatever its size.
  const bool limited = selection.entries.empty();
  if (!only_uploads) {
    Selection folder;
    scan(context, here, "", {}, folder);
    selection.entries.merge(folder.entries);
  }
  if (!only_uploads || !selection.entries.empty()) {
    const Tally tally = push(context, target, std::move(selection), copy,
                             {.remove_stale = !only_uploads, .keep_remote_changes = true, .limited = limited});
    warn_of_replaced(context, target, tally);
    context.log(fmt::format("sent {} files and removed {} in {}", tally.files, tally.removed, copy));
  }
  return Object{{"folder", copy}};
}

Json send_sources(const Context& context, const Json& request) {
  const Target target(context, member(request, "target"));
  Selection selection;
  for (const char* key : {"files", "uploads"}) {
    for (const std::string& path : texts(request, key)) {
      const bool ignore = key == std::string_view("files");
      scan(context, tidy(path), tidy(path).relative_path(), {.ignore = ignore, .follow_links = true}, selection);
    }
  }
  const Json machine = target.describe();
  if (flag(machine, "shares_files")) return Object{{"prefix", ""}};

  std::string ledger;
  for (const std::string& folder : texts(request, "folders")) {
    scan_problem(context, folder, selection);
    ledger += "\n" + folder;
  }
  const std::string prefix = area_of(machine, "problems");
  push(context, target, std::move(selection), prefix, {.ledger = ledger, .remove_stale = true});
  return Object{{"prefix", prefix}};
}

}  // namespace wafer::transfer
