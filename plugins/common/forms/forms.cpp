#include "forms.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include <fmt/format.h>

namespace wafer::forms {
namespace {

struct Type {
  const char* words;
  bool (*fits)(const Json&);
};

template <bool (Json::*is)() const noexcept>
bool is_list_of(const Json& value) {
  return value.is_array() && std::ranges::all_of(value.get_array(), is);
}

constexpr Type kAny{"any value", [](const Json&) { return true; }};
constexpr Type kFlag{"true or false", [](const Json& value) { return value.is_bool(); }};
constexpr Type kNumber{"a number", [](const Json& value) { return value.is_number(); }};
constexpr Type kWhole{"a whole number", [](const Json& value) { return value.is_int64(); }};
constexpr Type kStatus{"a whole number or null", [](const Json& value) { return value.is_int64() || value.is_null(); }};
constexpr Type kText{"a string", [](const Json& value) { return value.is_string(); }};
constexpr Type kTexts{"a list of strings", is_list_of<&Json::is_string>};
constexpr Type kMap{"an object", [](const Json& value) { return value.is_object(); }};
constexpr Type kMaps{"a list of objects", is_list_of<&Json::is_object>};

constexpr bool kRequired = true;

struct Key {
  /// "cases.name" is the key `name` of each item of `cases`, and must come after that.
  std::string_view path;
  Type type;
  bool is_required = false;
};

struct Form {
  std::string_view interface, method;
  std::vector<Key> keys;
};

const std::vector<Form>& replies() {
  static const std::vector<Form> all{
      {kEvaluatorInterface, "recognise", {{"score", kNumber}}},
      {kEvaluatorInterface, "identify", {{"solution", kFlag}, {"reference", kText}}},
      {kEvaluatorInterface, "template", {{"files", kMap, kRequired}}},
      {kEvaluatorInterface,
       "describe",
       {{"kernel", kText, kRequired},
        {"reference", kText, kRequired},
        {"kernel_function", kText, kRequired},
        {"reference_function", kText, kRequired},
        {"input_function", kText, kRequired},
        {"check_function", kText},
        {"check_is_optional", kFlag},
        {"form", kText},
        {"inputs", kText},
        {"modules", kMap},
        {"documents", kTexts},
        {"cases", kMaps, kRequired},
        {"cases.name", kText, kRequired},
        {"cases.params", kMap},
        {"cases.test", kFlag},
        {"cases.benchmark", kFlag},
        {"cases.timeout", kNumber},
        {"cases.only_on", kText}}},
      {kTargetInterface,
       "describe",
       {{"python", kText}, {"home", kText}, {"state_folder", kText}, {"environment", kText}, {"shares_files", kFlag}}},
      {kTargetInterface, "run", {{"status", kStatus, kRequired}, {"signal", kWhole}, {"timed_out", kFlag}}},
      {"wafer.template/1",
       "describe",
       {{"name", kText, kRequired},
        {"summary", kText},
        {"aliases", kTexts},
        {"max_turns", kWhole},
        {"works_without_model", kFlag},
        {"conversational", kFlag},
        {"arguments", kMaps},
        {"arguments.name", kText, kRequired},
        {"arguments.help", kText},
        {"arguments.required", kFlag},
        {"arguments.default", kAny}}},
      {"wafer.template/1", "run", {{"data", kMap, kRequired}, {"report", kMaps}, {"failed", kFlag}}}};
  return all;
}

const std::vector<Form>& requests() {
  static const std::vector<Form> all{{"wafer.agent/1",
                                      "ask",
                                      {{"prompt", kText},
                                       {"system", kText},
                                       {"tools", kTexts},
                                       {"paths", kTexts},
                                       {"stream", kFlag},
                                       {"messages", kMaps},
                                       {"results", kMaps},
                                       {"functions", kMaps},
                                       {"functions.name", kText, kRequired},
                                       {"functions.description", kText, kRequired},
                                       {"functions.schema", kMap, kRequired}}}};
  return all;
}

std::span<const Key> keys_of(const std::vector<Form>& all, const Address& address) {
  for (const Form& form : all) {
    if (form.interface == address.interface && form.method == address.method) return form.keys;
  }
  return {};
}

/// The list whose items have a key, which is empty for the message itself, and the key's name.
std::pair<std::string_view, std::string_view> split(const Key& key) {
  const std::size_t dot = key.path.find('.');
  if (dot == std::string_view::npos) return {"", key.path};
  return {key.path.substr(0, dot), key.path.substr(dot + 1)};
}

std::span<const Json> holders(const Json& message, std::string_view list) {
  return list.empty() ? std::span(&message, 1) : std::span(items(message, list).data(), items(message, list).size());
}

std::string label(std::string_view list, std::string_view name) {
  return list.empty() ? fmt::format("'{}'", name) : fmt::format("'{}' in '{}'", name, list);
}

std::string shown(const Json& value) {
  if (value.is_structured()) return value.is_array() ? "a list of other values" : "an object";
  return value.is_string() ? "a string" : plain(value);
}

std::string fault_in(const Json& message, std::span<const Key> keys) {
  if (!keys.empty() && !message.is_object()) return "it must be an object, but is " + shown(message);
  for (const Key& key : keys) {
    const auto [list, name] = split(key);
    for (const Json& holder : holders(message, list)) {
      const Json& value = member(holder, name);
      if (value.is_null() && !key.is_required) continue;
      if (!holder.get_object().contains(name)) return label(list, name) + " is missing";
      if (!key.type.fits(value))
        return fmt::format("{} must be {}, but is {}", label(list, name), key.type.words, shown(value));
    }
  }
  return {};
}

}  // namespace

std::string fault_in_reply(const Address& address, const Json& reply) {
  return fault_in(reply, keys_of(replies(), address));
}

std::string fault_in_request(const Address& address, const Json& request) {
  return fault_in(request, keys_of(requests(), address));
}

std::vector<std::string> unknown_keys(const Context& context, const Address& address, const Json& reply) {
  std::map<std::string_view, Array> known;
  for (const Key& key : keys_of(replies(), address)) known[split(key).first].emplace_back(split(key).second);
  std::vector<std::string> phrases;
  for (const auto& [list, names] : known) {
    std::set<std::string> unknown;
    for (const Json& holder : holders(reply, list)) {
      for (const auto& entry : holder.as_object()) {
        if (std::ranges::count(names, Json(entry.key())) == 0) unknown.emplace(entry.key());
      }
    }
    for (const std::string& name : unknown) {
      const std::string hint = text(context.host("suggest", {{"typed", name}, {"candidates", names}}), "hint");
      phrases.push_back("the unknown key " + label(list, name) + (hint.empty() ? "" : " (" + hint + ")"));
    }
  }
  return phrases;
}

Json call(const Context& context, const Address& address, const Json& request, const Streams& streams) {
  Json reply = context.call(address, request, streams);
  if (const std::string fault = fault_in_reply(address, reply); !fault.empty()) {
    throw environment_error(
        fmt::format("the plugin '{}' answered '{}' wrongly: {}", address.plugin, address.method, fault),
        fmt::format("The manual's plugin-api.md gives the form, under {}.", address.interface));
  }
  return reply;
}

}  // namespace wafer::forms
