#include <fmt/ranges.h>

#include "commands.hpp"
#include "gpus.hpp"

namespace wafer::roofline {
namespace {

Json with_unit(const Json& owner, const char* key, const char* unit) {
  const Json& value = member(owner, key);
  return value.is_null() ? Json() : Object{{"value", value}, {"unit", unit}, {"brief", plain(value) + " " + unit}};
}

Json listed(const Json& gpu, const char* key, const char* separator) {
  return text_or_null(fmt::format("{}", fmt::join(texts(gpu, key), separator)));
}

}  // namespace

Result list_gpus(const Context& context, const Json&) {
  const Gpus gpus(context);
  std::vector<Report::Row> rows;
  for (const Json& gpu : gpus.all()) {
    const Json& peaks = member(gpu, "peaks");
    rows.push_back({member(gpu, "id"), member(gpu, "arch"), member(gpu, "bandwidth"), member(peaks, "fp32"),
                    member(peaks, "fp16"), member(peaks, "fp8"), member(gpu, "name")});
  }
  Result result{.data = {{"gpus", Array(gpus.all().begin(), gpus.all().end())}}};
  result.report.table({"GPU", "Arch", "GB/s", "FP32", "FP16", "FP8", "Name"}, rows)
      .paragraph("Peaks are dense TFLOPS. 'wafer gpus show NAME' has the rest.");
  return result;
}

Result show_gpu(const Context& context, const Json& arguments) {
  const Gpus gpus(context);
  const Json& gpu = gpus.named(fmt::format("{}", fmt::join(texts(arguments, "name"), " ")));
  const bool is_amd = text(gpu, "arch").starts_with("gfx");
  std::vector<Report::Row> peaks;
  for (const auto& [type, peak] : entries(gpu, "peaks")) {
    const double ridge = 1000 * peak.to_number<double>() / number(gpu, "bandwidth").value();
    peaks.push_back({Json(type), peak, quantity(ridge, "FLOP/byte")});
  }

  const Json& limits = member(gpu, "limits");
  const std::string device = text(gpu, "device");
  Result result{.data = gpu.as_object()};
  result.report.headline(Tone::neutral, text(gpu, "id"), text(gpu, "name"))
      .fields({{"Architecture", member(gpu, "arch")},
               {is_amd ? "CUs" : "SMs", member(gpu, "units")},
               {"Memory", with_unit(gpu, "memory_gb", "GB")},
               {"Bandwidth", with_unit(gpu, "bandwidth", "GB/s")},
               {"L1", with_unit(gpu, "l1_kib", "KiB")},
               {"L2", with_unit(gpu, "l2_mib", "MiB")},
               {"L3", with_unit(gpu, "l3_mib", "MiB")}})
      .table({"Type", "Dense TFLOPS", "Ridge"}, peaks)
      .fields({{is_amd ? "Waves" : "Warps", member(limits, "max_warps")},
               {"Threads in each", member(limits, "warp_size")},
               {is_amd ? "Workgroups" : "Blocks", member(limits, "max_blocks")},
               {"Registers", member(limits, "registers")},
               {"Of those for a thread", member(limits, "max_registers_per_thread")},
               {is_amd ? "LDS" : "Shared memory", with_unit(limits, "shared_kib", "KiB")},
               {"Of that for a block", with_unit(limits, "shared_per_block_kib", "KiB")}},
              is_amd ? "The most on one CU" : "The most on one SM")
      .fields({{"A process sees", text_or_null(device)},
               {"Note", member(gpu, "note")},
               {"Not confirmed", listed(gpu, "unconfirmed", ", ")},
               {"Source", listed(gpu, "source", "\n")}});
  return result;
}

}  // namespace wafer::roofline
