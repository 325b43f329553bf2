#pragma once

#include <map>

#include <wafer/context.hpp>

#include "dispatches.hpp"
#include "expression.hpp"
#include "system.hpp"

namespace wafer::rocprof_compute {

/// configs/rocprof_compute.yaml for one architecture, ready to be worked out.
///
/// Each given figure, counter, term and part of a metric has a slot. A slot's formula reads only earlier slots, so one
/// pass over them works out a dispatch.
class Formulas {
 public:
  struct Slot {
    /// Empty for a part of a metric.
    std::string name;
    std::optional<Expression> formula;
    bool is_counter = false;
  };

  struct Metric {
    std::string id, panel;
    /// Its entry in the file.
    const Json* entry = nullptr;
    std::size_t value = 0;
    std::optional<std::size_t> per, peak;
    std::optional<Expression> then;
    bool is_total = false;
    /// Whether it is a ratio of sums even where means are asked for.
    bool sums = false;

    std::string name() const { return member(*entry, "name").is_null() ? id : text(*entry, "name"); }
  };

  struct Ceiling {
    std::string column;
    const Json* entry = nullptr;
    /// The rate that is held against it, among the metrics.
    std::optional<std::size_t> metric;
    std::size_t data_sheet = 0, most = 0;
  };

  /// An architecture that the file lacks has no metrics.
  Formulas(const Context& context, const std::string& arch);
  Formulas(const Formulas&) = delete;

  const Json& file() const { return file_; }
  const std::vector<Slot>& slots() const { return slots_; }
  const std::vector<std::string>& counters() const { return counters_; }
  const std::vector<Metric>& metrics() const { return metrics_; }
  const std::vector<Ceiling>& ceilings() const { return ceilings_; }

  std::optional<std::size_t> find_slot(std::string_view name) const;
  std::optional<std::size_t> find_metric(std::string_view id) const;

  /// Every slot's value for no dispatch, which leaves what depends on the GPU alone.
  std::vector<double> constants(const System& system) const;
  /// Turns constants() into the values for a dispatch, of which `waves_per_simd` fit.
  void work_out(const Dispatch& dispatch, double vgprs, double waves_per_simd, std::vector<double>& values) const;
  /// Applies a metric's `then`.
  static double finish(const Metric& metric, double value, std::vector<double> constants);

  /// The last file that was read, which is the user's if there is one.
  const std::string& source() const { return source_; }
  bool is_in_users_file(const std::string& counter) const;

  /// An error in an entry, which names the file that a user can change.
  Error error_in(const std::string& entry, const Error& cause) const;

 private:
  void run(std::vector<double>& values) const;
  std::optional<std::size_t> resolve(std::string_view name);
  Expression parse(const Json& formula);
  std::size_t add(const std::string& name, const Json& formula);
  void add_metric(const std::string& id, const std::string& panel, const Json& entry);
  void add_ceiling(const std::string& column, const Json& entry);

  Json file_;
  std::string source_, users_text_;
  Object terms_;
  std::vector<Slot> slots_;
  std::map<std::string, std::size_t, std::less<>> places_;
  /// The terms that are being parsed, outermost first.
  std::vector<std::string> open_;
  std::vector<std::string> counters_;
  std::vector<std::size_t> counter_slots_;
  std::vector<Metric> metrics_;
  std::vector<Ceiling> ceilings_;
};

}  // namespace wafer::rocprof_compute
