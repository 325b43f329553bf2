// Two ways to find the fields of events: simdjson for sound text, and a slower one that takes what it can.
#pragma once

#include <memory>
#include <span>

#include "events.hpp"

namespace wafer::chrome_json {

/// Reads the event at a cursor. It throws what the cursor throws.
Fields scan_event(loose_json::Cursor& cursor);

/// Adds all the events of a text, and returns whether it holds exactly those, each followed by a comma.
bool scan_loosely(std::string_view text, std::uint64_t offset, Events& events, loose_json::Repairs& repairs);

class QuickScanner {
 public:
  /// The spare bytes that a text needs after it. It needs one before it too.
  static constexpr std::size_t kPadding = 64;

  QuickScanner();
  ~QuickScanner();

  /// As scan_loosely(), but false at anything that would need a repair. The text is the same afterwards.
  bool scan(std::span<char> text, std::uint64_t offset, Events& events);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace wafer::chrome_json
