#include "subject.hpp"

#include <dlfcn.h>

#include <algorithm>

#include <fmt/format.h>

#include "suite.hpp"

namespace wafer::plugins {
namespace {

// The caller's end of a call. It counts the replies, where the usual one keeps the last.
struct Witness {
  std::optional<std::string_view> content;
  std::vector<std::string> replies;

  static void reply(void* self, wafer_bytes json) { static_cast<Witness*>(self)->replies.emplace_back(to_view(json)); }
  static void stream(void*, wafer_bytes, wafer_bytes) {}
  static std::int32_t read(void* self, wafer_bytes* piece) {
    const auto content = std::exchange(static_cast<Witness*>(self)->content, std::nullopt);
    *piece = to_bytes(content.value_or(""));
    return content.has_value();
  }
  static std::int32_t cancelled(void*) { return 0; }
};

Subject::Answer judge_reply(const std::string& what, wafer_status status, const std::vector<std::string>& replies) {
  demand(replies.size() == 1, fmt::format("{} replied {} times, and must do so once", what, replies.size()));
  Json reply;
  try {
    reply = parse_json(replies.front());
  } catch (const std::exception&) {
    demand(false, fmt::format("{} replied with malformed JSON: {:.60}", what, replies.front()));
  }
  demand(reply.is_object(), fmt::format("{} replied with {:.60}, which is no object", what, replies.front()));
  if (status == WAFER_OK) return {.result = std::move(reply)};

  demand(status != WAFER_INTERRUPTED, what + " said that it was interrupted, though it was not cancelled");
  demand(status == WAFER_BAD_INPUT || status == WAFER_ENVIRONMENT,
         fmt::format("{} returned {}, which is no wafer_status", what, status));
  demand(member(reply, "type").is_string() && member(reply, "message").is_string() && !text(reply, "message").empty(),
         what + " gave an error without a type and a message");
  demand(text(reply, "type") != "internal",
         fmt::format("{} let an exception escape: {}", what, text(reply, "message")));
  return {.error = Error(status, text(reply, "type"), text(reply, "message"))};
}

bool is_harmless(const Address& address) {
  if (address.interface == kHostInterface)
    return address.method != "store_settings" && address.method != "lend_terminal";
  if (address.interface == kTargetInterface) return address.method == "check";
  return address.interface == kTraceReaderInterface || address.interface == kAnalyserInterface ||
         address.interface == kEvaluatorInterface;
}

// A command such as `roofline` runs something only with certain options, which its `tool` names.
bool reads_with(const Json& command, const Json& arguments) {
  if (text(command, "effect") == "reads") return true;
  const Json& tool = member(command, "tool");
  const auto is_given = [&](const auto& option) { return !member(arguments, option.key()).is_null(); };
  return member(tool, "effects") == Array() && std::ranges::none_of(entries(tool, "options"), is_given);
}

}  // namespace

const Json& Subject::manifest() {
  if (manifest_.is_null()) manifest_ = read_manifest(context_, entry_.folder);
  return manifest_;
}

std::vector<std::string> Subject::samples() {
  const Json& listed = member(manifest(), "samples");
  demand(listed.is_null() || (listed.is_array() && std::ranges::all_of(listed.get_array(), &Json::is_string)),
         "'samples' must be a list of files");
  std::vector<std::string> names = texts(manifest(), "samples");
  for (const fs::path name : names) {
    demand(name.is_relative() && std::ranges::count(name, "..") == 0 && fs::is_regular_file(entry_.folder / name),
           fmt::format("the sample '{}' is no file in the plugin's folder; list it under FILES", name.string()));
  }
  return names;
}

void Subject::load() {
  if (table_) return;
  context_.host("load", {{"plugin", entry_.name}});
  void* library = ::dlopen((entry_.folder / "plugin.so").c_str(), RTLD_NOW | RTLD_NOLOAD);
  demand(library, "the host has loaded another plugin of its name");
  table_ = reinterpret_cast<decltype(&wafer_plugin_entry)>(::dlsym(library, "wafer_plugin_entry"))();
}

Subject::Answer Subject::ask(std::string_view interface, std::string_view method, const Object& input,
                             std::string_view content) {
  if (context_.cancelled()) throw interruption();
  load();
  const auto guard = [](void* self, const wafer_call* request) {
    return answer_call(*request,
                       [&](const Json& asked) { return static_cast<Subject*>(self)->serve(*request, asked); });
  };
  const wafer_host host{sizeof(wafer_host), this, guard};
  const std::string request = boost::json::serialize(input);
  Witness witness{content};
  const wafer_call call{
      sizeof(wafer_call), to_bytes(entry_.name), to_bytes(interface), to_bytes(method), to_bytes(request),
      &witness,           Witness::reply,        Witness::stream,     Witness::read,    Witness::cancelled};
  const wafer_status status = table_->call(&host, &call);
  if (context_.cancelled()) throw interruption();
  return judge_reply(fmt::format("'{}'", method), status, witness.replies);
}

Json Subject::call(std::string_view interface, std::string_view method, const Object& input) {
  Answer answer = ask(interface, method, input);
  if (answer.error) demand(false, fmt::format("'{}' failed: {}", method, answer.error->what()));
  return std::move(answer.result);
}

Json Subject::serve(const wafer_call& request, const Json& input) {
  const Address address{to_view(request.plugin), to_view(request.interface), to_view(request.method)};
  if (address.interface == kCommandInterface ? !only_reads(address.method, input) : !is_harmless(address)) {
    throw environment_error(fmt::format("a plugin under test may not call '{}' of {}, which does more than read",
                                        address.method, address.interface));
  }
  if (address.interface != kHostInterface) return context_.call(address, input, relay(request));

  for (const char* spoken : {"ask", "can_ask", "progress", "show", "tell", "warn"}) {
    if (address.method == spoken) return Object();
  }
  Json answer = context_.call(address, input);
  if (address.method == "folders") answer.at("plugin") = entry_.folder.string();
  return answer;
}

bool Subject::only_reads(std::string_view command, const Json& arguments) const {
  for (const Entry& plugin : known_plugins(context_)) {
    if (!plugin.problem.empty()) continue;
    const Json declared = read_manifest(context_, plugin.folder);
    for (const Json& candidate : items(declared, "commands")) {
      if (text(candidate, "name") == command) return reads_with(candidate, arguments);
    }
  }
  return false;
}

}  // namespace wafer::plugins
