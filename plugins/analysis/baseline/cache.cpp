#include "cache.hpp"

#include <fmt/format.h>
#include <wafer/files.hpp>

namespace wafer::baseline {
namespace {

constexpr int kCacheVersion = 1;

// No GPU is swapped without a restart, and no driver without one of these changing.
constexpr const char* kSystemFiles[] = {"/proc/sys/kernel/random/boot_id", "/proc/driver/nvidia/version",
                                        "/sys/module/amdgpu/version"};
constexpr const char* kVariables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",    "NVIDIA_VISIBLE_DEVICES",
                                      "HIP_VISIBLE_DEVICES",  "ROCR_VISIBLE_DEVICES", "PYTHONPATH",
                                      "WAFER_GPU_RUNTIME"};
// These change which kernels run.
constexpr const char* kSwitches[] = {"NVIDIA_TF32_OVERRIDE", "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
                                     "TORCH_BLAS_PREFER_HIPBLASLT", "PYTORCH_TUNABLEOP_ENABLED"};

Json content_of(const std::string& path) { return ::access(path.c_str(), R_OK) == 0 ? Json(read_file(path)) : Json(); }

Json variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? Json(value) : Json();
}

}  // namespace

Cache::Cache(const Context& context, const Target& target, const Json& request) : context_(context), target_(target) {
  Object key{
      {"request", request}, {"target", target.settings()}, {"wafer", member(context.host("version"), "version")}};
  for (const char* name : kSwitches) key[name] = variable(name);
  key_ = std::move(key);
  file_ = context.folder("cache") / "baseline" /
          fmt::format("{:016x}.json", std::hash<std::string>()(boost::json::serialize(key_)));
  try {
    Json stored = ::access(file_.c_str(), R_OK) == 0 ? parse_json(read_file(file_, 64)) : Json();
    if (member(stored, "version") == kCacheVersion && member(stored, "key") == key_) stored_ = std::move(stored);
  } catch (const std::exception& error) {
    context.log(fmt::format("{} is not used: {}", file_.string(), error.what()));
  }
}

Json Cache::witnesses(const Json& measurement) const {
  const Json& settings = target_.settings();
  if (text(settings, "type") != "local" || !text(settings, "setup").empty() || !text(settings, "docker_image").empty())
    return {};
  Object seen{{"python", member(target_.describe(), "python")},
              {"torch", content_of(text(measurement, "torch_version_file"))}};
  for (const char* path : kSystemFiles) seen[path] = content_of(path);
  for (const char* name : kVariables) seen[name] = variable(name);
  return seen;
}

bool Cache::is_surely_current() const {
  return !member(stored_, "witnesses").is_null() && member(stored_, "witnesses") == witnesses(measurement());
}

void Cache::save(const Json& measurement) try {
  const Object stored{
      {"version", kCacheVersion}, {"key", key_}, {"witnesses", witnesses(measurement)}, {"measurement", measurement}};
  write_file(file_, boost::json::serialize(stored) + "\n");
} catch (const Error& error) {
  if (error.status() == WAFER_INTERRUPTED) throw;
  context_.warn(fmt::format("the answer was not cached: {}", error.what()));
}

}  // namespace wafer::baseline
