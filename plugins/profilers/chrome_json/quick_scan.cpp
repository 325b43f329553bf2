#include <simdjson.h>

#include <algorithm>

#include "scan.hpp"

namespace wafer::chrome_json {
namespace {

namespace ondemand = simdjson::ondemand;

static_assert(QuickScanner::kPadding >= simdjson::SIMDJSON_PADDING);

/// Thrown at what the loose scanner must judge.
struct Unusual {};

// The usual conversion copies the field, which stalls the processor for a fifth of the whole scan.
ondemand::field& checked(simdjson::simdjson_result<ondemand::field>& result) {
  if (result.error()) throw Unusual{};
  return result.value_unsafe();
}

std::string_view trimmed(std::string_view token) {
  while (loose_json::is_space(token.back())) token.remove_suffix(1);
  return token;
}

// simdjson skips what is nested without measuring its depth. With few brackets it cannot be beyond the limit.
void check_depth(std::string_view token) {
  constexpr int kRoom = loose_json::kMaxDepth - 2;
  if (token.size() > 2 * kRoom && std::ranges::count_if(token, [](char c) { return c == '[' || c == '{'; }) > kRoom) {
    throw Unusual{};
  }
}

[[gnu::noinline]] std::string_view nested_token(ondemand::value value, bool is_array) {
  const std::string_view token =
      is_array ? value.get_array().value().raw_json() : value.get_object().value().raw_json();
  check_depth(token);
  return token.substr(0, token.rfind(is_array ? ']' : '}') + 1);
}

// It may end in spaces.
std::string_view whole_token(ondemand::value& value) {
  const std::string_view token = value.raw_json_token();
  return token.front() == '[' || token.front() == '{' ? nested_token(value, token.front() == '[') : token;
}

}  // namespace

struct QuickScanner::Parser {
  ondemand::parser parser;
  const char* text = nullptr;
  std::uint64_t offset = 0;

  std::uint64_t offset_of(const char* at) const { return offset + static_cast<std::uint64_t>(at - text); }

  void scan_arguments(ondemand::value& value, Fields& fields) const {
    const char* start = value.raw_json_token().data();
    fields.args_offset = offset_of(start);
    // Most events are these, and no summary needs their arguments.
    if (fields.cat == R"("cpu_op")" || fields.cat == R"("python_function")") {
      fields.args = nested_token(value, false);
      return;
    }
    const char* end = start + 1;
    for (auto result : value.get_object().value()) {
      ondemand::field& field = checked(result);
      std::string_view* slot = fields.argument(field.key().raw());
      const std::string_view token = whole_token(field.value());
      if (slot) *slot = trimmed(token);
      end = token.data() + token.size();
    }
    while (loose_json::is_space(*end)) ++end;
    fields.args = {start, end + 1};
  }

  Fields scan_event(ondemand::value event) const {
    Fields fields{.offset = offset_of(event.raw_json_token().data())};
    for (auto result : event.get_object().value()) {
      ondemand::field& field = checked(result);
      fields.has_members = true;
      std::string_view* slot = fields.member(field.key().raw());
      if (slot == &fields.args && field.value().raw_json_token().front() == '{') {
        scan_arguments(field.value(), fields);
      } else if (const std::string_view token = whole_token(field.value()); slot) {
        *slot = trimmed(token);
      }
    }
    return fields;
  }

  [[gnu::flatten]] bool scan(std::string_view array, Events& events) try {
    ondemand::document document = parser.iterate(array.data(), array.size(), array.size() + kPadding);
    for (ondemand::value event : document.get_array()) events.add(scan_event(event));
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;  // or the real array closed before ours
  } catch (...) {
    return false;
  }
};

QuickScanner::QuickScanner() : parser_(std::make_unique<Parser>()) {}
QuickScanner::~QuickScanner() = default;

bool QuickScanner::scan(std::span<char> text, std::uint64_t offset, Events& events) {
  const std::string_view view(text.data(), text.size());
  const std::size_t comma = view.find_last_not_of(" \t\r\n");
  if (comma == std::string_view::npos || view[comma] != ',' || loose_json::has_bad_escape(view)) return false;

  parser_->text = text.data();
  parser_->offset = offset;
  char* array = text.data() - 1;
  *array = '[';
  text[comma] = ']';
  const bool is_sound = parser_->scan({array, comma + 2}, events);
  text[comma] = ',';
  return is_sound;
}

}  // namespace wafer::chrome_json
