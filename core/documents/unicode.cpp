#include "documents/unicode.hpp"

#include <algorithm>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace wafer::core {
namespace {

namespace utf = boost::locale::utf;
using namespace std::string_view_literals;

constexpr char32_t kReplacement = 0xFFFD;

template <typename Unit>
std::string from_wide(std::string_view bytes, bool big_endian) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (std::size_t i = 0; i < units.size() * sizeof(Unit); ++i) {
    const std::size_t place = big_endian ? sizeof(Unit) - 1 - i % sizeof(Unit) : i % sizeof(Unit);
    units[i / sizeof(Unit)] |= static_cast<Unit>(static_cast<Unit>(bytes[i] & 0xFF) << (8 * place));
  }
  std::string text;
  for (auto at = units.begin(); at != units.end();) {
    const utf::code_point character = utf::utf_traits<Unit>::decode(at, units.end());
    append_character(text, utf::is_valid_codepoint(character) ? character : kReplacement);
  }
  return text;
}

std::string from_narrow(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const char32_t character = take_character(bytes);
    const bool stray = character == kReplacement && before.size() - bytes.size() == 1;
    append_character(text, stray ? static_cast<unsigned char>(before[0]) : character);
  }
  return text;
}

// Without a byte order mark, the zero bytes of the first character, which is ASCII, tell the encoding.
std::string to_utf8(std::string_view bytes) {
  const auto zeros_at = [&](std::size_t at, std::size_t count) {
    return bytes.size() >= at + count && bytes.substr(at, count) == "\0\0\0"sv.substr(0, count);
  };
  if (zeros_at(0, 2)) return from_wide<char32_t>(bytes, true);
  if (zeros_at(2, 2)) return from_wide<char32_t>(bytes, false);
  if (bytes.starts_with("\xFE\xFF") || zeros_at(0, 1)) return from_wide<char16_t>(bytes, true);
  if (bytes.starts_with("\xFF\xFE") || zeros_at(1, 1)) return from_wide<char16_t>(bytes, false);
  return from_narrow(bytes);
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

bool within(char32_t character, char32_t first, char32_t last) { return character >= first && character <= last; }

}  // namespace

std::string decode_text(std::string_view bytes) {
  const std::string decoded = to_utf8(bytes);
  std::string text;
  for (std::size_t i = decoded.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < decoded.size(); ++i) {
    if (decoded[i] == '\r' && decoded[i + 1] == '\n') continue;
    text += decoded[i] == '\r' ? '\n' : decoded[i];
  }
  return text;
}

char32_t take_character(std::string_view& text) {
  auto at = text.begin();
  const utf::code_point character = utf::utf_traits<char>::decode(at, text.end());
  const bool valid = utf::is_valid_codepoint(character);
  text.remove_prefix(valid ? static_cast<std::size_t>(at - text.begin()) : 1);
  return valid ? character : kReplacement;
}

void append_character(std::string& text, char32_t character) {
  utf::utf_traits<char>::encode(character, std::back_inserter(text));
}

std::string printable(std::string_view text) {
  if (is_plain_ascii(text)) return std::string(text);
  std::string safe;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    const bool reorders = within(character, 0x202A, 0x202E) || within(character, 0x2066, 0x2069);
    if (character == '\t') {
      safe += "    ";
    } else if ((character < 0x20 && character != '\n') || within(character, 0x7F, 0x9F) || reorders) {
      safe += fmt::format("\\{}{:02x}", reorders ? 'u' : 'x', static_cast<unsigned>(character));
    } else {
      append_character(safe, character);
    }
  }
  return safe;
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t c = take_character(text);
    const bool combining = within(c, 0x300, 0x36F);
    const bool wide = within(c, 0x2E80, 0xA4CF) || within(c, 0xAC00, 0xD7A3) || within(c, 0xFF00, 0xFF60) ||
                      within(c, 0x1F300, 0x1FAFF);
    width += combining ? 0 : wide ? 2 : 1;
  }
  return width;
}

}  // namespace wafer::core
