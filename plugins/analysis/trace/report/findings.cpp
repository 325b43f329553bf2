#include <algorithm>

#include <fmt/ranges.h>
#include <wafer/figure.hpp>

#include "digest/tally.hpp"
#include "flops.hpp"
#include "report.hpp"
#include "wording.hpp"

namespace wafer::trace {
namespace {

constexpr std::size_t kMaxFindings = 5;
constexpr std::size_t kMaxOfAKind = 2;
// A smaller share of the GPUs' time is not worth anyone's.
constexpr double kWorthwhile = 0.01;
// About what a well-tuned kernel reaches of its roof, in percent.
constexpr double kAttainable = 80;

double figure(const Json& row, const char* key) { return number(row, key).value_or(0); }
std::string time_at(const Json& row, const char* key) { return time_text(figure(row, key)); }

const Json& first_of(const Json& data, const char* key) {
  static const Json none;
  return items(data, key).empty() ? none : items(data, key).front();
}

std::string place_of(const Json& row) {
  return text(row, "source").empty() ? "" : ", at " + brief_name(text(row, "source"));
}

class Finder {
 public:
  explicit Finder(const Json& data) : data_(data), idle_(member(data, "idle_ns")) {}

  Array rank() {
    host();
    overheads();
    transfers();
    fusion();
    kernels();
    Array ranked = greatest_first(std::move(found_), "saving_ns");
    ranked.resize(std::min(ranked.size(), kMaxFindings));
    return ranked;
  }

 private:
  // Summed over the GPUs.
  double timeline(const char* key) const {
    double sum = 0;
    for (const Json& device : items(data_, "devices")) sum += figure(member(device, "gpu_timeline_ns"), key);
    return sum;
  }

  void add(const char* kind, double saving, const std::string& title, const std::string& evidence,
           const std::string& advice) {
    if (saving <= 0 || saving < kWorthwhile * whole_) return;
    found_.push_back(Object{{"kind", kind},
                            {"saving_ns", roofline::count_json(saving)},
                            {"saving_pct", 100 * saving / whole_},
                            {"title", title},
                            {"evidence", evidence},
                            {"advice", advice}});
  }

  void host() {
    const Json& stretch = first_of(data_, "launch_bound");
    add("launch_bound", figure(idle_, "launch"), "the host launches work more slowly than the GPU runs it",
        stretch.is_null() ? "The gaps are each under 1 ms, and end with a late launch."
                          : fmt::format("In the worst stretch the GPU idles for {} of {}, over {} launches from {} on.",
                                        time_at(stretch, "idle_ns"), time_at(stretch, "duration_ns"),
                                        figure(stretch, "launches"), brief_name(text(stretch, "first"))),
        "Use a CUDA or HIP graph, torch.compile, or a larger batch. The profiler slows the host too, most of all with "
        "stacks and shapes.");

    const Json& gaps = first_of(data_, "host_gaps");
    add("host_work", figure(idle_, "host"), "the GPU waits for long work on the host",
        fmt::format("{} of that, in {}, is in {}.", time_at(gaps, "total_ns"), counted(figure(gaps, "count"), "gap"),
                    text(gaps, "name").empty() ? "code that the trace does not show" : brief_name(text(gaps, "name"))),
        "Move that work to another thread or process, or do it ahead of time.");

    const Json& wait = first_of(data_, "synchronisations");
    add("synchronisation", figure(idle_, "synchronisation"), "the host waits for the GPU, which then runs dry",
        fmt::format("{} follows {} of {}{}{}.", time_at(wait, "idle_ns"), counted(figure(wait, "count"), "call"),
                    brief_name(text(wait, "name")),
                    text(wait, "inside").empty() ? "" : " in " + brief_name(text(wait, "inside")), place_of(wait)),
        "Keep values on the GPU, read them a step late, or copy with pinned memory and non_blocking=True.");
  }

  void overheads() {
    const Json& brief = member(data_, "short_kernels");
    add("short_kernels", figure(idle_, "latency"), "small gaps between queued kernels add up",
        fmt::format("There are {}, of which {} take under {}.",
                    counted(sum_of(items(data_, "kernels"), "count"), "launch", "launches"), figure(brief, "count"),
                    time_at(brief, "under_ns")),
        "Launch fewer kernels: fuse them, or replay them as a graph.");
    add("dependency", figure(idle_, "dependency"), "queued work waits while the GPU is idle",
        "Its launch was long over, so it waits for an event, another GPU, or work that is not in the trace.",
        "Look at what the stream waits for, and at who else uses the GPU.");
    if (2 * figure(idle_, "unknown") <= timeline("idle_time") || figure(idle_, "unknown") < whole_ / 10) return;
    add("unexplained", figure(idle_, "unknown"), "the GPU is idle, and the trace does not say why",
        "The work after these gaps has no launch in it.", "Record the host's API calls too.");
  }

