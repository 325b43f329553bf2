#pragma once

#include <string>
#include <string_view>

namespace wafer::core {

/// A saved file as UTF-8 with "\n" line ends. Reads UTF-8, UTF-16 and UTF-32, with or without a byte order
/// mark, and takes bytes that are no UTF-8 as Latin-1.
std::string decode_text(std::string_view bytes);

/// Removes the first character from `text`, which is not empty, and returns it. A stray byte gives U+FFFD.
char32_t take_character(std::string_view& text);

void append_character(std::string& text, char32_t character);

/// Text that is safe on a terminal: control characters other than "\n" are spelled out, and tabs become
/// spaces.
std::string printable(std::string_view text);

/// The number of terminal columns that printable text fills.
std::size_t display_width(std::string_view text);

}  // namespace wafer::core
