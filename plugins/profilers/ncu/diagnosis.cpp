// A figure that was not collected is NaN, so each test on it fails and its finding stays silent.
//
// A gain is the share of the time that a cure would likely save. Waste (sectors, passes, lanes) gains its share of the
// busy unit that it loads. A cure for idleness gains at most the headroom of the busiest unit, and is taken to reach
// half of what it could.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "occupancy.hpp"
#include "overview.hpp"

namespace wafer::ncu {
namespace {

// Few kernels get further on any unit.
constexpr double kAtRoof = 0.8;
// Below this on every unit, a kernel is bound by latency.
constexpr double kIdle = 0.6;
constexpr double kWorthwhile = 0.03;
// ncu gives smaller speedups than this to nearly every kernel.
constexpr double kNotableSpeedup = 0.1;
constexpr double kLikely = 0.5;
constexpr double kWarp = 32;
// A warp that reads 16 bytes for each thread needs this many sectors, so more is waste whatever the width.
constexpr double kWidestRequest = 16;

class Diagnosis {
 public:
  Diagnosis(const Launch& launch, const Knowledge& knowledge, const Json& overview)
      : launch_(launch), knowledge_(knowledge), overview_(overview) {}

  Array run() {
    if (own("grid_size") == 0) {
      add("not_measured", NAN, "this launch was not measured", "The report has no grid and no time for it.",
          "It failed under ncu, or ncu was stopped. Run it under compute-sanitizer, or try --replay-mode application.");
      return std::move(found_);
    }
    coalescing();
    bank_conflicts();
    spills();
    divergence();
    fp64();
    tensor_cores();
    if (!(busy_ >= kAtRoof)) {
      grid();
      occupancy();
      stall();
    }
    stored_rules();
    std::ranges::sort(found_, std::greater(),
                      [](const Json& one) { return std::pair(number(one, "gain_pct"), text(one, "kind")); });
    verdict();
    return std::move(found_);
  }

 private:
  double f(std::string_view name) const { return knowledge_.figure(launch_, name); }
  double own(const char* key) const { return number(overview_, key).value_or(NAN); }
  double headroom() const { return std::isnan(busy_) ? 1 : 1 - busy_; }

  double stalled(std::initializer_list<const char*> reasons) const {
    double share = 0;
    for (const Json& row : items(overview_, "stalls"))
      share += std::ranges::count(reasons, text(row, "reason")) > 0 ? *number(row, "share_pct") / 100 : 0;
    return share;
  }
  // How much of the time depends on global memory: as traffic, or as waiting for it.
  double memory_weight() const {
    return std::fmin(std::fmax(f("memory_pct") / 100, kLikely * stalled({"long_scoreboard", "lg_throttle"})), 1);
  }

  Json* find(const std::string& kind) {
    Json* same = std::ranges::find(found_, kind, [](const Json& one) { return text(one, "kind"); });
    return same == found_.end() ? nullptr : same;
  }

  void add(const std::string& kind, double gain, const std::string& title, const std::string& evidence,
           const std::string& advice, const char* from = "wafer") {
    if (gain < kWorthwhile) return;
    found_.push_back(Object{{"kind", kind},
                            {"title", title},
                            {"evidence", evidence},
                            {"advice", advice},
                            {"gain_pct", or_null(std::round(100 * std::min(gain, 0.99)))},
                            {"from", from}});
  }

  void coalescing() {
    const char* advice =
        "Have neighbouring threads touch neighbouring addresses: change the layout or the indexing, or go through "
        "shared memory. --source shows the instructions.";
    const double waste = 1 - f("global_sectors_ideal") / f("global_sectors");
    const double sectors = f("load_sectors") + f("store_sectors"), requests = f("load_requests") + f("store_requests");
    if (waste >= 0.1) {
      add("uncoalesced", waste * memory_weight(), "global accesses are not coalesced",
          fmt::format("They touch {:.1f} times the sectors that their data needs.", 1 / (1 - waste)), advice);
    } else if (std::isnan(f("global_sectors")) && sectors / requests > 1.1 * kWidestRequest) {
      add("uncoalesced", (1 - kWidestRequest * requests / sectors) * memory_weight(),
          "global accesses are not coalesced",
          fmt::format("A request touches {:.1f} sectors, where 32-bit values need 4 and the widest 16.",
                      sectors / requests),
          advice);
    }
  }