  void transfers() {
    const double exposed = timeline("exposed_comm_time");
    const Json& largest = first_of(data_, "collectives");
    std::string evidence =
        fmt::format("{:.0f}% of {} of communication has no computation beside it.",
                    100 * exposed / timeline("total_comm_time"), time_text(timeline("total_comm_time")));
    if (!largest.is_null() && text(largest, "name") != "unknown") {
      evidence +=
          fmt::format(" Of all of it, {} is {}{}.", time_at(largest, "total_ns"), brief_name(text(largest, "name")),
                      number(largest, "bytes") ? " with " + size_text(figure(largest, "bytes")) : "");
    }
    add("communication", exposed, "communication is not hidden", evidence,
        "Start collectives sooner, on their own stream, or send less, as with a narrower type.");

    const Json& last = first_of(data_, "stragglers");
    add("straggler", std::min(figure(last, "wait_caused_ns"), exposed),
        "the others wait for rank " + text(last, "rank"),
        fmt::format("It came last to {} of {} matched collectives.", figure(last, "times_last"),
                    figure(last, "collectives")),
        "Compare its trace with another rank's, with 'wafer compare analyze'.");

    const auto copy =
        std::ranges::find(items(data_, "kernels"), "copy", [](const Json& row) { return text(row, "family"); });
    if (copy == items(data_, "kernels").end()) return;
    add("copies", timeline("exposed_memcpy_time"), "copies are not hidden",
        fmt::format("Hidden or not, the most is {} in {} of {}.", time_at(*copy, "total_ns"),
                    counted(figure(*copy, "count"), "call"), brief_name(text(*copy, "name"))),
        "Copy less, or on a stream of their own. The host's side needs pinned memory for that.");
  }

  void fusion() {
    double saving = 0;
    for (const Json& run : items(data_, "fusion_runs")) saving += figure(run, "saving_ns");
    const Json& best = first_of(data_, "fusion_runs");
    add("fusion", saving, "elementwise kernels in a row could be fused",
        fmt::format("{} of that is in {} of {}{}.", time_at(best, "saving_ns"), counted(figure(best, "count"), "run"),
                    brief_sequence(texts(best, "names")), place_of(best)),
        "Use torch.compile, or write one kernel for each run.");
  }

  void kernels() {
    const auto room = [](const Json& row) {
      return figure(row, "total_ns") * (1 - number(row, "pct_of_roofline").value_or(kAttainable) / kAttainable);
    };
    Array slow = greatest_first(items(data_, "shapes"), room);
    slow.resize(std::min(slow.size(), kMaxOfAKind));
    for (const Json& row : slow) {
      add("roofline", room(row), fmt::format("{} is far from its roof", brief_name(text(row, "name"))),
          fmt::format("With {} it reaches {:.0f}% of the {} roof, in {} that take {}{}.", text(row, "shape"),
                      figure(row, "pct_of_roofline"), text(row, "bound"), counted(figure(row, "count"), "call"),
                      time_at(row, "total_ns"), place_of(row)),
          fmt::format("The saving is at {:.0f}%. 'wafer trace extract' makes a problem of it.", kAttainable));
    }
    if (std::ranges::any_of(slow, [](const Json& row) { return number(row, "pct_of_roofline").has_value(); })) return;

    const auto hot = std::ranges::find_if(items(data_, "kernels"), [](const Json& row) {
      return text(row, "kind") == "kernel" && text(row, "family") != "communication";
    });
    if (hot == items(data_, "kernels").end()) return;
    add("hot_kernel", figure(*hot, "total_ns") / 2, brief_name(text(*hot, "name")) + " is the costliest kernel",
        fmt::format("It takes {} in {}. The saving is that of doubling its speed, which may not be possible.",
                    time_at(*hot, "total_ns"), counted(figure(*hot, "count"), "call")),
        "Profile it, or record shapes (record_shapes=True in PyTorch) to see how near its roof it is.");
  }

  const Json& data_;
  const Json& idle_;
  double whole_ = timeline("total_time");
  Array found_;
};

}  // namespace

Array rank_findings(const Json& data) { return Finder(data).rank(); }

}  // namespace wafer::trace
