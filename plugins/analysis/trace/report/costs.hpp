#pragma once

#include <map>
#include <set>

#include "digest/digest.hpp"
#include "digest/tally.hpp"
#include "flops.hpp"
#include "gpus.hpp"

namespace wafer::trace {

/// GPU time by operator, shape, family and kernel, summed over any number of traces.
class Costs {
 public:
  /// `hardware` replaces the name of the traces' GPU.
  Costs(const Context& context, const std::string& hardware, std::int64_t short_ns);

  void add(const Digest& digest);
  void write(Object& data, Array& warnings) const;

 private:
  struct ShapeCost {
    Shape shape;
    std::string source;
    Tally calls;
    bool uses_tf32 = false;
    bool leaves_gpu = false;
  };
  struct KernelCost {
    Kernel kernel;
    Tally all, brief;
  };
  /// Kernels in a row on one stream, which one kernel could replace.
  struct Run {
    Tally runs;
    std::int64_t saving_ns = 0;
    std::string source;
  };

  void add_runs(const Digest& digest);
  Object describe(const ShapeCost& cost, const Json* gpu) const;

  roofline::Gpus gpus_;
  roofline::Formulas formulas_;
  const Json* asked_gpu_;
  std::int64_t short_ns_;

  std::set<std::string> device_names_;
  std::map<std::string, ShapeCost> shapes_;
  std::map<std::pair<std::string, Role>, KernelCost> kernels_;
  std::map<std::vector<std::string>, Run> runs_;
  Tally without_launch_, without_operator_;
};

}  // namespace wafer::trace
