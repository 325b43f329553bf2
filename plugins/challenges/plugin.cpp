#include <fmt/format.h>
#include <wafer/plugin.hpp>

#include "bests.hpp"
#include "challenge.hpp"
#include "scaffold.hpp"

namespace wafer::challenges {
namespace {

Json describe(const Context& context, const Challenge& challenge) {
  Array bests;
  try {
    bests = Bests(context, challenge.name()).all();
  } catch (const Error& error) {
    context.warn(error.what());
  }
  Object data{{"name", challenge.name()}, {"bests", bests}};
  for (const char* key : {"title", "level", "statement"}) data[key] = challenge.field(key);
  data["signature"] = fmt::format(R"(extern "C" void solve({}))", challenge.field("parameters"));
  return data;
}

Result today(const Context& context, const Json& arguments) {
  const std::chrono::year_month_day day = read_day(text(arguments, "date"));
  const Json found = describe(context, Challenge::of_day(context, day));
  Result result{.data = found.as_object()};
  result.data["date"] = fmt::format("{:04}-{:02}-{:02}", int(day.year()), unsigned(day.month()), unsigned(day.day()));
  std::vector<Report::Field> fields;
  for (const Json& best : items(found, "bests"))
    fields.push_back({"Your best on " + text(best, "device"), quantity(member(best, "kernel_ns"), "ns")});
  fields.push_back({"Next", Json("wafer challenge start " + text(found, "name"))});
  result.report
      .headline(Tone::neutral, as_text(result.data["date"]),
                fmt::format("{} ({})", text(found, "title"), text(found, "level")))
      .paragraph(text(found, "statement"))
      .code(text(found, "signature"))
      .fields(fields);
  return result;
}

Result list(const Context& context, const Json&) {
  const std::string todays = Challenge::of_day(context, read_day("")).name();
  Array challenges;
  std::vector<Report::Row> rows;
  for (const std::string& name : Challenge::names(context)) {
    const Json& found = challenges.emplace_back(describe(context, Challenge(context, name)));
    const Report::Row head{name == todays ? tinted(name + " (today)", Tone::good) : Json(name), member(found, "level"),
                           member(found, "title")};
    for (const Json& best : items(found, "bests")) {
      Report::Row& row = rows.emplace_back(head);
      row.insert(row.end(), {quantity(member(best, "kernel_ns"), "ns"), quantity(member(best, "speedup"), "x"),
                             member(best, "device")});
    }
    if (items(found, "bests").empty()) rows.emplace_back(head).resize(head.size() + 3);
  }
  Result result{.data = {{"challenges", challenges}, {"today", todays}}};
  result.report.table({"Challenge", "Level", "Title", "Your best", "Speedup", "On"}, rows);
  return result;
}

Result start(const Context& context, const Json& arguments) {
  const std::string name = text(arguments, "name");
  const Challenge challenge =
      name.empty() || name == "today" ? Challenge::of_day(context, read_day("")) : Challenge(context, name);
  const std::string language = text(arguments, "lang");
  const std::string folder = text(arguments, "path").empty() ? challenge.name() : text(arguments, "path");
  Result result = problem::write_files(folder, challenge.files(language), flag(arguments, "force"),
                                       "write the kernel, then: wafer challenge submit {}");
  result.data["name"] = challenge.name();
  if (language == "cuda" || language == "hip")
    result.report.paragraph("Without a GPU here, submit with --target NAME, or start with --lang cpp.");
  return result;
}

}  // namespace
}  // namespace wafer::challenges

WAFER_PLUGIN(plugin) {
  using namespace wafer::challenges;
  plugin.command("challenge today", today);
  plugin.command("challenge list", list);
  plugin.command("challenge start", start);
  plugin.command("challenge submit", submit);
}
