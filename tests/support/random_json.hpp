// Seeded generators for property tests, and a way to look at errors.
#pragma once

#include <random>
#include <string>

#include <wafer/error.hpp>
#include <wafer/json.hpp>

namespace wafer::support {

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }

  /// Valid UTF-8, rich in what JSON, YAML, CSV and shells treat specially.
  std::string text() {
    static const char* const parts[] = {"a", "Z", "0", " ", "\"", "'",  "\\", ":",    "#", ",",  "{",  "}",    "[",
                                        "/", "*", "-", "$", "`",  "\n", "\t", "\x1b", "é", "漢", "😀", "null", "1e3"};
    std::string result;
    for (std::size_t count = below(8); count > 0; --count) result += parts[below(std::size(parts))];
    return result;
  }

  std::string bytes() {
    std::string result(below(40), 0);
    for (char& byte : result) byte = static_cast<char>(below(3) == 0 ? 0 : below(256));
    return result;
  }

  Json json(int depth = 3) {
    switch (below(depth == 0 ? 5 : 7)) {
      case 0:
        return nullptr;
      case 1:
        return below(2) == 0;
      case 2:
        return static_cast<std::int64_t>(engine_());
      case 3:
        return (static_cast<double>(below(4000)) - 2000) / 16;
      case 4:
        return Json(text());
      case 5: {
        Array list;
        for (std::size_t count = below(4); count > 0; --count) list.push_back(json(depth - 1));
        return list;
      }
      default: {
        Object mapping;
        for (std::size_t count = below(4); count > 0; --count) mapping[text()] = json(depth - 1);
        return mapping;
      }
    }
  }

  /// `content` with a few bytes replaced, dropped or doubled.
  std::string damaged(std::string content) {
    for (std::size_t count = 1 + below(3); count > 0 && !content.empty(); --count) {
      content.replace(below(content.size()), below(3), text());
    }
    return content;
  }

 private:
  std::mt19937_64 engine_;
};

/// The message and hint of the Error that `action` throws, or an empty string.
template <typename Action>
std::string error_of(Action action) {
  try {
    action();
    return "";
  } catch (const Error& error) {
    return error.what() + (error.hint().empty() ? "" : " | " + error.hint());
  }
}

}  // namespace wafer::support
