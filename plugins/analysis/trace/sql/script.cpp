#include "script.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace wafer::trace {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_in_word(unsigned char c) { return std::isalnum(c) || c == '_' || c == '$' || c >= 0x80; }

std::size_t length_until(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == kNone ? text.size() : at + end.size();
}

std::size_t token_length(std::string_view text) {
  if (text.front() == '[') return length_until(text, "]", 1);
  if (text.front() == '\'' || text.front() == '"' || text.front() == '`') {
    std::size_t length = 0;
    while (length < text.size() && text[length] == text.front())
      length = length_until(text, text.substr(0, 1), length + 1);
    return length;
  }
  return std::max<std::size_t>(1, static_cast<std::size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin()));
}

}  // namespace

Script split_script(std::string_view text) {
  Script script;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    if (text.starts_with("--") || text.starts_with("/*")) {
      length = length_until(text, text.front() == '-' ? "\n" : "*/", 2);
      continue;
    }
    length = token_length(text);
    if (text.front() == ';') {
      script.is_complete = true;
    } else if (!std::isspace(static_cast<unsigned char>(text.front()))) {
      if (std::exchange(script.is_complete, false)) script.statements.emplace_back();
      script.statements.back().push_back(text.substr(0, length));
    }
  }
  return script;
}

std::string_view text_from(const Tokens& tokens, std::size_t first) {
  return first < tokens.size() ? std::string_view(tokens[first].data(), tokens.back().data() + tokens.back().size())
                               : "";
}

bool has_words(const Tokens& tokens, std::size_t first, std::initializer_list<std::string_view> words) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::all_of(words, [&](std::string_view word) {
    return first < tokens.size() && std::ranges::equal(tokens[first++], word, {}, lower, lower);
  });
}

}  // namespace wafer::trace
