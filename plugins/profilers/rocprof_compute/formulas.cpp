#include "formulas.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>

#include "tables.hpp"

namespace wafer::rocprof_compute {
namespace {

// These have the first slots, in this order.
constexpr const char* kOfDispatch[] = {"ns",    "grid_size", "workgroup_size", "lds_bytes", "scratch_bytes",
                                       "vgprs", "sgprs",     "waves_per_simd"};
constexpr const char* kOfResult = "x";
constexpr const char* kOfSystem[] = {
    "cus",       "ghz",           "xcds",        "waves_per_cu",      "l2_channels",
    "lds_banks", "scalar_caches", "memory_gbps", "table_memory_gbps", "measured_memory_gbps"};
constexpr std::string_view kMetricKeys[] = {"name", "value", "per",     "total", "then",  "unit",
                                            "peak", "needs", "compare", "note",  "above", "advice"};
constexpr std::size_t kResultSlot = std::size(kOfDispatch);
constexpr std::size_t kMaxTermDepth = 32;

void lay_over(Json& ours, const Json& theirs) {
  if (!ours.is_object() || !theirs.is_object()) {
    ours = theirs;
    return;
  }
  for (const auto& [key, value] : theirs.get_object()) lay_over(ours.get_object()[key], value);
}

}  // namespace

Formulas::Formulas(const Context& context, const std::string& arch) {
  for (roofline::Layer& layer : roofline::read_layers(context, "rocprof_compute")) {
    source_ = layer.file;
    if (file_.is_null()) {
      file_ = std::move(layer.document);
    } else {
      lay_over(file_, layer.document);
      users_text_ = boost::json::serialize(layer.document);
    }
  }
  for (const char* name : kOfDispatch) add(name, {});
  add(kOfResult, {});
  for (const char* name : kOfSystem) add(name, {});

  std::string entry = "terms";
  try {
    const Json& differences = member(member(file_, "architectures"), arch);
    if (differences.is_null()) return;
    terms_ = entries(file_, "terms");
    for (const auto& [name, formula] : differences.as_object()) terms_[name] = formula;
    for (const auto& [panel, metrics] : entries(file_, entry = "panels")) {
      if (metrics.is_null()) continue;
      entry = panel;
      for (const auto& [id, metric] : metrics.as_object()) add_metric(entry = id, panel, metric);
    }
    for (const auto& [column, ceiling] : entries(file_, entry = "ceilings")) add_ceiling(entry = column, ceiling);
  } catch (...) {
    throw error_in(entry, current_error());
  }
}

bool Formulas::is_in_users_file(const std::string& counter) const {
  for (auto at = users_text_.find(counter); at != std::string::npos; at = users_text_.find(counter, at + 1)) {
    const auto next = static_cast<unsigned char>(users_text_[at + counter.size()]);
    if (!std::isalnum(next) && next != '_') return true;
  }
  return false;
}

Error Formulas::error_in(const std::string& entry, const Error& cause) const {
  return input_error(fmt::format("{}: {}: {}", source_, entry,
                                 cause.type() == "input" ? cause.what() : "it is not laid out as the others are"));
}

Expression Formulas::parse(const Json& formula) {
  return {plain(formula), {.variable = std::bind_front(&Formulas::resolve, this)}};
}

std::size_t Formulas::add(const std::string& name, const Json& formula) {
  slots_.push_back({name, formula.is_null() ? std::nullopt : std::optional(parse(formula))});
  if (!name.empty()) places_[name] = slots_.size() - 1;
  return slots_.size() - 1;
}

std::optional<std::size_t> Formulas::resolve(std::string_view wanted) {
  if (const auto place = find_slot(wanted)) return place;
  const std::string name(wanted);
  if (std::isupper(static_cast<unsigned char>(name.front()))) {
    counters_.push_back(name);
    counter_slots_.push_back(add(name, {}));
    slots_.back().is_counter = true;
    return counter_slots_.back();
  }
  const Json* term = terms_.if_contains(name);
  if (!term) return std::nullopt;
  if (std::ranges::count(open_, name) > 0 || open_.size() == kMaxTermDepth) {
    throw input_error(
        fmt::format("terms go in a circle, or deeper than {}: {}, {}", kMaxTermDepth, fmt::join(open_, ", "), name));
  }
  open_.push_back(name);
  const std::size_t place = add(name, *term);
  open_.pop_back();
  return place;
}

void Formulas::add_metric(const std::string& id, const std::string& panel, const Json& entry) {
  const auto has = [&](const char* key) { return !member(entry, key).is_null(); };
  if (entry.is_null() || (has("needs") && terms_[text(entry, "needs")].is_null())) return;
  for (const auto& item : entry.as_object()) {
    if (std::ranges::count(kMetricKeys, std::string_view(item.key())) == 0)
      throw input_error(fmt::format("'{}' is none of {}", std::string_view(item.key()), fmt::join(kMetricKeys, ", ")));
  }
  if (has("value") == has("total")) throw input_error("it needs either 'value' or 'total'");
  for (const char* key : {"name", "unit", "note", "above", "advice", "compare"}) {
    if (has(key) && !member(entry, key).is_string()) throw input_error(fmt::format("'{}' must be a text", key));
  }
  Metric metric{.id = id, .panel = panel, .entry = &entry, .is_total = has("total"), .sums = panel == "roofline"};
  metric.value = add("", member(entry, metric.is_total ? "total" : "value"));
  if (has("per")) metric.per = add("", member(entry, "per"));
  if (has("peak")) metric.peak = add("", member(entry, "peak"));
  if (has("then")) metric.then = parse(member(entry, "then"));
  metrics_.push_back(std::move(metric));
}

void Formulas::add_ceiling(const std::string& column, const Json& entry) {
  if (entry.is_null()) return;
  Ceiling ceiling{.column = column, .entry = &entry, .data_sheet = add("", member(entry, "data_sheet"))};
  ceiling.most = member(entry, "most").is_null() ? ceiling.data_sheet : add("", member(entry, "most"));
  if (const Json& work = member(entry, "work"); !work.is_null()) {
    ceiling.metric = metrics_.size();
    metrics_.push_back({.id = column, .entry = &entry, .value = add("", work), .per = find_slot("ns"), .sums = true});
  }
  ceilings_.push_back(std::move(ceiling));
}

std::optional<std::size_t> Formulas::find_slot(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> Formulas::find_metric(std::string_view id) const {
  const auto found = std::ranges::find(metrics_, id, &Metric::id);
  return found == metrics_.end() ? std::nullopt : std::optional<std::size_t>(found - metrics_.begin());
}

void Formulas::run(std::vector<double>& values) const {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].formula) values[i] = (*slots_[i].formula)(values);
  }
}

