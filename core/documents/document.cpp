#include "documents/document.hpp"

#include <strings.h>

#include <wafer/files.hpp>

#include "documents/json_text.hpp"
#include "documents/unicode.hpp"
#include "documents/yaml.hpp"

namespace wafer::core {

Json read_document(const std::filesystem::path& path) {
  const std::string content = decode_text(read_file(path));
  const std::string extension = path.extension();
  if (::strcasecmp(extension.c_str(), ".yaml") == 0 || ::strcasecmp(extension.c_str(), ".yml") == 0) {
    return parse_yaml(content, path);
  }
  if (content.find_first_not_of(" \t\n") == std::string::npos) throw input_error(path.string() + " is empty");
  return parse_lenient_json(content, path);
}

}  // namespace wafer::core
