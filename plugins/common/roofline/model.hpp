// The roofline: work can go no faster than the arithmetic units or the memory allow.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <wafer/report.hpp>

#include "flops.hpp"

namespace wafer::roofline {

struct Ceilings {
  /// A GPU's id, or a device's name.
  std::string hardware;
  std::string dtype;
  /// There is none where the hardware has no peak for that type.
  std::optional<double> tflops;
  double tbps = 0;
  bool is_measured = false;
};

Ceilings ceilings_of(const Json& gpu, const std::string& peak);

/// The same for work that took `ns`. FP32 work may run on the matrix units as TF32, and has done so if it beats the
/// FP32 peak or if `uses_tf32`.
Ceilings ceilings_for(const Json& gpu, const Work& work, std::optional<double> ns, bool uses_tf32 = false);

/// The figures that docs/roofline.md lists. What cannot be known from the arguments is null.
/// `ns` is a time on that very hardware. With no ceilings there is only the intensity.
Object analyse(const Ceilings* ceilings, std::optional<double> flops, double bytes, std::optional<double> ns);

/// A warning if an analysis has more than 100% of a peak.
std::optional<std::string> beyond_peak(const Json& analysis);

/// An analysis for people.
std::vector<Report::Field> describe(const Json& analysis);

/// A percentage, with one decimal.
Json percent(const Json& value);

}  // namespace wafer::roofline