std::vector<double> Formulas::constants(const System& system) const {
  const double given[] = {
      system.cus,       system.ghz,           system.xcds,        system.waves_per_cu,      system.l2_channels,
      system.lds_banks, system.scalar_caches, system.memory_gbps, system.table_memory_gbps, system.ceiling("HBMBw")};
  static_assert(std::size(given) == std::size(kOfSystem));
  std::vector<double> values(slots_.size(), NAN);
  std::ranges::copy(given, &values[kResultSlot + 1]);
  run(values);
  return values;
}

void Formulas::work_out(const Dispatch& dispatch, double vgprs, double waves_per_simd,
                        std::vector<double>& values) const {
  const double given[] = {dispatch.ns,        dispatch.grid_size,     dispatch.workgroup_size,
                          dispatch.lds_bytes, dispatch.scratch_bytes, vgprs,
                          dispatch.sgprs,     waves_per_simd};
  static_assert(std::size(given) == std::size(kOfDispatch));
  std::ranges::copy(given, values.begin());
  for (std::size_t i = 0; i < counter_slots_.size(); ++i) values[counter_slots_[i]] = dispatch.counters[i];
  run(values);
}

double Formulas::finish(const Metric& metric, double value, std::vector<double> constants) {
  constants[kResultSlot] = value;
  return (*metric.then)(constants);
}

}  // namespace wafer::rocprof_compute
