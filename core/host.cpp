#include "host.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "documents/json_text.hpp"
#include "plugins/library.hpp"
#include "services.hpp"
#include "suggest.hpp"

namespace wafer::core {
namespace {

// Real chains are a handful of calls long, so one this long is a circle.
constexpr int kMaxCallDepth = 32;

}  // namespace

/// What stands behind the wafer_host of one call.
struct Host::Frame {
  Host& host;
  const Manifest& plugin;
  const wafer_call& received;

  Frame(Host& owner, const Manifest& callee, const wafer_call& request)
      : host(owner), plugin(callee), received(request) {
    ++host.depth_;
  }
  ~Frame() { --host.depth_; }

  static wafer_status call(void* self, const wafer_call* request) {
    auto& frame = *static_cast<Frame*>(self);
    wafer_call readable = *request;
    const std::optional<std::string> repaired = with_finite_numbers(to_view(request->input));
    if (repaired) readable.input = to_bytes(*repaired);
    return answer_call(readable, [&](const Json& input) {
      Streams streams = relay(*request);
      if (!streams.cancelled) streams.cancelled = relay(frame.received).cancelled;
      const Address address{to_view(request->plugin), to_view(request->interface), to_view(request->method)};
      return frame.host.route(frame.plugin, address, input, streams);
    });
  }
};

Host::Host(Folders folders, Frontend& frontend)
    : folders_(std::move(folders)), frontend_(frontend), registry_(folders_.plugins, folders_.installed) {}

const Settings& Host::settings() { return settings_ ? *settings_ : settings_.emplace(registry_, folders_); }

std::vector<std::string> Host::warnings() const {
  std::vector<std::string> list = settings_ ? settings_->warnings() : std::vector<std::string>();
  for (const auto& [name, folder, reason] : registry_.rejections()) {
    list.push_back(fmt::format("the plugin '{}' in {} is not used: {}", name, folder.string(), reason));
  }
  return list;
}

Object Host::complete_arguments(const Command& command, const Object& given) {
  std::vector<std::string> names;
  names.reserve(command.options.size());
  for (const Option& option : command.options) names.push_back(option.name);
  for (const auto& entry : given) {
    if (const std::string name = entry.key(); std::ranges::count(names, name) == 0) {
      throw usage_error(fmt::format("'{}' has no option '{}'", command.name, name), did_you_mean(name, names));
    }
  }

  Object arguments;
  for (const Option& option : command.options) {
    Json value = given.contains(option.name) ? given.at(option.name) : Json();
    if (value.is_null() && !option.setting.empty()) value = settings().get(option.setting).value;
    if (value.is_null()) value = option.fallback;
    if (!value.is_null()) {
      arguments[option.name] = check_value(option, value, label_of(option));
    } else if (option.required) {
      throw usage_error(fmt::format("'wafer {}' needs {}", command.name, label_of(option)),
                        command.examples.empty() ? "" : "For example: " + command.examples.front());
    }
  }
  return arguments;
}

Json Host::invoke(std::string_view name, const Object& arguments, const Streams& streams) {
  const Command* command = registry_.find_command(name);
  if (!command) throw usage_error(fmt::format("there is no command '{}'", name));
  Json result = call(*registry_.find_plugin(command->plugin), {command->plugin, kCommandInterface, name},
                     complete_arguments(*command, arguments), streams);
  if (!member(result, "data").is_object()) {
    throw environment_error(fmt::format("the plugin '{}' answered '{}' without data", command->plugin, name));
  }
  return result;
}

const wafer_plugin& Host::load(const Manifest& plugin) {
  const wafer_plugin*& table = tables_[&plugin];
  if (!table) {
    frontend_.log("loading " + plugin.library.string());
    table = &load_library(plugin.library);
  }
  return *table;
}

Json Host::route(const Manifest& caller, const Address& address, const Json& input, const Streams& streams) {
  if (address.interface == kHostInterface) return serve(*this, caller, address.method, input);
  if (address.interface == kCommandInterface) return invoke(address.method, input.as_object(), streams);

  const Manifest* plugin = registry_.find_plugin(address.plugin);
  if (!plugin || std::ranges::count(plugin->interfaces, address.interface) == 0) {
    throw environment_error(fmt::format("no plugin '{}' implements {}", address.plugin, address.interface),
                            did_you_mean(address.plugin, registry_.providers(address.interface),
                                         "'wafer plugins list' shows what is installed."));
  }
  return call(*plugin, address, input, streams);
}

Json Host::call(const Manifest& plugin, const Address& address, const Json& input, const Streams& streams) {
  if (depth_ >= kMaxCallDepth) {
    throw environment_error(
        fmt::format("plugins call each other in a circle, through '{}' of '{}'", address.method, plugin.name));
  }
  const wafer_plugin* table = nullptr;
  try {
    table = &load(plugin);
  } catch (const Error& error) {
    throw environment_error(fmt::format("cannot load the plugin '{}': {}", plugin.name, error.what()),
                            "Rebuild or remove " + plugin.library.parent_path().string() + ".");
  }

  const auto send = [&](const wafer_call* request) {
    Frame frame(*this, plugin, *request);
    const wafer_host host{sizeof(wafer_host), &frame, Frame::call};
    const wafer_status status = table->call(&host, request);
    // Any figure that is worked out from a file's may overflow, and then is not known.
    std::string& answer = static_cast<PendingCall*>(request->caller)->answer;
    if (auto repaired = with_finite_numbers(answer)) answer = std::move(*repaired);
    return status;
  };
  Streams stoppable = streams;
  if (!stoppable.cancelled) stoppable.cancelled = [this] { return frontend_.cancelled(); };
  try {
    return make_call(send, address, input, stoppable);
  } catch (const boost::system::system_error&) {
    throw environment_error(
        fmt::format("the plugin '{}' answered '{}' with malformed JSON", plugin.name, address.method));
  } catch (const Error& error) {
    if (error.type() != "internal" || !error.hint().empty()) throw;
    if (std::string_view(error.what()) != std::bad_alloc().what()) {
      throw Error(error.status(), error.type(), error.what(),
                  fmt::format("The plugin '{}' let this exception escape from '{}'.", plugin.name, address.method));
    }
    // Any allocation of any plugin may fail, and that is no fault of the plugin's.
    throw environment_error(fmt::format("there is not enough memory for '{}'", address.method),
                            "Give it a smaller input, or more memory.");
  }
}

}  // namespace wafer::core
