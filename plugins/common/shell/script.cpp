#include "script.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <wafer/error.hpp>

namespace wafer::shell {

std::string quote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-+./:,@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  if (word.find('\0') != std::string_view::npos) throw usage_error("a command or path cannot hold a zero byte");
  std::string quoted = "'";
  for (const char c : word) c == '\'' ? quoted += "'\\''" : quoted += c;
  return quoted + "'";
}

bool is_variable_name(std::string_view name) {
  const auto is_legal = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  return !name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) && std::ranges::all_of(name, is_legal);
}

// Under sshd, bash would read .bashrc a second time.
std::vector<std::string> line_argv(const std::string& line) {
  return {"sh", "-c", R"(command -v bash >/dev/null && exec bash --norc -c "$1"; exec sh -c "$1")", "wafer", line};
}

std::string random_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

Script& Script::set(std::string_view name, std::string_view value) {
  return add(fmt::format("{}={}", name, quote(value)));
}

Script& Script::set_path(std::string_view name, std::string_view path) {
  if (path.empty() || path.starts_with('/')) return set(name, path);
  if (path == "~") return add(fmt::format("{}=$HOME", name));
  return add(fmt::format("{}=$HOME/{}", name, quote(path.starts_with("~/") ? path.substr(2) : path)));
}

Script& Script::set_arguments(const std::vector<std::string>& words) {
  std::string code = "set --";
  for (const std::string& word : words) code += " " + quote(word);
  return add(code);
}

Script& Script::add(std::string_view code) {
  text_.append(code).append("\n");
  return *this;
}

std::string Script::line() const {
  std::string line = R"(w_n=$(printf '\n.'); w_n=${w_n%.}; eval )";
  for (const char c : quote(text_)) c == '\n' ? line += R"('"$w_n"')" : line += c;
  return line + "\n";
}

std::vector<std::string> boot_argv(const std::string& token) {
  return {"env", "WAFER_JOB=" + token, "sh", "-c", R"(IFS= read -r w_line && eval "$w_line")", "wafer"};
}

}  // namespace wafer::shell
