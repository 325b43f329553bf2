#include "export.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "database.hpp"
#include "input.hpp"
#include "script.hpp"
#include "target.hpp"

namespace wafer::nsys {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// A copy or a checkout writes the two files in any order.
constexpr auto kSameAge = 1min;
constexpr auto kKeptUnused = 30 * 24h;
constexpr std::size_t kMaxErrorBytes = 2000;

fs::path beside(fs::path report) {
  if (report.extension() == ".gz" || report.extension() == ".zst") report.replace_extension();
  return report.replace_extension(".sqlite");
}

fs::path cached(const Context& context, const fs::path& report) {
  const std::string identity = fmt::format("{}\n{}\n{}", fs::canonical(report).string(), fs::file_size(report),
                                           fs::last_write_time(report).time_since_epoch().count());
  return context.folder("cache") / "nsys" / fmt::format("{:016x}.sqlite", std::hash<std::string>()(identity));
}

void forget_unused(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.last_write_time(ignored) < fs::file_time_type::clock::now() - kKeptUnused) fs::remove(entry, ignored);
  }
}

// Returns false if the target has no nsys.
bool run_export(const Context& context, const Target& target, const fs::path& report, const fs::path& draft) {
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  const auto unwritable = [&] {
    return environment_error(fmt::format("cannot write {}: {}", draft.string(), std::strerror(errno)));
  };
  if (!file) throw unwritable();
  input::Input content(report);
  std::string errors;
  const Streams streams{[&](std::string_view stream, std::string_view data) {
                          if (stream == "stdout" && !write_all(file.get(), data)) throw unwritable();
                          if (stream == "stderr")
                            errors.append(data).erase(0, errors.size() - std::min(errors.size(), kMaxErrorBytes));
                        },
                        [&]() -> std::optional<std::string> {
                          std::string piece;
                          return content.append_to(piece) ? std::optional(piece) : std::nullopt;
                        }};

  context.progress(fmt::format("Exporting {} with nsys on '{}'", report.filename().string(), target.name()));
  std::vector<std::string> argv = shell::Script().add(read_file(context.folder("plugin") / "export.sh")).argv();
  argv.emplace_back(report.extension() == ".qdrep" ? "report.qdrep" : "report.nsys-rep");
  // It needs no GPU, so it skips the queue. But nsys may exist only in the target's container.
  const bool is_light = text(target.settings(), "docker_image").empty();
  const Json outcome =
      target.run({{"argv", boost::json::value_from(argv)}, {"light", is_light}, {"setup", true}}, streams);
  if (member(outcome, "status") == 127) return false;

  std::string head;
  input::Input(draft).append_to(head, 16);
  if (member(outcome, "status") == 0 && sqlite::is_database(head)) return true;
  errors.erase(errors.find_last_not_of('\n') + 1);
  throw environment_error(
      fmt::format("nsys on '{}' cannot export {}", target.name(), report.string()),
      errors + "\nnsys cannot read the reports of a newer one. Name the machine that collected it with --target.");
}

bool make_export(const Context& context, const Target& target, const fs::path& report, const fs::path& place) {
  fs::create_directories(place.parent_path());
  forget_unused(place.parent_path());
  const fs::path draft = place.string() + "." + shell::random_token();
  bool is_made = false;
  try {
    is_made = run_export(context, target, report, draft);
  } catch (...) {
    fs::remove(draft);
    throw;
  }
  is_made ? fs::rename(draft, place) : void(fs::remove(draft));
  return is_made;
}

}  // namespace

fs::path export_of(const Context& context, const fs::path& report, const Json& which) {
  fs::path neighbour = beside(report);
  const bool has_neighbour = neighbour != report && fs::is_regular_file(neighbour);
  if (has_neighbour && fs::last_write_time(neighbour) + kSameAge >= fs::last_write_time(report)) return neighbour;

  fs::path place = cached(context, report);
  if (std::error_code ignored; fs::exists(place)) {
    fs::last_write_time(place, fs::file_time_type::clock::now(), ignored);
    return place;
  }
  const Target target(context, which.is_null() ? Json("local") : which);
  if (make_export(context, target, report, place)) return place;
  if (has_neighbour) {
    context.warn(
        fmt::format("{} is older than the report, and may be another run's. It is used, since there is no nsys to "
                    "export again.",
                    neighbour.string()));
    return neighbour;
  }
  throw environment_error(
      fmt::format("only nsys can read {}, and it is not installed on '{}'", report.string(), target.name()),
      fmt::format(
          "Run this where it is, and put the result beside the report:\n  nsys export -t sqlite -f true -o {} {}\n"
          "Or name a target that has it with --target.",
          shell::quote(neighbour.string()), shell::quote(report.string())));
}

}  // namespace wafer::nsys
