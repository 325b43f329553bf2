#include <fmt/format.h>

#include "commands.hpp"

namespace wafer::roofline {
namespace {

// Large enough to fill the largest GPU and to dwarf its caches, and small enough for one with 8 GB.
constexpr int kGpuMatrix = 8192;
constexpr int kGpuCopyElements = 1 << 28;
constexpr int kCpuMatrix = 1024;
constexpr int kCpuCopyElements = 1 << 26;
constexpr int kRuns = 20;

Json run(const Context& context, const Json& target, const std::string& expression, const Array& shapes,
         const std::string& dtype) {
  return member(context.invoke("baseline run", {{"operation", expression},
                                                {"shape", shapes},
                                                {"dtype", Array{Json(dtype)}},
                                                {"target", target},
                                                {"runs", kRuns},
                                                {"warmup", 3},
                                                {"no-cache", true},
                                                {"no-kernels", true}}),
                "data");
}

// In 10^12 a second.
double best_rate(const Json& result, std::optional<double> amount) {
  const auto best_ms = number(member(result, "timing"), "min_ms");
  if (!amount || !(best_ms > 0))
    throw environment_error(fmt::format("'{}' could not be timed", text(result, "operation")));
  return *amount / *best_ms / 1e9;
}

Json run_product(const Context& context, const Json& target, const std::string& peak, int size, bool has_own_fp8) {
  Array shapes{Json(fmt::format("A={0},{0}", size)), Json(fmt::format("B={0},{0}", size))};
  if (peak == "int8") return run(context, target, "torch._int_mm(A, B.T)", shapes, peak);
  if (peak == "tf32")
    return run(context, target, "torch.set_float32_matmul_precision('high') or A @ B.T", shapes, "fp32");
  if (peak != "fp8") return run(context, target, "A @ B.T", shapes, peak);
  shapes.emplace_back("scale=1:fp32");
  return run(context, target, "torch._scaled_mm(A, B.T, scale_a=scale, scale_b=scale, out_dtype=torch.bfloat16)",
             shapes, has_own_fp8 ? "float8_e4m3fnuz" : "float8_e4m3fn");
}

}  // namespace

Measured measure_ceilings(const Context& context, const Json& target, std::string peak) {
  if (peak == "fp4") throw usage_error("--measure cannot time fp4, for which PyTorch has no plain product");
  const Json device =
      member(member(run(context, target, "A + 1", Array{Json("A=1")}, "fp32"), "environment"), "device");
  const bool is_cpu = text(device, "kind") == "cpu";
  if (peak.empty()) peak = is_cpu ? "fp32" : "fp16";

  const int elements = is_cpu ? kCpuCopyElements : kGpuCopyElements;
  const Json copy =
      run(context, target, "B.copy_(A)", {fmt::format("A={}", elements), fmt::format("B={}", elements)}, "fp32");
  const Json product =
      run_product(context, target, peak, is_cpu ? kCpuMatrix : kGpuMatrix, text(device, "arch") == "gfx942");
  return {{(is_cpu ? "one core of " : "") + text(device, "name"), peak, best_rate(product, number(product, "flops")),
           best_rate(copy, number(member(copy, "bytes"), "total")), true},
          device};
}

}  // namespace wafer::roofline
