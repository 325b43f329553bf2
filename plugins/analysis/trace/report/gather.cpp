// Reduces the traces of a run, one at a time, to the data of a report.
#include <fmt/format.h>

#include "commands.hpp"
#include "costs.hpp"
#include "idle.hpp"
#include "ranks.hpp"
#include "report.hpp"
#include "save.hpp"
#include "store/choose.hpp"
#include "timeline.hpp"

namespace wafer::trace {
namespace {

constexpr std::size_t kMaxStretches = 100;

class Gatherer {
 public:
  Gatherer(const Context& context, const Json& options, bool has_ranks)
      : context_(context),
        options_(options),
        has_ranks_(has_ranks),
        rules_(context),
        costs_(context, text(options, "hardware"),
               static_cast<std::int64_t>(1000 * std::min(number(options, "short-us").value_or(10), 1e12))) {}

  void add(const std::vector<std::string>& paths) {
    const Digest digest = make_digest(context_, rules_, paths, options_);
    const std::string& file = digest.trace->files.front();
    for (const std::string& warning : digest.warnings)
      warnings_.emplace_back(has_ranks_ ? fmt::format("{}: {}", file, warning) : warning);
    files_.insert(files_.end(), digest.trace->files.begin(), digest.trace->files.end());
    format_ = digest.trace->format;

    const auto recorded = digest.fact("distributedInfo.rank");
    const std::string rank = recorded ? std::to_string(*recorded) : std::filesystem::path(file).filename().string();
    if (has_ranks_ && !ranks_.insert(rank).second)
      warnings_.emplace_back(fmt::format("{} is rank {} again. Keep one run in a folder.", file, rank));
    const std::int64_t world_size =
        integer(options_, "world-size")
            .value_or(std::max<std::int64_t>(digest.fact("distributedInfo.world_size").value_or(0), 0));
    world_size_ = std::max(world_size_, world_size);
    for (Row device = 0; device < digest.devices.size(); ++device) {
      const std::string gpu = "GPU " + plain(digest.devices[device].id);
      collectives_.add(digest, device,
                       digest.devices.size() == 1 ? rank
                       : has_ranks_               ? fmt::format("{}, {}", rank, gpu)
                                                  : gpu,
                       world_size);
    }
    costs_.add(digest);
    const Idle idle = explain_idle(digest, rules_);
    add_timelines(digest, idle, has_ranks_ ? Json(rank) : Json());
    add_stalls(digest, idle, has_ranks_ ? Json(rank) : Json());
  }

  Object finish() {
    Array steps, host_work, waits;
    for (const auto& [key, step] : steps_) {
      Split split = step.split;
      split.idle = step.idle.total();
      steps.push_back(Object{{"step", text_or_null(step.name)},
                             {"device", step.device},
                             {"gpu_timeline_ns", split.to_json()},
                             {"idle_ns", step.idle.to_json()}});
    }
    for (const auto& [name, gaps] : host_work_) host_work.push_back(gaps.after({{"name", text_or_null(name)}}));
    for (const auto& [place, wait] : waits_) {
      const auto& [call, op, source] = place;
      waits.push_back(wait.blocked.after(
          {{"name", call}, {"inside", text_or_null(op)}, {"source", text_or_null(source)}, {"idle_ns", wait.idle_ns}}));
    }
    Object data{{"findings", nullptr},
                {"files", files_},
                {"format", format_},
                {"gpu_timeline_ns", devices_.empty() ? Json() : Json(whole_.to_json())},
                {"idle_ns", idle_.to_json()},
                {"devices", devices_},
                {"steps", steps}};
    costs_.write(data, warnings_);
    data["launch_bound"] = stretches_;
    data["host_gaps"] = greatest_first(std::move(host_work));
    data["synchronisations"] = greatest_first(greatest_first(std::move(waits)), "idle_ns");
    collectives_.write(data, warnings_);
    if (has_ranks_ && world_size_ > std::ssize(ranks_) && !data["stragglers"].as_array().empty()) {
      warnings_.emplace_back(fmt::format("these are {} of {} ranks, so a latency may hold waiting for the others",
                                         ranks_.size(), world_size_));
    }
    if (devices_.empty()) warnings_.emplace_back("the trace has no GPU work with times: no kernels and no copies");
    data["findings"] = rank_findings(data);
    data["warnings"] = warnings_;
    return data;
  }

 private:
  struct StepSums {
    std::string name;
    Json device;
    Split split;
    IdleTimes idle;
  };

