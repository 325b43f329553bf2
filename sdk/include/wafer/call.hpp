// Both ends of a wafer_call in C++ terms. The host and the plugins share this code.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <string_view>

#include <wafer/abi.h>
#include <wafer/error.hpp>
#include <wafer/json.hpp>

namespace wafer {

inline constexpr std::string_view kHostInterface = "wafer.host/1";
inline constexpr std::string_view kCommandInterface = "wafer.command/1";
inline constexpr std::string_view kTargetInterface = "wafer.target/1";
inline constexpr std::string_view kEvaluatorInterface = "wafer.evaluator/1";
inline constexpr std::string_view kHarnessInterface = "wafer.harness/1";

/// Where a call goes.
struct Address {
  std::string_view plugin;
  std::string_view interface;
  std::string_view method;
};

/// Receives the pieces of a call's byte streams.
using StreamHandler = std::function<void(std::string_view name, std::string_view data)>;

inline wafer_bytes to_bytes(std::string_view view) { return {view.data(), view.size()}; }
inline std::string_view to_view(wafer_bytes bytes) { return {bytes.data, bytes.size}; }

inline Object to_json(const Error& error) {
  return {{"type", error.type()}, {"message", error.what()}, {"hint", text_or_null(error.hint())}};
}

/// Makes a call through `send` and returns its result. An error on the other side is thrown here.
inline Json make_call(const std::function<wafer_status(const wafer_call*)>& send, const Address& address,
                      const Json& input, const StreamHandler& on_stream) {
  struct Caller {
    const StreamHandler& on_stream;
    std::string reply;
    std::exception_ptr failure;
  } caller{on_stream, "{}", nullptr};

  const std::string request = boost::json::serialize(input);
  const wafer_call call{
      sizeof(wafer_call),
      to_bytes(address.plugin),
      to_bytes(address.interface),
      to_bytes(address.method),
      to_bytes(request),
      &caller,
      [](void* self, wafer_bytes json) noexcept { static_cast<Caller*>(self)->reply = to_view(json); },
      [](void* self, wafer_bytes name, wafer_bytes data) noexcept {
        auto& receiver = *static_cast<Caller*>(self);
        try {
          if (receiver.on_stream && !receiver.failure) receiver.on_stream(to_view(name), to_view(data));
        } catch (...) {
          receiver.failure = std::current_exception();
        }
      }};
  const wafer_status status = send(&call);
  if (caller.failure) std::rethrow_exception(caller.failure);

  Json reply = parse_json(caller.reply);
  if (status != WAFER_OK) throw Error(status, text(reply, "type"), text(reply, "message"), text(reply, "hint"));
  return reply;
}

/// Answers a call with what `handle` returns, or with the error that it throws.
inline wafer_status answer_call(const wafer_call& call, const std::function<Json(const Json&)>& handle) noexcept {
  try {
    call.reply(call.caller, to_bytes(boost::json::serialize(handle(parse_json(to_view(call.input))))));
    return WAFER_OK;
  } catch (...) {
    const Error error = current_error();
    call.reply(call.caller, to_bytes(boost::json::serialize(to_json(error))));
    return error.status();
  }
}

}  // namespace wafer
