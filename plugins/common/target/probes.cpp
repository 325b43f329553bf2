#include "probes.hpp"

#include <ctime>

#include <fmt/chrono.h>
#include <wafer/files.hpp>

namespace wafer {
namespace {

constexpr int kProbeVersion = 1;

std::filesystem::path file_of(const Context& context, const Target& target) {
  return context.folder("state") / "targets" / (target.name() + ".json");
}

Object machine_of(const Target& target) {
  Object machine;
  for (const char* key : {"type", "host", "partition", "gpus", "gpu_ids"})
    machine[key] = member(target.settings(), key);
  return machine;
}

std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words(1);
  for (const unsigned char c : name) {
    if (std::isalnum(c)) words.back() += static_cast<char>(std::tolower(c));
    if (!std::isalnum(c) && !words.back().empty()) words.emplace_back();
  }
  return words;
}

}  // namespace

Json read_probe(const Context& context, const Target& target) {
  try {
    const Json stored = parse_json(read_file(file_of(context, target)));
    const bool valid = member(stored, "version") == kProbeVersion && member(stored, "machine") == machine_of(target);
    return valid ? member(stored, "survey") : Json();
  } catch (const std::exception&) {
    return nullptr;
  }
}

void save_probe(const Context& context, const Target& target, Object survey) {
  survey["probed"] = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  const Object stored{{"version", kProbeVersion}, {"machine", machine_of(target)}, {"survey", survey}};
  write_file(file_of(context, target), boost::json::serialize(stored) + "\n");
}

void forget_probe(const Context& context, const Target& target) { std::filesystem::remove(file_of(context, target)); }

std::vector<std::string> known_gpus(const Context& context, const Target& target) {
  const Json probe = read_probe(context, target);
  // PyTorch sees only those that the target may use, and the driver sees all.
  std::vector<std::string> names = texts(member(probe, "torch"), "gpus");
  if (names.empty()) {
    for (const Json& gpu : items(probe, "gpus")) names.push_back(text(gpu, "name"));
  }
  if (const std::string declared = text(target.settings(), "gpu_type"); !declared.empty()) names.push_back(declared);
  return names;
}

bool names_gpu(const std::string& wanted, const std::string& gpu) {
  std::string sought;
  for (const std::string& word : words_of(wanted)) sought += word;
  const std::vector<std::string> words = words_of(gpu);
  for (auto first = words.begin(); first != words.end() && !sought.empty(); ++first) {
    std::string joined;
    for (auto last = first; last != words.end(); ++last) {
      if ((joined += *last) == sought) return true;
    }
  }
  return false;
}

}  // namespace wafer
