// `plugins install` and `plugins remove`. Each changes the installed plugins by one rename, so none is ever half there.
#include <fcntl.h>

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>

#include "catalog.hpp"
#include "check/apart.hpp"
#include "commands.hpp"
#include "scratch.hpp"

namespace wafer::plugins {
namespace {

fs::path installed_folder(const Context& context) { return context.folder("data") / "plugins"; }

bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

// Those that it must get along with. It takes the place of a namesake.
std::vector<fs::path> neighbours_of(const Context& context, const Entry& plugin) {
  std::vector<fs::path> folders;
  for (const Entry& other : known_plugins(context)) {
    if (other.origin != "built-in" && other.problem.empty() && other.name != plugin.name)
      folders.push_back(other.folder);
  }
  return folders;
}

void demand_a_pass(const Entry& plugin, const Array& verdicts, const std::string& hint) {
  if (const std::string failure = first_failure(verdicts); !failure.empty()) {
    throw input_error(fmt::format("the plugin '{}' was not installed: {}", plugin.name, failure), hint);
  }
}

void copy_into_place(const fs::path& source, const fs::path& destination) {
  const std::vector<fs::path> files = files_below(source);
  fs::create_directories(destination.parent_path());
  const process::Scratch scratch(destination.parent_path().parent_path());
  const fs::path draft = scratch.path() / "plugin";
  for (const fs::path& file : files) {
    fs::create_directories((draft / file).parent_path());
    fs::copy_file(source / file, draft / file);
  }
  if (::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, destination.c_str(), RENAME_EXCHANGE) == 0) return;
  // There is nothing to exchange it with, or this is a file system such as NFS.
  if (is_present(destination)) fs::rename(destination, scratch.path() / "old");
  fs::rename(draft, destination);
}

}  // namespace

Result install(const Context& context, const Json& arguments) {
  const Entry plugin = plugin_in(context, text(arguments, "folder"));
  const double seconds = *number(arguments, "timeout");
  // This also shows that its name is fit for a folder.
  Array verdicts = check_apart(context, plugin.folder, {"manifest", seconds, neighbours_of(context, plugin)});
  demand_a_pass(plugin, verdicts, {});

  const fs::path destination = installed_folder(context) / plugin.name;
  const bool replaces = is_present(destination);
  if (replaces && !flag(arguments, "force")) {
    throw usage_error(fmt::format("a plugin '{}' is installed already", plugin.name), "Replace it with --force.");
  }
  if (!flag(arguments, "no-check")) {
    verdicts = check_apart(context, plugin.folder, {.seconds = seconds});
    demand_a_pass(plugin, verdicts,
                  "'wafer plugins check' on its folder shows every check, and --no-check skips them.");
  }
  copy_into_place(plugin.folder, destination);
  for (const Json& verdict : verdicts) {
    if (member(verdict, "status") == "warn") context.warn(text(verdict, "detail"));
  }

  Result result{.data = {{"name", plugin.name}, {"folder", destination.string()}, {"replaced", replaces}}};
  result.report.paragraph(fmt::format("Installed the plugin '{}' in {}", plugin.name, destination.string()));
  for (const Entry& other : known_plugins(context)) {
    if (other.name != plugin.name || other.origin != "path" || !other.problem.empty()) continue;
    context.warn(fmt::format("while WAFER_PLUGIN_PATH leads to {}, that is used in its place", other.folder.string()));
  }
  return result;
}

Result uninstall(const Context& context, const Json& arguments) {
  const std::string name = text(arguments, "name");
  const std::vector<Entry> known = known_plugins(context);
  const auto installed = std::ranges::find_if(
      known, [&](const Entry& entry) { return entry.origin == "installed" && entry.name == name; });
  // The host does not list one whose place is taken, or that has lost its manifest.
  const fs::path folder = installed != known.end() ? installed->folder : installed_folder(context) / name;
  const bool is_plain = !name.empty() && name.find_first_of("./") == std::string::npos;

  if (installed == known.end() && !(is_plain && is_present(folder))) {
    const auto other = std::ranges::find(known, name, &Entry::name);
    if (other == known.end()) {
      throw usage_error(fmt::format("no plugin '{}' is installed", name), "'wafer plugins list' shows the plugins.");
    }
    if (other->origin == "built-in") throw usage_error(fmt::format("the plugin '{}' is built in", name));
    throw usage_error(fmt::format("the plugin '{}' is not installed, but found in {}", name, other->folder.string()),
                      "Take that off WAFER_PLUGIN_PATH.");
  }
  const process::Scratch bin(context.folder("data"));
  fs::rename(folder, bin.path() / "old");

  Result result{.data = {{"name", name}, {"folder", folder.string()}}};
  result.report.paragraph(fmt::format("Removed the plugin '{}'.", name));
  return result;
}

}  // namespace wafer::plugins
