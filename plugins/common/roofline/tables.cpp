#include "tables.hpp"

#include <wafer/files.hpp>

namespace wafer::roofline {

std::vector<Layer> read_layers(const Context& context, const std::string& name) {
  const std::filesystem::path ours = context.folder("share") / (name + ".json");
  std::vector<Layer> layers;
  layers.push_back({ours, parse_json(read_file(ours))});
  const std::filesystem::path theirs = context.folder("config") / (name + ".yaml");
  if (std::error_code unreadable; !std::filesystem::exists(theirs, unreadable)) return layers;
  Json document = context.read_document(theirs);
  if (document.is_null()) return layers;
  if (plain(member(document, "version")) != "1") throw input_error(theirs.string() + ": expected 'version: 1'");
  layers.push_back({theirs, std::move(document)});
  return layers;
}

}  // namespace wafer::roofline
