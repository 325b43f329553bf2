#include <wafer/plugin.hpp>

#include "cursor.hpp"
#include "document.hpp"
#include "utf8.hpp"

namespace wafer::chrome_json {
namespace {

// The events may begin after more metadata than the head holds, so any JSON is worth a try.
Json recognise(const Context&, const Json& file) {
  const std::string head = text(file, "head");
  loose_json::Cursor cursor(input::without_mark(head));
  if (!cursor.has_more() || (cursor.peek() != '{' && cursor.peek() != '[')) return Object();
  const bool is_sure = head.find(cursor.peek() == '{' ? R"("traceEvents")" : R"("ph")") != std::string::npos;
  return Object{{"score", is_sure ? 60 : 1}};
}

Json read(const Context& context, const Json& request) { return read_document(context, texts(request, "paths").at(0)); }

}  // namespace
}  // namespace wafer::chrome_json

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kTraceReaderInterface, "recognise", wafer::chrome_json::recognise);
  plugin.method(wafer::kTraceReaderInterface, "read", wafer::chrome_json::read);
}
