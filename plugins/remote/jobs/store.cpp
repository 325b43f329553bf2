#include "store.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <wafer/files.hpp>

namespace wafer::jobs {
namespace {

constexpr int kJobVersion = 1;

}  // namespace

void JobStore::save(Object job) const {
  job["version"] = kJobVersion;
  write_file(folder_ / (as_text(job.at("id")) + ".json"), boost::json::serialize(job) + "\n");
}

void JobStore::remove(const std::string& id) const { std::filesystem::remove(folder_ / (id + ".json")); }

std::vector<Json> JobStore::all() const {
  std::vector<Json> jobs;
  if (!std::filesystem::exists(folder_)) return jobs;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().extension() != ".json") continue;
    boost::json::parse_options lenient;
    lenient.allow_invalid_utf8 = true;
    boost::system::error_code damaged;
    Json job = boost::json::parse(read_file(entry.path()), damaged, {}, lenient);
    if (member(job, "version") == kJobVersion && member(job, "target").is_object()) {
      jobs.push_back(std::move(job));
    } else {
      context_.warn(entry.path().string() + " is damaged, or from a later version of wafer");
    }
  }
  std::ranges::sort(jobs, std::greater(), [](const Json& job) { return text(job, "created"); });
  return jobs;
}

Json JobStore::find(const std::string& wanted) const {
  std::vector<Json> jobs = all();
  if (wanted == "last" && !jobs.empty()) return jobs.front();
  std::erase_if(jobs, [&](const Json& job) { return wanted.empty() || !text(job, "id").starts_with(wanted); });
  if (jobs.size() == 1) return jobs.front();
  throw usage_error(jobs.empty() ? fmt::format("there is no job '{}'", wanted)
                                 : fmt::format("the ids of {} jobs start with '{}'", jobs.size(), wanted),
                    "'wafer jobs list' shows those that 'wafer run --detach' has started.");
}

}  // namespace wafer::jobs