  // A step's idle time is the gaps before its own work, so that the steps add up. Ranks share their steps' rows.
  void add_timelines(const Digest& digest, const Idle& idle, const Json& rank) {
    Timeline together;
    std::vector<Timeline> devices(digest.devices.size());
    std::map<std::pair<Row, Row>, Timeline> steps;
    std::vector<Use> uses;
    uses.reserve(digest.kernels.size());
    for (const Kernel& kernel : digest.kernels) uses.push_back(kernel.use());
    for (const Work& work : digest.works) {
      together.add(work, uses[work.kernel]);
      devices[work.device].add(work, uses[work.kernel]);
      if (!digest.steps.empty()) steps[{work.device, work.step}].add(work, uses[work.kernel]);
    }
    whole_ += together.split();
    for (std::size_t i = 0; i < devices.size(); ++i) {
      idle_ += idle.devices[i];
      devices_.push_back(Object{{"rank", rank},
                                {"device", digest.devices[i].id},
                                {"name", text_or_null(digest.devices[i].name)},
                                {"gpu_timeline_ns", devices[i].split().to_json()},
                                {"idle_ns", idle.devices[i].to_json()}});
    }
    for (const auto& [key, timeline] : steps) {
      const auto [device, step] = key;
      StepSums& sums = steps_[{step, has_ranks_ ? 0 : device}];
      sums.name = step == kNoRow ? "" : digest.steps[step];
      sums.device = has_ranks_ ? Json() : digest.devices[device].id;
      sums.split += timeline.split();
      if (const auto gaps = idle.steps.find(key); gaps != idle.steps.end()) sums.idle += gaps->second;
    }
  }

  void add_stalls(const Digest& digest, const Idle& idle, const Json& rank) {
    for (const auto& [name, gaps] : idle.host_work) host_work_[name] += gaps;
    for (const auto& [place, wait] : idle.waits) {
      Idle::Wait& sum = waits_[place];
      sum.blocked += wait.blocked;
      sum.idle_ns = plus(sum.idle_ns, wait.idle_ns);
    }
    for (const Stretch& stretch : idle.stretches) {
      const Work& first = *stretch.first;
      stretches_.push_back(Object{{"rank", rank},
                                  {"device", digest.devices[first.device].id},
                                  {"step", first.step == kNoRow ? Json() : Json(digest.steps[first.step])},
                                  {"range", first.range == kNoRow ? Json() : Json(digest.trace->name_of(first.range))},
                                  {"first", digest.label(first)},
                                  {"ts", stretch.ts},
                                  {"duration_ns", stretch.end - stretch.ts},
                                  {"launches", stretch.launches},
                                  {"idle_ns", stretch.idle_ns}});
    }
    stretches_ = greatest_first(std::move(stretches_), "idle_ns");
    stretches_.resize(std::min(stretches_.size(), kMaxStretches));
  }

  const Context& context_;
  const Json& options_;
  bool has_ranks_;
  Rules rules_;
  Costs costs_;
  Ranks collectives_;

  Array files_, warnings_, devices_, stretches_;
  std::string format_;
  std::set<std::string> ranks_;
  std::int64_t world_size_ = 0;
  Split whole_;
  IdleTimes idle_;
  std::map<std::pair<Row, Row>, StepSums> steps_;
  std::map<std::string, Tally> host_work_;
  std::map<Idle::Place, Idle::Wait> waits_;
};

Object gather(const Context& context, const Json& arguments) {
  const std::vector<std::vector<std::string>> traces = separate_traces(context, texts(arguments, "file"));
  Gatherer gatherer(context, arguments, traces.size() > 1);
  for (std::size_t i = 0; i < traces.size(); ++i) {
    if (traces.size() > 1)
      context.progress(traces[i].front(), static_cast<double>(i) / static_cast<double>(traces.size()));
    gatherer.add(traces[i]);
  }
  Object data = gatherer.finish();
  data["ranks"] = traces.size();
  return data;
}

}  // namespace

Result make_report(const Context& context, const Json& arguments) {
  Json data = gather(context, arguments);
  Report report = present_report(data, rows_to_show(arguments), flag(arguments, "explain"));
  return {std::move(data.as_object()), std::move(report)};
}

Result report_command(const Context& context, const Json& arguments) {
  check_output(arguments);
  return save_output(context, make_report(context, arguments), arguments);
}

Result collectives_command(const Context& context, const Json& arguments) {
  check_output(arguments);
  const Object all = gather(context, arguments);
  Result result;
  for (const char* key : {"files", "ranks", "collectives", "collectives_without_launch", "stragglers", "warnings"})
    result.data[key] = all.at(key);
  Array& warnings = result.data["warnings"].as_array();
  warnings.erase(std::remove_if(warnings.begin(), warnings.end(),
                                [](const Json& one) { return as_text(one).starts_with("there is no roofline"); }),
                 warnings.end());
  result.report = present_collectives(result.data, rows_to_show(arguments));
  return save_output(context, std::move(result), arguments);
}

}  // namespace wafer::trace
