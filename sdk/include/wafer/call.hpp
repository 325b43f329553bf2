// Both ends of a wafer_call in C++ terms. The host and the plugins share this code.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <wafer/abi.h>
#include <wafer/error.hpp>
#include <wafer/json.hpp>

namespace wafer {

inline constexpr std::string_view kHostInterface = "wafer.host/1";
inline constexpr std::string_view kCommandInterface = "wafer.command/1";
inline constexpr std::string_view kTargetInterface = "wafer.target/1";
inline constexpr std::string_view kTransferInterface = "wafer.transfer/1";
inline constexpr std::string_view kSurveyInterface = "wafer.survey/1";
inline constexpr std::string_view kRosterInterface = "wafer.roster/1";
inline constexpr std::string_view kEvaluatorInterface = "wafer.evaluator/1";
inline constexpr std::string_view kHarnessInterface = "wafer.harness/1";
inline constexpr std::string_view kTraceReaderInterface = "wafer.trace_reader/1";
inline constexpr std::string_view kAnalyserInterface = "wafer.analyser/1";
inline constexpr std::string_view kCollectorInterface = "wafer.collector/1";

/// Where a call goes.
struct Address {
  std::string_view plugin;
  std::string_view interface;
  std::string_view method;
};

/// Receives the pieces of a call's byte streams.
using StreamHandler = std::function<void(std::string_view name, std::string_view data)>;

/// Gives the next piece of a call's input without waiting: perhaps an empty one, or no value at the end.
using Source = std::function<std::optional<std::string>()>;

/// The caller's end of the bytes that flow while a call runs. Without a source the input is empty.
struct Streams {
  StreamHandler on_output;
  Source input;
};

inline wafer_bytes to_bytes(std::string_view view) { return {view.data(), view.size()}; }
inline std::string_view to_view(wafer_bytes bytes) { return {bytes.data, bytes.size}; }

inline Object to_json(const Error& error) {
  return {{"type", error.type()}, {"message", error.what()}, {"hint", text_or_null(error.hint())}};
}

/// Makes a call through `send` and returns its result. An error on the other side is thrown here.
inline Json make_call(const std::function<wafer_status(const wafer_call*)>& send, const Address& address,
                      const Json& input, const Streams& streams) {
  struct Caller {
    const Streams& streams;
    std::string reply;
    std::optional<std::string> piece;
    std::exception_ptr failure;
  } caller{streams, "{}", std::nullopt, nullptr};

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
          if (receiver.streams.on_output && !receiver.failure) receiver.streams.on_output(to_view(name), to_view(data));
        } catch (...) {
          receiver.failure = std::current_exception();
        }
      },
      [](void* self, wafer_bytes* piece) noexcept -> std::int32_t {
        auto& sender = *static_cast<Caller*>(self);
        try {
          if (sender.streams.input && !sender.failure) sender.piece = sender.streams.input();
        } catch (...) {
          sender.failure = std::current_exception();
        }
        *piece = sender.piece ? to_bytes(*sender.piece) : wafer_bytes{};
        return sender.failure ? -1 : sender.piece.has_value();
      }};
  const wafer_status status = send(&call);
  if (caller.failure) std::rethrow_exception(caller.failure);

  Json reply = parse_json(caller.reply);
  if (status != WAFER_OK) throw Error(status, text(reply, "type"), text(reply, "message"), text(reply, "hint"));
  return reply;
}

/// The next piece of a call's input, as a Source gives it.
inline std::optional<std::string> read_input(const wafer_call& call) {
  wafer_bytes piece{};
  const std::int32_t found = call.read ? call.read(call.caller, &piece) : 0;
  if (found < 0) throw interruption();  // the caller replaces this with its own failure
  return found > 0 ? std::optional(std::string(to_view(piece))) : std::nullopt;
}

/// Streams that join one call to the caller of another.
inline Streams relay(const wafer_call& call) {
  return {[&call](std::string_view name, std::string_view data) {
            if (call.stream) call.stream(call.caller, to_bytes(name), to_bytes(data));
          },
          [&call] { return read_input(call); }};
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
