// Each reader of traces with the store behind it, and the reports that read an event's arguments.
#include <fmt/ranges.h>
#include <wafer/view.hpp>

#include "analysis/trace/sql/script.hpp"
#include "database.hpp"
#include "host.hpp"
#include "rig.hpp"

namespace wafer::fuzz {
namespace {

Json summarise(const std::string& file) { return invoke("trace summary", {{"file", file}}); }

// Each part is a table: a line with its name, one with its columns, and its rows, with tabs between the values.
std::string write_database(std::string_view data) {
  const sqlite::Database database([] { return false; });
  const auto listed = [](const std::string& line, char mark) {
    std::vector<std::string> all;
    for (std::string_view rest = line; !rest.empty();) {
      std::string word = take_part(rest, '\t');
      std::erase(word, mark);
      all.push_back(word.empty() ? "NULL" : mark + word + mark + (mark == '"' ? " NUMERIC" : ""));
    }
    return fmt::format("({})", fmt::join(all, ", "));
  };
  while (!data.empty()) {
    const std::string table = take_part(data);
    std::string_view lines = table;
    const std::string name = sqlite::quote(take_part(lines, '\n'));
    database.execute("CREATE TABLE " + name + listed(take_part(lines, '\n'), '"'));
    while (!lines.empty()) database.execute("INSERT INTO " + name + " VALUES " + listed(take_part(lines, '\n'), '\''));
  }
  std::string path = folder() / "trace.db";
  sqlite::Statement(database, "VACUUM INTO ?").run({Json(path)});
  return path;
}

}  // namespace

FUZZ(chrome_json, "trace", "chrome_json") {
  std::string content(data);
  // Now and then, spaces move the middle of the events to where the file is cut into chunks.
  if (const std::size_t list = content.find('['); list != std::string::npos && data.size() % 8 == 0)
    content.insert(list + 1, (256 << 10) - data.size() / 2 % (256 << 10), ' ');
  summarise(save("trace.json", content));
}

FUZZ(perfetto, "trace", "perfetto") { summarise(save("trace.pftrace", data)); }

FUZZ(rocprof, "trace", "rocprof_sdk", "rocprof_systems") { summarise(save("results", data)); }

// A change of bytes seldom leaves a database whole, so most inputs are tables to make one of.
FUZZ(databases, "trace", "nsys", "rocprof_sdk") {
  summarise(data.starts_with("SQLite format 3") ? save("trace.db", data) : write_database(data));
}

FUZZ(trace_reports, "trace", "chrome_json") {
  const std::size_t choice = choose(data, 5);
  const std::string file = save("trace.json", data), output = folder() / "output";
  if (choice == 0) invoke("trace report", {{"file", file}});
  if (choice == 1) invoke("trace collectives", {{"file", Array{Json(file), Json(save("other.json", data))}}});
  if (choice == 2) invoke("trace extract", {{"file", file}, {"output", output}});
  if (choice == 3) invoke("trace export", {{"file", file}, {"output", output}});
  if (choice == 4) invoke("trace query", {{"file", file}, {"sql", "SELECT * FROM flow; SELECT * FROM args"}});
}

FUZZ(comparison, "analyze", "trace", "chrome_json") {
  const std::size_t choice = choose(data, 3);
  const std::string a = save("a.json", take_part(data)), b = save("b.json", data);
  if (choice == 0) invoke("compare analyze", {{"a", a}, {"b", b}, {"fail-above", "5"}});
  if (choice > 0) invoke("compare fusion", {{"a", a}, {"b", b}, {"phase", choice == 1 ? "all" : "decode"}});
}

// The first part is what the viewer's page asks, and the second is the trace.
FUZZ(timeline, "trace", "chrome_json") {
  boost::system::error_code invalid;
  const Json asked = boost::json::parse(take_part(data), invalid);
  // A trace stays loaded for as long as it is named in the same way.
  static std::int64_t count = 0;
  const Object trace{{"paths", Array(1, Json(save("trace.json", data)))}, {"count", ++count}};
  const auto ask = [&](std::string_view method, Object request) {
    request["trace"] = trace;
    return host().call(*host().registry().find_plugin("trace"), {"trace", view::kTimelineInterface, method}, request,
                       {});
  };

  const Json overview = ask("overview", {}), window = ask("window", {{"pixels", 100}});
  std::int64_t drawn = 0;
  for (const Json& lane : items(window, "lanes")) {
    const Array& marks = items(lane, "marks");
    for (std::size_t at = 4; at < marks.size(); at += 6) drawn += marks[at].as_int64();
  }
  require(drawn == integer(overview, "slices"), "the whole timeline does not show each slice once");
  if (!asked.is_object()) return;
  for (const char* method : {"window", "arrows", "slice", "search"}) {
    try {
      ask(method, asked.get_object());
    } catch (const Error&) {  // the server answers with any error, such as that of a member of the wrong type
    }
  }
}

FUZZ(sql) {
  for (const trace::Tokens& tokens : trace::split_script(data).statements) {
    require(trace::split_script(trace::text_from(tokens, 0)).statements == std::vector(1, tokens),
            "a statement alone is split in another way");
    trace::has_words(tokens, 1, {"perfetto", "table"});
  }
}

}  // namespace wafer::fuzz
