// Polls, because that also sees an editor which saves by renaming, and files on NFS or a Windows drive.
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

#include <fmt/format.h>

#include "commands.hpp"
#include "job.hpp"

namespace wafer::evaluate {
namespace {

constexpr std::chrono::milliseconds kPollInterval(50);

/// The files seen so far, each as it was before the evaluation that used it.
class Watched {
 public:
  void add(const std::string& path) { stamps_.try_emplace(path, stamp(path)); }

  void add_problem(const Json& problem) {
    for (const char* key : {"kernel", "reference", "inputs"}) {
      if (!text(problem, key).empty()) add(text(problem, key));
    }
    for (const std::string& path : texts(problem, "documents")) add(path);
    for (const auto& module : entries(problem, "modules")) add(as_text(module.value()));
  }

  std::size_t size() const { return stamps_.size(); }

  /// Returns once a file has changed and all are quiet again, since saving may take several writes.
  void wait_for_change(const Context& context) {
    for (bool changed = false;;) {
      if (context.cancelled()) throw interruption();
      const bool changing = refresh();
      if (changed && !changing) return;
      changed |= changing;
      std::this_thread::sleep_for(kPollInterval);
    }
  }

 private:
  static std::string stamp(const std::string& path) {
    struct stat found = {};
    ::stat(path.c_str(), &found);
    return fmt::format("{} {} {}.{}", found.st_ino, found.st_size, found.st_mtim.tv_sec, found.st_mtim.tv_nsec);
  }

  bool refresh() {
    bool changed = false;
    for (auto& [path, known] : stamps_) {
      const std::string now = stamp(path);
      changed |= std::exchange(known, now) != now;
    }
    return changed;
  }

  std::map<std::string, std::string> stamps_;
};

Result describe_error(const Error& error) {
  Result result{.data = {{"error", to_json(error)}}};
  result.report.headline(Tone::bad, "ERROR", error.what()).code(error.hint());
  return result;
}

}  // namespace

void watch(const Context& context, const Json& arguments) {
  if (flag(arguments, "jsonl")) throw usage_error("--jsonl is for one evaluation, and not for --watch");
  // A mistake in the options is not one that saving a file could mend.
  make_job(context, arguments, describe_problem(context, arguments));

  Watched watched;
  if (const std::string against = text(arguments, "against"); !against.empty() && against != kCompiled)
    watched.add(std::filesystem::absolute(against));
  for (bool first = true;; first = false) {
    Result result;
    try {
      const Json problem = describe_problem(context, arguments);
      watched.add_problem(problem);
      std::vector<std::string> files_used;
      result = evaluate_once(context, arguments, problem, &files_used);
      for (const std::string& path : files_used) watched.add(path);
    } catch (const Error& error) {
      const bool hopeless = first && (error.status() == WAFER_ENVIRONMENT || error.type() == "usage");
      if (hopeless || error.status() == WAFER_INTERRUPTED) throw;
      result = describe_error(error);
    }
    result.report.paragraph(fmt::format("Watching {} files. Ctrl-C stops.", watched.size()));
    context.show(result);
    watched.wait_for_change(context);
  }
}

}  // namespace wafer::evaluate
