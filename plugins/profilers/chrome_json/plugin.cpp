#include <wafer/plugin.hpp>

#include "cursor.hpp"
#include "document.hpp"
#include "input.hpp"
#include "utf8.hpp"

namespace wafer::chrome_json {
namespace {

// Launchers put pages of metadata before the events. Past this much, the file is only a guess.
constexpr std::size_t kSearchedBytes = 1 << 20;

Json recognise(const Context&, const Json& file) {
  std::string start = text(file, "head");
  loose_json::Cursor cursor(input::without_mark(start));
  if (!cursor.has_more() || (cursor.peek() != '{' && cursor.peek() != '[')) return Object();
  const char* sign = cursor.peek() == '{' ? R"("traceEvents")" : R"("ph")";
  if (start.find(sign) == std::string::npos) input::Input(text(file, "path")).append_to(start, kSearchedBytes);
  return Object{{"score", start.find(sign) != std::string::npos ? 60 : 1}};
}

Json read(const Context& context, const Json& request) { return read_document(context, texts(request, "paths").at(0)); }

}  // namespace
}  // namespace wafer::chrome_json

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kTraceReaderInterface, "recognise", wafer::chrome_json::recognise);
  plugin.method(wafer::kTraceReaderInterface, "read", wafer::chrome_json::read);
}
