#include "push.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "chore.hpp"
#include "ledger.hpp"
#include "meter.hpp"
#include "pack.hpp"

namespace wafer::transfer {
namespace {

// Few enough for any system's limit on a command line.
constexpr std::size_t kNamesPerCommand = 400;

using Names = std::vector<std::string>;

void add_parents(Selection& selection) {
  const Local plain_folder{.facts = {S_IFDIR | 0755, 0, std::time(nullptr) * kNsPerSecond}};
  for (const auto& entry : selection.entries) {
    for (std::string parent = parent_of(entry.first); !parent.empty(); parent = parent_of(parent)) {
      if (!selection.entries.emplace(parent, plain_folder).second) break;
    }
  }
}

void add_earlier_uploads(const Ledger& ledger, Selection& selection) {
  for (const auto& [name, sent] : ledger.entries()) {
    if (!sent.is_upload || !S_ISREG(sent.facts.mode)) continue;
    const auto now = Local::at(sent.path, true);
    if (now && S_ISREG(now->facts.mode)) selection.entries.emplace(name, *now).first->second.is_upload = true;
  }
}

void add_commands(std::string& script, const std::string& command, const Names& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i % kNamesPerCommand == 0) script += "\n" + command;
    script += " " + shell::quote("./" + names[i]);
  }
}

/// Decides what to send and what to remove, once the other side has said what it has.
class Plan {
 public:
  Plan(const Selection& selection, const Ledger& ledger, const Ledger& fetched, const Listing& listing,
       const PushOptions& options)
      : ledger_(ledger),
        fetched_(fetched),
        top_(listing.end().value_or("")),
        remote_(listing.files()),
        options_(options) {
    for (const auto& [name, sent] : ledger.entries()) {
      const auto now = selection.entries.find(name);
      if (now == selection.entries.end() || S_ISDIR(now->second.facts.mode) != S_ISDIR(sent.facts.mode))
        retire(name, sent);
    }
    for (const auto& [name, entry] : selection.entries) consider(name, entry);
  }

  std::string commit_script() const {
    std::string script;
    add_commands(script, "rm -f", stale_files_);
    add_commands(script, "rmdir 2>/dev/null", Names(stale_folders_.rbegin(), stale_folders_.rend()));
    for (const auto& [folder, names] : moves_) add_commands(script, "put " + shell::quote("./" + folder), names);
    return script + "\n";
  }

  bool is_empty() const { return to_send.empty() && stale_files_.empty() && stale_folders_.empty(); }

  std::vector<std::pair<std::string, Local>> to_send;
  std::map<std::string, Local> next_ledger;
  Tally tally;

 private:
  void retire(const std::string& name, const Local& sent) {
    const auto there = remote_.find(name);
    const bool is_folder = S_ISDIR(sent.facts.mode);
    if (there == remote_.end() || !(is_folder ? S_ISDIR(there->second.mode) : sent.facts.matches(there->second)))
      return;
    const auto here = Local::at(sent.path, !S_ISLNK(sent.facts.mode));
    const bool is_current = here && (is_folder ? S_ISDIR(here->facts.mode) : here->stamp == sent.stamp);
    if (is_current || !options_.remove_stale) {
      next_ledger[name] = sent;
      return;
    }
    (is_folder ? stale_folders_ : stale_files_).push_back(name);
    tally.removed += !is_folder;
    remote_.erase(there);
  }

  void consider(const std::string& name, const Local& entry) {
    const auto there = remote_.find(name);
    const bool is_folder = S_ISDIR(entry.facts.mode);
    const Local* sent = ledger_.find(name);
    const Local* fetched = fetched_.entries().empty() ? nullptr : fetched_.find(normal_path(top_ + "/" + name));
    if (fetched && fetched->path != entry.path) fetched = nullptr;
    const bool is_as_fetched = fetched && fetched->stamp == entry.stamp;
    const bool stays = there != remote_.end() && is_in_place(entry, there->second, is_as_fetched ? fetched : sent);
    // What a job wrote stays the job's, also when there is a copy here.
    if (!entry.path.empty() && (sent || !is_as_fetched || !stays)) next_ledger[name] = entry;
    if (stays) {
      tally.unchanged += !is_folder;
      return;
    }
    const auto explains = [&](const Local* known) { return known && known->facts.matches(there->second); };
    if (there != remote_.end() && (sent || fetched) && S_ISREG(there->second.mode) && !explains(sent) &&
        !explains(fetched)) {
      tally.conflicts.push_back(name);
    }
    to_send.emplace_back(name, entry);
    tally.files += !is_folder;
    tally.bytes += S_ISREG(entry.facts.mode) ? entry.facts.size : 0;
    if (is_folder) new_folders_.insert(name);
    // What is in a new folder moves with it.
    const std::string parent = parent_of(name);
    if (!new_folders_.contains(parent)) moves_[parent].push_back(name.substr(parent.empty() ? 0 : parent.size() + 1));
  }

