#include <algorithm>

#include <fmt/ranges.h>

#include "checks.hpp"

namespace wafer::plugins {
namespace {

using Keys = std::initializer_list<std::string_view>;

/// Looks for what the host accepts in a manifest, but its author is unlikely to mean.
class Proofreader {
 public:
  explicit Proofreader(Subject& subject) : subject_(subject) {}

  Finding run() {
    const Keys of_option = {"name",  "type",     "default",  "choices",    "minimum", "above",
                            "unit",  "repeated", "required", "positional", "short",   "aliases",
                            "value", "setting",  "variable", "personal",   "secret"};
    const Json& manifest = subject_.manifest();
    check_keys(manifest, "the manifest",
               {"version", "name", "abi", "interfaces", "groups", "commands", "settings", "samples"}, {"summary"});
    for (const Json& command : items(manifest, "commands")) {
      const std::string name = text(command, "name");
      check_keys(command, fmt::format("'{}'", name),
                 {"name", "effect", "description", "options", "sample", "timing", "tool", "lead"},
                 {"summary", "examples"});
      for (const Json& option : items(command, "options")) {
        const std::string what = fmt::format("the option '{}' of '{}'", text(option, "name"), name);
        check_keys(option, what, of_option, {"help"});
        check_setting(text(option, "setting"), what);
        // Some built-in commands must take the flags of a vendor's tool.
        if (subject_.entry().origin != "built-in") check_spelling(option, what);
      }
    }
    for (const Json& setting : items(manifest, "settings"))
      check_keys(setting, fmt::format("the setting '{}'", text(setting, "name")), of_option, {"help"});
    return {slips_.empty() ? "pass" : "warn", fmt::format("{}", fmt::join(slips_, "; "))};
  }

 private:
  // The host ignores a key that it does not know, since a later version may. So it cannot point out a typo.
  void check_keys(const Json& item, const std::string& what, Keys known, Keys wanted) {
    Array all(known.begin(), known.end());
    all.insert(all.end(), wanted.begin(), wanted.end());
    for (const auto& entry : item.as_object()) {
      const std::string key = entry.key();
      if (std::ranges::count(all, Json(key)) > 0) continue;
      const std::string hint = text(subject_.context().host("suggest", {{"typed", key}, {"candidates", all}}), "hint");
      slips_.push_back(fmt::format("{} has the unknown key '{}'{}", what, key, hint.empty() ? "" : " (" + hint + ")"));
    }
    for (const std::string_view key : wanted) {
      if (member(item, key).is_null()) slips_.push_back(fmt::format("{} has no {}", what, key));
    }
  }

  void check_setting(const std::string& key, const std::string& what) try {
    if (!key.empty()) subject_.context().setting(key);
  } catch (const Error& error) {
    slips_.push_back(fmt::format("{} cannot take its default from '{}': {}", what, key, error.what()));
  }

  void check_spelling(const Json& option, const std::string& what) {
    if (flag(option, "positional")) return;
    for (const Json& global : items(syntax_, "global_options")) {
      const std::string name = text(global, "name"), letter = text(global, "short");
      if (text(option, "name") == name || std::ranges::count(texts(option, "aliases"), name) > 0)
        slips_.push_back(fmt::format("{} hides --{}, which every command has", what, name));
      if (!letter.empty() && text(option, "short") == letter)
        slips_.push_back(fmt::format("{} takes -{} from --{}", what, letter, name));
    }
  }

  Subject& subject_;
  Json syntax_ = subject_.context().host("syntax");
  std::vector<std::string> slips_;
};

void demand_samples(Subject& subject) {
  subject.samples();
  for (const Json& command : items(subject.manifest(), "commands")) {
    const Json& sample = member(command, "sample");
    demand(sample.is_null() || (sample.is_object() && text(command, "effect") == "reads"),
           fmt::format("the sample of '{}' must be a map of options, on a command that only reads",
                       text(command, "name")));
  }
}

}  // namespace

bool check_manifest(Subject& subject, Suite& suite) {
  return suite.run("manifest", [&] {
    demand(subject.entry().problem.empty(), subject.entry().problem);
    demand_samples(subject);
    return Proofreader(subject).run();
  });
}

}  // namespace wafer::plugins
