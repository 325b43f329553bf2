#include <wafer/plugin.hpp>

#include "collect.hpp"
#include "commands.hpp"
#include "database.hpp"
#include "input.hpp"
#include "readers.hpp"

namespace wafer::rocprof_sdk {
namespace {

// The key is the document's first. A CSV file or a Chrome trace could hold the same words further on.
bool is_results_json(std::string_view head) {
  const std::size_t key = head.find("\"rocprofiler-sdk-tool\"");
  return key != std::string_view::npos && head.find('"') == key && head.find('{') < key;
}

// The database has the most, and CSV lacks the sizes of copies.
Json recognise(const Context& context, const Json& file) {
  const std::string head = text(file, "head");
  if (sqlite::is_database(head)) {
    const bool is_rocpd = head.find("rocpd_") != std::string::npos ||
                          (head.find("StringIds") == std::string::npos &&
                           !sqlite::Database(text(file, "path"), [&] { return context.cancelled(); })
                                .columns_of("rocpd_metadata")
                                .empty());
    return Object{{"score", is_rocpd ? 90 : 0}, {"group", "rocpd"}};
  }
  return is_results_json(head) ? Object{{"score", 80}, {"group", "json"}}
                               : Object{{"score", score_csv(head)}, {"group", "csv"}};
}

Json read(const Context& context, const Json& request) {
  const std::vector<std::string> paths = texts(request, "paths");
  std::string head;
  input::Input(paths.at(0)).append_to(head, 16 << 10);
  return (sqlite::is_database(head) ? read_rocpd : is_results_json(head) ? read_json : read_csv)(context, paths);
}

Result analyze(const Context& context, const Json& arguments) {
  return collect::summarise(context, arguments.as_object());
}

}  // namespace
}  // namespace wafer::rocprof_sdk

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kTraceReaderInterface, "recognise", wafer::rocprof_sdk::recognise);
  plugin.method(wafer::kTraceReaderInterface, "read", wafer::rocprof_sdk::read);
  plugin.command("amd rocprof-sdk analyze", wafer::rocprof_sdk::analyze);
  plugin.command("amd rocprof-sdk profile", wafer::rocprof_sdk::profile);
  plugin.command("amd rocprof-sdk check", wafer::rocprof_sdk::check);
}