  // The hardware's counter also counts waits that are no conflicts, so the instructions' own counts come first.
  void bank_conflicts() {
    const double waste = std::isnan(f("shared_passes")) ? f("shared_conflicts") / f("shared_wavefronts")
                                                        : 1 - f("shared_passes_ideal") / f("shared_passes");
    const double weight = std::fmax(f("shared_pct") / 100, kLikely * stalled({"short_scoreboard", "mio_throttle"}));
    if (!(waste >= 0.1)) return;
    add("bank_conflicts", waste * weight, "shared memory has bank conflicts",
        fmt::format("{:.0f}% of its passes are replays of a conflict.", 100 * waste),
        "Pad each row of the tile by one element, or swizzle its index. --source shows the instructions.");
  }

  void spills() {
    const bool has_room = f("registers") < 255 && (f("registers") + 8) * own("block_size") <= f("sm_registers");
    const std::string advice = fmt::format("Keep fewer values alive at once, index arrays only by constants, or {}.",
                                           has_room ? "allow more registers with __launch_bounds__"
                                                    : "give each thread less work or each block fewer threads");
    const double share = own("local_accesses") / f("instructions");
    const double local = f("local_load_sectors") + f("local_store_sectors");
    const double traffic = local / (local + f("load_sectors") + f("store_sectors"));
    if (share >= 0.01) {
      const std::string more =
          std::isnan(traffic) ? "" : fmt::format(" That is {:.0f}% of its traffic through L1.", 100 * traffic);
      add("spills", std::fmax(share, traffic * kLikely * memory_weight()), "values are spilled to local memory",
          fmt::format("With {} registers per thread, {:.1f}% of its instructions access local memory.{}",
                      f("registers"), 100 * share, more),
          advice);
    } else if (std::isnan(share) && own("stack_bytes") > 0 && f("registers") >= 128) {
      add("spills", 0.05, "values may be spilled to local memory",
          fmt::format("It has {} registers and a stack frame of {} bytes. How often that is used was not collected.",
                      f("registers"), own("stack_bytes")),
          advice);
    }
  }

  void divergence() {
    const double threads = own("block_size"), filled = threads / std::ceil(threads / kWarp);
    const double weight = std::fmax(f("compute_pct") / 100, kLikely * headroom());
    if (filled < 0.9 * kWarp) {
      add("divergence", (1 - filled / kWarp) * weight, "its blocks leave warps partly empty",
          fmt::format("A block has {} threads, so a warp has {:.0f} of 32.", threads, filled),
          "Make the block's size a multiple of 32.");
    } else if (f("active_threads") < 0.75 * kWarp) {
      add("divergence", (1 - f("active_threads") / kWarp) * weight, "the threads of a warp diverge",
          fmt::format("An instruction runs for {:.1f} of 32 threads.", f("active_threads")),
          "Give the threads of a warp the same path and trip count: sort or bin the work, or let a warp share each "
          "item.");
    }
  }

  // A GPU for science has FP64 at half the rate of FP32. There it is suspect only amid more FP32.
  void fp64() {
    const bool is_slow =
        f("fp32_peak") / f("fp64_peak") >= 8 ||
        (std::isnan(f("fp64_peak")) && (f("minor") > 0 || f("major") == 12) && f("major") + f("minor") > 0);
    const auto operations = [&](const std::string& type) {
      return f(type + "_add") + f(type + "_mul") + f(type + "_fma");
    };
    const bool is_amid = operations("fp64") > 0 && operations("fp32") > operations("fp64");
    if (!(f("fp64_pipe_pct") >= 20) || !(is_slow || is_amid)) return;
    add("fp64", f("fp64_pipe_pct") / 100 * (is_slow ? 0.9 : kLikely), "it computes in FP64, perhaps by accident",
        fmt::format("The FP64 pipe is {:.0f}% busy, {}.", f("fp64_pipe_pct"),
                    is_slow ? "on a GPU that has very little of it" : "although most of the arithmetic is FP32"),
        "If FP32 will do, write 1.0f for 1.0, and call sqrtf, expf and powf.");
  }