  bool is_in_place(const Local& entry, const Facts& there, const Local* crossed) const {
    // A link there may lead to a folder on a larger disk.
    if (S_ISDIR(entry.facts.mode)) return S_ISDIR(there.mode) || S_ISLNK(there.mode);
    if (!crossed) return entry.facts.matches(there) && entry.facts.mtime_ns == there.mtime_ns;
    return crossed->stamp == entry.stamp && (options_.keep_remote_changes || entry.facts.matches(there));
  }

  const Ledger& ledger_;
  const Ledger& fetched_;
  std::string top_;
  std::map<std::string, Facts> remote_;
  const PushOptions& options_;
  Names stale_files_;
  Names stale_folders_;
  std::set<std::string> new_folders_;
  std::map<std::string, Names> moves_;
};

void check_size(const Context& context, const Plan& plan) {
  const double limit = context.setting("sync.limit_mib").to_number<double>();
  if (static_cast<double>(plan.tally.bytes) <= limit * (1 << 20)) return;
  const auto& largest =
      std::ranges::max_element(plan.to_send, {}, [](const auto& item) { return item.second.facts.size; })->second;
  throw input_error(fmt::format("there is {} to send, which is more than the {} MiB of the setting sync.limit_mib",
                                size_text(plan.tally.bytes), limit),
                    fmt::format("The largest file is {} ({}). List what is not needed in a .gitignore, or send it all "
                                "once with 'wafer config targets sync TARGET'.",
                                largest.path, size_text(largest.facts.size)));
}

}  // namespace

Tally push(const Context& context, const Target& target, Selection selection, const std::string& folder,
           const PushOptions& options) {
  const Ledger ledger = Ledger::of_sent(context, target, folder, options.ledger);
  const Ledger fetched = Ledger::of_fetched(context, target);
  if (options.remove_stale) add_earlier_uploads(ledger, selection);
  add_parents(selection);
  std::string names;
  for (const auto& entry : selection.entries) names += "./" + entry.first + '\0';
  for (const auto& entry : ledger.entries()) {
    if (!selection.entries.contains(entry.first)) names += "./" + entry.first + '\0';
  }

  Listing listing;
  std::optional<Plan> plan;
  std::optional<Packer> packer;
  Meter meter(context, "sending to " + target.name());
  const auto on_output = [&](std::string_view, std::string_view data) {
    meter.count(data.size());
    listing.feed(data);
  };
  const auto input = [&]() -> std::optional<std::string> {
    std::optional<std::string> piece = packer ? packer->next() : "";
    meter.count(piece ? piece->size() : 0);
    if (plan || !listing.end()) return piece;

    plan.emplace(selection, ledger, fetched, listing, options);
    if (options.limited) check_size(context, *plan);
    if (plan->is_empty()) return std::nullopt;
    packer.emplace(plan->to_send, plan->commit_script());
    meter.expect(plan->tally.bytes);
    return "archive\n";
  };

  const auto script = shell::Script()
                          .set_path("folder", folder)
                          .set("size", std::to_string(names.size()))
                          .add(read_file(context.folder("plugin") / "receive.sh"));
  run_chore(target, script, "write to " + folder, {on_output, input}, {{"input", names}});
  if (!plan) throw environment_error(fmt::format("'{}' did not list {}", target.name(), folder));
  ledger.save(plan->next_ledger);
  plan->tally.remote = *listing.end();
  plan->tally.ignored = selection.ignored;
  return plan->tally;
}

void warn_of_replaced(const Context& context, const Target& target, const Tally& tally) {
  if (tally.conflicts.empty()) return;
  context.warn(fmt::format("{} had changed both here and on '{}', where your version has replaced it",
                           some_of(tally.conflicts), target.name()));
}

std::string some_of(const Names& names) {
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(names), 3);
  const std::string more = std::ssize(names) > shown ? fmt::format(" and {} more", std::ssize(names) - shown) : "";
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "), more);
}

}  // namespace wafer::transfer
