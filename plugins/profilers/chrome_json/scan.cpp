#include "scan.hpp"

namespace wafer::chrome_json {
namespace {

using Padded = std::array<char, 16>;

Padded padded(std::string_view key) {
  Padded copy{};
  key.copy(copy.data(), copy.size(), 1);
  return copy;
}

void scan_arguments(loose_json::Cursor& cursor, Fields& fields) {
  const std::string_view from_start = cursor.rest();
  fields.args_offset = cursor.offset();
  cursor.members([&](std::string_view key) {
    const std::string_view token = cursor.token();
    if (std::string_view* slot = fields.argument(padded(key).data())) *slot = token;
  });
  fields.args = from_start.substr(0, cursor.offset() - fields.args_offset);
}

}  // namespace

Fields scan_event(loose_json::Cursor& cursor) {
  cursor.peek();
  Fields fields{.offset = cursor.offset()};
  cursor.members([&](std::string_view key) {
    fields.has_members = true;
    std::string_view* slot = fields.member(padded(key).data());
    if (slot == &fields.args && cursor.peek() == '{') return scan_arguments(cursor, fields);
    const std::string_view token = cursor.token();
    if (slot) *slot = token;
  });
  return fields;
}

bool scan_loosely(std::string_view text, std::uint64_t offset, Events& events, loose_json::Repairs& repairs) {
  loose_json::Cursor cursor(text, offset);
  try {
    while (cursor.has_more()) {
      events.add(scan_event(cursor));
      cursor.expect(',');
    }
  } catch (...) {
    return false;  // whoever reads this text in order meets the cause again, and reports it
  }
  repairs = cursor.repairs();
  return true;
}

}  // namespace wafer::chrome_json
