#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include <fmt/format.h>

#include "commands.hpp"
#include "ending.hpp"
#include "store.hpp"
#include "target.hpp"

namespace wafer::jobs {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// A stored job, and what its target last said of it.
class Detached {
 public:
  Detached(const Context& context, Json record)
      : context_(context),
        record_(std::move(record)),
        target_(context, current_settings()),
        state_(member(record_, "ending")) {}

  std::string id() const { return text(record_, "id"); }
  const Target& target() const { return target_; }
  std::string state() const { return state_.is_null() ? "unknown" : text(state_, "state"); }
  bool is_over() const { return state() != "queued" && state() != "running" && state() != "unknown"; }
  const Json& outcome() const { return state_; }

  /// Asks the target. With `on_log`, the log comes too, from where the last call left off.
  void refresh(const StreamHandler& on_log = {}) {
    if (is_over() && !on_log) return;
    const auto count = [&](std::string_view stream, std::string_view data) {
      log_bytes_ += data.size();
      on_log(stream, data);
    };
    const Json now = call("inspect", {{"offset", on_log ? Json(log_bytes_) : Json()}}, {count});
    if (is_over()) return;
    state_ = now;
    // A job that looks lost may only be on a disk that is slow to show its record.
    if (!is_over() || state() == "lost") return;
    record_.as_object()["ending"] = state_;
    JobStore(context_).save(record_.as_object());
  }

  /// Refreshes until it is over, or the time is up.
  void follow(std::optional<double> limit_seconds, const StreamHandler& on_log = {}) {
    const Clock::time_point began = Clock::now();
    const auto is_late = [&] {
      return limit_seconds && Clock::now() - began > std::chrono::duration<double>(*limit_seconds);
    };
    for (refresh(on_log); !is_over() && !is_late(); refresh(on_log)) {
      if (!on_log || state() == "queued") context_.progress(fmt::format("job {} is {}", id(), summary()));
      // Ever less often, since each look may be a call to a cluster's controller.
      const auto until =
          Clock::now() + std::min<Clock::duration>(100ms + (Clock::now() - began) / 10, on_log ? 2s : 10s);
      while (Clock::now() < until && !is_late()) {
        if (context_.cancelled()) throw interruption();
        std::this_thread::sleep_for(20ms);
      }
    }
  }

  void cancel() { call("cancel", {}); }

  std::string summary() const {
    const std::string detail = text(state_, "detail");
    return (state() == "finished" ? describe_ending(state_) : state()) + (detail.empty() ? "" : " (" + detail + ")");
  }

  Object to_json() const {
    Object data{{"id", id()}, {"state", state()}, {"target", target_.name()}, {"detail", member(state_, "detail")}};
    for (const char* key : {"command", "created", "handle"}) data[key] = member(record_, key);
    data["folder"] = member(record_, "cwd");
    add_ending(data, state_);
    return data;
  }

  Result to_result() const {
    Result result{.data = to_json()};
    result.report.paragraph(
        fmt::format("Job {} on '{}' {}{}.", id(), target_.name(), state() == "finished" ? "" : "is ", summary()));
    return result;
  }

 private:
  // The target's key may have moved since. If its name now means another machine, or none, the old settings hold.
  Json current_settings() const {
    const Json& stored = member(record_, "target");
    for (const Target& target : Target::all(context_)) {
      const auto same = [&](const char* key) { return member(target.settings(), key) == member(stored, key); };
      if (same("name") && same("type") && same("host")) return target.settings();
    }
    return stored;
  }

  Json call(const char* method, Object request, const Streams& streams = {}) const {
    for (const char* key : {"id", "folder"}) request[key] = member(record_, key);
    return target_.call(method, std::move(request), streams);
  }

  const Context& context_;
  Json record_;
  Target target_;
  Json state_;
  std::size_t log_bytes_ = 0;
};

Detached named_job(const Context& context, const Json& arguments) {
  return {context, JobStore(context).find(text(arguments, "id"))};
}

}  // namespace

Result list_jobs(const Context& context, const Json& arguments) {
  const std::string only = text(arguments, "target");
  std::set<std::string> unreachable;
  Array jobs;
  std::vector<Report::Row> rows;
  for (Json& record : JobStore(context).all()) {
    if (std::ssize(jobs) == member(arguments, "limit").as_int64()) break;
    Detached job(context, std::move(record));
    if (!only.empty() && job.target().name() != only) continue;
    try {
      if (!unreachable.contains(job.target().name())) job.refresh();
    } catch (const Error& error) {
      if (error.status() == WAFER_INTERRUPTED) throw;
      unreachable.insert(job.target().name());
      context.warn(fmt::format("the state of the jobs on '{}' is not known: {}", job.target().name(), error.what()));
    }
    const Json& data = jobs.emplace_back(job.to_json());
    const Tone tone = !job.is_over() ? Tone::neutral : member(data, "exit_code") == 0 ? Tone::good : Tone::bad;
    rows.push_back({Json(job.id()), tinted(job.summary(), tone), member(data, "target"),
                    Json(text(data, "created").substr(0, 19).replace(10, 1, " ")), member(data, "command")});
  }
  Result result{.data = {{"jobs", jobs}}};
  if (jobs.empty()) result.report.paragraph("There are no jobs. 'wafer run --detach' starts one.");
  result.report.table({"Job", "State", "Target", "Started (UTC)", "Command"}, rows);
  return result;
}

Result show_logs(const Context& context, const Json& arguments) {
  Detached job = named_job(context, arguments);
  Tail log;
  const auto on_log = [&](std::string_view stream, std::string_view data) {
    log.append(data);
    context.stream(stream, data);
  };
  flag(arguments, "follow") ? job.follow(std::nullopt, on_log) : job.refresh(on_log);
  if (job.state() == "queued" || job.state() == "lost" || flag(arguments, "follow")) {
    context.tell(text(job.to_result().report.blocks().front(), "text"));
  }
  Result result{.data = job.to_json()};
  result.data.insert({{"log", log.text()}, {"truncated", log.truncated()}});
  return result;
}

Result wait_for_job(const Context& context, const Json& arguments) {
  Detached job = named_job(context, arguments);
  job.follow(number(arguments, "timeout"));
  if (job.state() == "lost") {
    throw environment_error(fmt::format("job {} on '{}' is {}", job.id(), job.target().name(), job.summary()),
                            "It has gone and left no exit status. The machine may have restarted.");
  }
  Result result = job.to_result();
  result.exit_status = job.is_over() ? exit_code_of(job.outcome()).value_or(1) : kTimedOut;
  if (job.state() == "cancelled" && result.exit_status == 0) result.exit_status = 1;
  result.failed = result.exit_status != 0;
  return result;
}

Result cancel_job(const Context& context, const Json& arguments) {
  Detached job = named_job(context, arguments);
  if (!job.is_over()) job.cancel();
  // Slurm gives a job half a minute to end.
  job.follow(60);
  return job.to_result();
}

}  // namespace wafer::jobs
