// A trace's GPU work, with all that is known of each piece. Reports, comparisons and extraction stand on this.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "patterns.hpp"
#include "shapes.hpp"
#include "store/trace.hpp"

namespace wafer::trace {

/// What work counts as in the GPU's timeline.
enum class Use { compute, communication, copy };

/// All the work with one name.
struct Kernel {
  std::string name;
  Role role;
  std::string family;
  /// Why it is of that family.
  std::string reason;

  Use use() const {
    return family == "communication" ? Use::communication : family == "copy" ? Use::copy : Use::compute;
  }
  /// Then a link is its limit, and not the GPU.
  bool leaves_gpu() const {
    return role == Role::memcpy ? name.find("DtoD") == std::string::npos : use() == Use::communication;
  }
  bool is_fusible() const { return family == "elementwise" || family == "reduction"; }
};

inline constexpr const char* kNoFamily = "other";

/// One kernel, copy, fill or graph. What it lacks is kNoRow.
struct Work {
  std::int64_t ts, dur;
  /// The part of `dur` that no earlier work of the same operator call covers.
  std::int64_t own;
  /// Slices: itself, its launch, and the innermost operator and annotation around that, if those are no step.
  Row slice, launch, call, range;
  /// Numbers in the lists of the digest.
  Row kernel, shape, step, device, stream;
  bool is_first_of_call;

  std::int64_t end() const { return ts + dur; }
};

struct Device {
  Json id;
  std::string name;
};

/// The lists of configs/kernels.yaml.
struct Rules {
  explicit Rules(const Context& context)
      : families(context, "families"),
        portable(context, "portable"),
        steps(context, "steps"),
        phases(context, "phases"),
        layers(context, "layers"),
        blocking(context, "blocking") {}

  roofline::Patterns families, portable, steps, phases, layers, blocking;
};

struct Digest {
  std::unique_ptr<Trace> trace;
  /// In order of their starts.
  std::vector<Work> works;
  std::vector<Kernel> kernels;
  std::vector<Shape> shapes;
  std::vector<Device> devices;
  /// The names of those that launched work. The nth step of every process is one step.
  std::vector<std::string> steps;
  std::vector<std::string> warnings;

  /// What to call some work: its operator, or else its kernel.
  const std::string& label(const Work& work) const {
    return work.shape == kNoRow ? kernels[work.kernel].name : shapes[work.shape].name;
  }
  /// A whole number among the trace's metadata.
  std::optional<std::int64_t> fact(std::string_view name) const;
};

/// Reads one run. Of the command's `options` it takes "target" and "step".
Digest make_digest(const Context& context, const Rules& rules, const std::vector<std::string>& paths,
                   const Json& options);

}  // namespace wafer::trace