  // A product of matrices is mostly multiply-adds. Integer ones use the same pipe, so that alone is a weaker sign.
  void tensor_cores() {
    const double issued = f("issue_pct") / 100 * 4 * f("sms");
    const double share = f("fp32_fma") / kWarp / issued;
    const bool is_dense =
        share >= 0.5 || (std::isnan(share) && f("fma_pipe_pct") >= 0.8 * f("issue_pct") && f("fma_pipe_pct") >= 40);
    if (!(f("tensor_pipe_pct") == 0 && f("major") >= 8 && is_dense && f("issue_pct") >= 15 && own("shared_bytes") > 0))
      return;
    add("tensor_cores", kLikely * std::fmax(f("compute_pct") / 100, kLikely), "the tensor cores are idle",
        std::isnan(share)
            ? fmt::format("The FMA pipe is {:.0f}% busy, with data from shared memory.", f("fma_pipe_pct"))
            : fmt::format("{:.0f}% of its instructions are FP32 multiply-adds, on data from shared memory.",
                          100 * share),
        "If it multiplies matrices and TF32 or FP16 will do, use mma, wgmma or a library.");
  }

  void grid() {
    const double blocks = own("grid_size"), waves = f("waves");
    if (blocks < f("sms")) {
      add("grid", std::min(1 - blocks / f("sms"), headroom()), "the grid is too small for the GPU",
          fmt::format("It has {} block{} for {} SMs.", blocks, blocks == 1 ? "" : "s", f("sms")),
          own("duration_us") < 20
              ? "It is also very short, so batch it with other work or fuse it. Otherwise use smaller tiles."
              : "Use smaller tiles or blocks, or split the reduced dimension across blocks.");
    } else if (waves <= 0.5 && busy_ < kIdle) {
      add("grid", kLikely * std::min(1 - waves, headroom()), "the grid leaves most of the GPU's slots empty",
          fmt::format("Its {} blocks are {:.2f} of what the SMs hold at once.", blocks, waves),
          "Give each thread less work, so that there are more of them.");
    } else if (const double idle = 1 - waves / std::ceil(waves);
               waves > 1 && idle >= 0.15 && !(f("achieved_occupancy_pct") > 0.9 * f("theoretical_occupancy_pct"))) {
      add("grid", kLikely * std::min(idle, headroom()), "the last wave of blocks is only partly full",
          fmt::format("The grid is {:.2f} waves of {:.0f} blocks.", waves, blocks / waves),
          "Size the grid to whole waves, or use smaller tiles so that the tail matters less.");
    }
  }

  // Kernels that feed the tensor cores trade warps for large tiles on purpose.
  void occupancy() {
    const Json& limits = member(overview_, "occupancy");
    const double most = number(limits, "theoretical_pct").value_or(NAN), achieved = f("achieved_occupancy_pct");
    if (!(busy_ < kIdle && f("waves") >= 1) || f("tensor_pipe_pct") >= 30) return;
    if (most <= 50) {
      const std::string shrink = cuda::describe_shrinking(limits);
      add("occupancy", kLikely * headroom() * (1 - most / 100), "too few warps fit on an SM to hide latency",
          fmt::format("Occupancy is at most {:.0f}%, limited by {}, and no unit is over {:.0f}% busy.", most,
                      cuda::describe_limit(limits), 100 * busy_),
          shrink.empty() ? "Use larger blocks, such as 128 or 256 threads."
                         : fmt::format("One more block fits with {}.", shrink));
    } else if (achieved < 0.6 * most && f("waves") >= 3) {
      add("imbalance", kLikely * headroom() * (1 - achieved / most), "far fewer warps run than would fit",
          fmt::format("Occupancy is {:.0f}% of a possible {:.0f}%.", achieved, most),
          "Warps end at different times, or too soon. Even out their work, and give each thread more of it.");
    }
  }

