#include <ctime>

#include <fmt/chrono.h>

#include "commands.hpp"

namespace wafer::evaluate {
namespace {

void emit(const Context& context, const char* event, Object line) {
  line["event"] = event;
  line["timestamp"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  context.stream("stdout", boost::json::serialize(line) + "\n");
}

}  // namespace

Result as_events(const Context& context, const std::function<Result()>& command) {
  emit(context, "started", {});
  try {
    Result result = command();
    emit(context, "completed", {{"result", result.data}});
    result.report = {};
    return result;
  } catch (const Error& error) {
    emit(context, "completed", {{"result", Object{{"status", "error"}, {"error", to_json(error)}}}});
    throw;
  }
}

}  // namespace wafer::evaluate
