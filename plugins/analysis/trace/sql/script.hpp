// As much of SQL's grammar as is needed to split a script and see what each statement is.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wafer::trace {

/// A statement's words, strings, quoted names and signs, each a part of the script. Comments are left out.
using Tokens = std::vector<std::string_view>;

struct Script {
  /// None is empty, and none has its semicolon.
  std::vector<Tokens> statements;
  /// Whether nothing follows the last semicolon.
  bool is_complete = true;
};

Script split_script(std::string_view text);

/// The text from one token to the end of the statement.
std::string_view text_from(const Tokens& tokens, std::size_t first);

/// Whether the tokens from `first` on start with these words, in any letter case.
bool has_words(const Tokens& tokens, std::size_t first, std::initializer_list<std::string_view> words);

}  // namespace wafer::trace
