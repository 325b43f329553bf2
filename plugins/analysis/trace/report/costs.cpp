#include "costs.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "model.hpp"

namespace wafer::trace {
namespace {

// A longer run is cut into several, since no one fuses it whole.
constexpr std::size_t kMaxRun = 32;

bool has_part(const std::string& name, const char* part) { return name.find(part) != std::string::npos; }

}  // namespace

Costs::Costs(const Context& context, const std::string& hardware, std::int64_t short_ns)
    : gpus_(context), formulas_(context), asked_gpu_(nullptr), short_ns_(short_ns) {
  if (!hardware.empty()) asked_gpu_ = gpus_.of_device(text(gpus_.named(hardware), "id"));
}

void Costs::add(const Digest& digest) {
  for (const Device& device : digest.devices) device_names_.insert(device.name);
  std::vector<ShapeCost*> shapes;
  for (const Shape& shape : digest.shapes) {
    const auto [entry, is_new] = shapes_.try_emplace(shape.key);
    if (is_new) entry->second = {shape, source_of(*digest.trace, shape.first_call)};
    shapes.push_back(&entry->second);
  }
  std::vector<KernelCost*> kernels;
  std::vector<bool> uses_tf32, leaves_gpu;
  for (const Kernel& kernel : digest.kernels) {
    kernels.push_back(&kernels_.try_emplace({kernel.name, kernel.role}, KernelCost{kernel}).first->second);
    uses_tf32.push_back(has_part(kernel.name, "tf32") || has_part(kernel.name, "tensorop_s1688"));
    leaves_gpu.push_back(kernel.leaves_gpu());
  }

  for (const Work& work : digest.works) {
    KernelCost& kernel = *kernels[work.kernel];
    kernel.all += {1, work.dur};
    if (kernel.kernel.role == Role::kernel && work.dur < short_ns_) kernel.brief += {1, work.dur};
    if (work.shape == kNoRow) {
      (work.launch == kNoRow ? without_launch_ : without_operator_) += {1, work.dur};
      continue;
    }
    ShapeCost& shape = *shapes[work.shape];
    shape.calls += {work.is_first_of_call, work.own};
    shape.uses_tf32 |= uses_tf32[work.kernel];
    shape.leaves_gpu |= leaves_gpu[work.kernel];
  }
  add_runs(digest);
}

// A fused kernel takes at least as long as the longest of those that it replaces.
void Costs::add_runs(const Digest& digest) {
  struct Found {
    Run sums;
    std::vector<const Work*> example;
  };
  std::map<std::vector<std::uint64_t>, Found> found;
  const auto close = [&](std::vector<const Work*>& run) {
    std::vector<std::uint64_t> names;
    std::int64_t total = 0, longest = 0;
    for (const Work* work : run) {
      names.push_back(digest.trace->slices.name[work->call == kNoRow ? work->slice : work->call]);
      total += work->dur;
      longest = std::max(longest, work->dur);
    }
    // The kernels of one call are not the user's to fuse.
    if (run.size() > 1 && (run.front()->call == kNoRow || run.front()->call != run.back()->call)) {
      Found& same = found.try_emplace(std::move(names), Found{{}, run}).first->second;
      same.sums.runs += {1, total};
      same.sums.saving_ns = plus(same.sums.saving_ns, total - longest);
    }
    run.clear();
  };
  std::vector<bool> is_fusible;
  is_fusible.reserve(digest.kernels.size());
  for (const Kernel& kernel : digest.kernels) is_fusible.push_back(kernel.is_fusible());
  std::map<Row, std::vector<const Work*>> open;
  for (const Work& work : digest.works) {
    std::vector<const Work*>& run = open[work.stream];
    if (!run.empty() && (!is_fusible[work.kernel] || work.step != run.back()->step || run.size() == kMaxRun))
      close(run);
    if (is_fusible[work.kernel]) run.push_back(&work);
  }
  for (auto& entry : open) close(entry.second);

  for (const auto& [key, same] : found) {
    std::vector<std::string> labels;
    labels.reserve(same.example.size());
    for (const Work* work : same.example) labels.push_back(digest.label(*work));
    Run& run = runs_[labels];
    run.runs += same.sums.runs;
    run.saving_ns = plus(run.saving_ns, same.sums.saving_ns);
    if (run.source.empty()) run.source = source_of(*digest.trace, same.example[same.example.size() / 2]->call);
  }
}

Object Costs::describe(const ShapeCost& cost, const Json* gpu) const {
  const Shape& shape = cost.shape;
  const auto flops = formulas_.flops_of(shape.owner, shape.inputs);
  const double bytes = cost.leaves_gpu ? 0 : formulas_.bytes_of(shape.owner, shape.inputs).value_or(0);
  const double ns = static_cast<double>(cost.calls.ns) / static_cast<double>(cost.calls.count);
  const roofline::Work work{.counted_flops = flops.value_or(0), .peak = roofline::peak_of(shape.inputs)};
  const auto ceilings =
      gpu && flops && bytes > 0 ? std::optional(roofline::ceilings_for(*gpu, work, ns, cost.uses_tf32)) : std::nullopt;
  const Json analysis = roofline::analyse(ceilings ? &*ceilings : nullptr, flops, bytes, ns);

  Object row = cost.calls.after({{"name", shape.name}, {"shape", text_or_null(shape.text)}});
  row.insert({{"flops", flops ? roofline::count_json(*flops) : Json()},
              {"bytes", bytes > 0 ? roofline::count_json(bytes) : Json()},
              {"achieved_tflops", member(analysis, "achieved_tflops")},
              {"achieved_memory_bw_tbps", bytes > 0 ? member(analysis, "achieved_memory_bw_tbps") : Json()},
              {"pct_of_roofline", member(analysis, "pct_of_roofline")},
              {"bound", member(analysis, "bound")},
              {"source", text_or_null(cost.source)},
              {"inputs_of", shape.owner},
              {"inputs", shape.inputs}});
  return row;
}

void Costs::write(Object& data, Array& warnings) const {
  const Json* gpu = asked_gpu_ || device_names_.size() != 1 ? asked_gpu_ : gpus_.of_device(*device_names_.begin());
  std::map<std::string, Tally> operators, families;
  Array shapes, kernels, runs;
  for (const auto& [key, cost] : shapes_) {
    operators[cost.shape.name] += cost.calls;
    if (!cost.shape.text.empty()) shapes.push_back(describe(cost, gpu));
  }
  if (!gpu && std::ranges::any_of(shapes, [](const Json& row) { return number(row, "bytes").has_value(); })) {
    const std::string names = fmt::format("{}", fmt::join(device_names_, " and "));
    const std::string why = names.empty() ? "the trace does not name its GPU" : "the table has no row for " + names;
    warnings.emplace_back(fmt::format("there is no roofline, since {}. Name one with --hardware.", why));
  }

  Tally brief;
  for (const auto& [key, cost] : kernels_) {
    families[cost.kernel.family] += cost.all;
    brief += cost.brief;
    Object row = cost.all.after({{"name", cost.kernel.name}, {"kind", name_of(cost.kernel.role)}});
    row.insert({{"family", cost.kernel.family}, {"reason", cost.kernel.reason}, {"short", cost.brief.to_json()}});
    kernels.push_back(std::move(row));
  }
  for (const auto& [labels, run] : runs_) {
    runs.push_back(run.runs.after({{"names", boost::json::value_from(labels)},
                                   {"source", text_or_null(run.source)},
                                   {"saving_ns", run.saving_ns}}));
  }
  const auto by_name = [](const std::map<std::string, Tally>& sums) {
    Array rows;
    for (const auto& [name, tally] : sums) rows.push_back(tally.after({{"name", name}}));
    return greatest_first(std::move(rows));
  };
  data["hardware"] = gpu ? member(*gpu, "id") : Json();
  data["operators"] = by_name(operators);
  data["without_launch"] = without_launch_.to_json();
  data["without_operator"] = without_operator_.to_json();
  data["shapes"] = greatest_first(std::move(shapes));
  data["families"] = by_name(families);
  data["kernels"] = greatest_first(std::move(kernels));
  data["short_kernels"] = brief.after({{"under_ns", short_ns_}});
  data["fusion_runs"] = greatest_first(std::move(runs), "saving_ns");
}

}  // namespace wafer::trace
