#include "services.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "catalog.hpp"
#include "documents/document.hpp"
#include "documents/unicode.hpp"
#include "documents/yaml.hpp"
#include "render/page.hpp"
#include "render/render.hpp"
#include "suggest.hpp"

namespace wafer::core {
namespace {

Object list_folders(const Folders& folders, const Manifest& caller) {
  return {{"config", folders.config.string()}, {"cache", folders.cache.string()},
          {"state", folders.state.string()},   {"data", folders.data.string()},
          {"share", folders.share.string()},   {"plugin", caller.library.parent_path().string()}};
}

const char* origin_of(const Folders& folders, const std::filesystem::path& folder) {
  if (folder.parent_path() == folders.plugins.front()) return "built-in";
  return folder.parent_path() == folders.installed ? "installed" : "path";
}

// It loads no library, so a plugin that crashes can still be named and removed.
Object list_plugins(const Host& host) {
  Array list;
  for (const Manifest& plugin : host.registry().plugins()) {
    Json problem;
    try {
      read_manifest(plugin.file, Depth::full);
    } catch (const Error& error) {
      problem = error.what();
    }
    Array commands;
    for (const Command& command : plugin.commands) commands.emplace_back(command.name);
    list.push_back(Object{{"name", plugin.name},
                          {"problem", problem},
                          {"folder", plugin.library.parent_path().string()},
                          {"origin", origin_of(host.folders(), plugin.library.parent_path())},
                          {"manifest", plugin.file.string()},
                          {"summary", plugin.summary},
                          {"abi", plugin.abi},
                          {"interfaces", boost::json::value_from(plugin.interfaces)},
                          {"commands", commands}});
  }
  for (const auto& [name, folder, reason] : host.registry().rejections()) {
    list.push_back(Object{{"name", name},
                          {"problem", reason},
                          {"folder", folder.string()},
                          {"origin", origin_of(host.folders(), folder)}});
  }
  return {{"plugins", list}};
}

void load_plugin(Host& host, const std::string& name) {
  const Manifest* plugin = host.registry().find_plugin(name);
  if (!plugin) throw environment_error(fmt::format("there is no plugin '{}'", name));
  host.load(*plugin);
}

Object complete_arguments(Host& host, const Json& input) {
  const Command* command = host.registry().find_command(text(input, "command"));
  if (!command) throw usage_error(fmt::format("there is no command '{}'", text(input, "command")));
  return {{"arguments", host.complete_arguments(*command, entries(input, "given"))}};
}

Object describe_setting(const Settings& settings, const std::string& key) {
  const Settings::Entry entry = settings.get(key);
  const Option* declaration = settings.find_declaration(key);
  return {{"key", key},
          {"value", entry.value},
          {"source", text_or_null(entry.source)},
          {"help", declaration ? Json(declaration->help) : Json()}};
}

Object list_settings(const Settings& settings) {
  Array list;
  for (const auto& entry : settings.all()) list.push_back(describe_setting(settings, entry.first));
  return {{"settings", list}, {"unknown", boost::json::value_from(settings.unknown())}};
}

Object store_settings(Host& host, const Json& input) {
  const auto scope = flag(input, "project") ? Settings::Scope::project : Settings::Scope::user;
  const auto file = Settings::store(host.registry(), host.folders(), scope, entries(input, "values"));
  host.forget_settings();
  return {{"file", file.string()}};
}

}  // namespace

Json serve(Host& host, const Manifest& caller, std::string_view method, const Json& input) {
  if (method == "version") return Object{{"version", version()}};
  if (method == "folders") return list_folders(host.folders(), caller);
  if (method == "providers")
    return Object{{"plugins", boost::json::value_from(host.registry().providers(text(input, "interface")))}};
  if (method == "plugins") return list_plugins(host);
  if (method == "complete_arguments") return complete_arguments(host, input);
  if (method == "setting") return describe_setting(host.settings(), text(input, "key"));
  if (method == "settings") return list_settings(host.settings());
  if (method == "store_settings") return store_settings(host, input);
  if (method == "check_settings") return Object{{"values", Settings::check(host.registry(), entries(input, "values"))}};
  if (method == "ask") {
    const auto answer = host.frontend().ask(text(input, "question"), flag(input, "secret"));
    return Object{{"answer", answer ? Json(*answer) : Json()}};
  }
  if (method == "render")
    return Object{{"text", render_result(input, text(input, "format"), {}, texts(member(input, "data"), "warnings"))}};
  if (method == "page_blocks") return Object{{"blocks", page_blocks(items(input, "report"))}};
  if (method == "render_page") return Object{{"text", render_page(member(input, "document"))}};
  if (method == "can_ask") return Object{{"can_ask", host.frontend().can_ask()}};
  if (method == "resume") return Object{{"resumed", host.frontend().resume()}};
  if (method == "lend_terminal") {
    const auto status = host.frontend().lend(texts(input, "argv"));
    return Object{{"status", status ? Json(*status) : Json()}};
  }
  if (method == "read_text") return Object{{"text", decode_text(read_file(text(input, "path")))}};
  if (method == "parse_yaml") return Object{{"document", parse_yaml(text(input, "text"), text(input, "source"))}};
  if (method == "read_document") return Object{{"document", read_document(text(input, "path"))}};
  if (method == "locate_yaml") return locate_yaml(text(input, "text"));
  if (method == "suggest") return Object{{"hint", did_you_mean(text(input, "typed"), texts(input, "candidates"))}};
  if (std::optional<Json> answer = serve_catalog(host, method, input)) return std::move(*answer);

  if (method == "log") {
    host.frontend().log(caller.name + ": " + text(input, "message"));
  } else if (method == "progress") {
    host.frontend().progress(text(input, "message"), number(input, "done"));
  } else if (method == "tell") {
    host.frontend().tell(text(input, "message"));
  } else if (method == "warn") {
    host.frontend().warn(text(input, "message"));
  } else if (method == "check_page_path") {
    check_page_path(text(input, "path"));
  } else if (method == "load") {
    load_plugin(host, text(input, "plugin"));
  } else if (method == "show") {
    host.frontend().show(input);
  } else if (method == "reread_settings") {
    host.forget_settings();
  } else {
    throw Error(WAFER_ENVIRONMENT, "unimplemented",
                fmt::format("the plugin '{}' asked for the unknown service '{}'", caller.name, method),
                "Upgrade wafer.");
  }
  return Object();
}

}  // namespace wafer::core