  void stall() {
    for (const Json& row : items(overview_, "stalls")) {
      const Json& known = knowledge_.stall(text(row, "reason"));
      const double share = *number(row, "share_pct") / 100;
      if (known.is_null() || share < 0.25 || own("grid_size") < f("sms")) continue;
      return add("stall", kLikely * share * headroom(), "warps spend their time " + text(known, "means"),
                 fmt::format("That is {:.0f}% of their cycles ({}).", 100 * share, text(row, "reason")),
                 text(known, "advice"));
    }
  }

  // A local speedup is that of one unit, which may not be the limit. Old reports have none, and so cannot be ranked.
  void stored_rules() {
    for (const Json& rule : items(overview_, "rules")) {
      const std::string mapped = knowledge_.kind_of_rule(text(rule, "rule"));
      const std::string kind = mapped.empty() ? text(rule, "rule") : mapped;
      const double speedup = number(rule, "speedup_pct").value_or(0) / 100;
      if (kind == "overview" || !(speedup > 0) || (text(rule, "type") != "OPT" && text(rule, "type") != "WRN"))
        continue;
      const bool is_global = text(rule, "speedup_type") == "global";
      if (Json* same = find(kind)) {
        same->as_object()["from"] = text(*same, "from") == "report" ? "report" : "both";
        continue;
      }
      // Where our own test had its figures and found nothing, only a saving of the whole time can overrule it.
      if ((!mapped.empty() && !is_global) || own("grid_size") < f("sms") || speedup < kNotableSpeedup) continue;
      const std::string words = text(rule, "text");
      const std::size_t end = std::min(words.find(". "), words.size() - 1) + 1;
      add(kind, kLikely * std::min(speedup * (is_global ? 1 : kLikely), headroom()),
          "Nsight Compute's rule '" + text(rule, text(rule, "name").empty() ? "title" : "name") + "'",
          words.substr(0, end), words.substr(std::min(end + 1, words.size())), "report");
    }
  }

  // A kernel at its roof is told so first, unless waste is what put it there.
  void verdict() {
    const Json& busiest = member(overview_, "busiest");
    Array others = std::exchange(found_, {});
    const bool is_explained = !others.empty() && number(others.front(), "gain_pct") >= 10;
    if (busy_ >= kAtRoof) {
      add("at_roof", NAN, "it is at the roof of " + text(busiest, "name"),
          fmt::format("That is {:.0f}% busy.", 100 * busy_),
          text(knowledge_.part_of(text(busiest, "metric")), "advice"));
    } else if (!is_explained && busy_ < kIdle) {
      add("latency", NAN, "it is bound by latency",
          fmt::format("No unit is over {:.0f}% busy, and the report shows no one cause.", 100 * busy_),
          items(overview_, "stalls").empty() ? "Collect it with --set full, for the stall reasons."
                                             : "--source shows where the warps wait.");
    } else if (!is_explained && busy_ >= kIdle) {
      add("near_roof", NAN, "it is near the roof of " + text(busiest, "name"),
          fmt::format("That is {:.0f}% busy.", 100 * busy_),
          text(knowledge_.part_of(text(busiest, "metric")), "advice"));
    }
    const auto is_small = [](const Json& one) { return number(one, "gain_pct") < 15; };
    others.insert(
        std::find_if(others.begin(), others.begin() + std::min<std::ptrdiff_t>(std::ssize(others), 2), is_small),
        found_.begin(), found_.end());
    found_ = std::move(others);
  }

  const Launch& launch_;
  const Knowledge& knowledge_;
  const Json& overview_;
  double busy_ = number(member(overview_, "busiest"), "pct").value_or(NAN) / 100;
  Array found_;
};

}  // namespace

Array diagnose(const Launch& launch, const Knowledge& knowledge, const Json& overview) {
  return Diagnosis(launch, knowledge, overview).run();
}

}  // namespace wafer::ncu
