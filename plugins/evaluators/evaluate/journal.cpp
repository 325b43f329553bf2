#include "journal.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "store.hpp"

namespace wafer::evaluate {
namespace {

constexpr int kJournalVersion = 1;
// A batch with a mistyped option must not cost the progress of the one before.
constexpr std::size_t kRunsPerSolution = 5;

// The harness reports a source with plain line ends.
std::string without_returns(std::string content) {
  std::erase(content, '\r');
  return content;
}

}  // namespace

Journal::Journal(const Context& context, const std::filesystem::path& folder)
    : context_(context),
      file_(context.folder("cache") / "batches" / fmt::format("{:016x}.json", std::hash<std::string>()(folder))) {
  try {
    const Json stored = parse_json(read_file(file_));
    if (member(stored, "version") == kJournalVersion) runs_ = entries(stored, "runs");
  } catch (const std::exception& error) {
    context.log(error.what());
  }
}

Json Journal::recall(const std::string& name, const Json& arguments) const {
  const Json* ids = runs_.if_contains(name);
  for (const Json& id : ids && ids->is_array() ? ids->get_array() : Array()) {
    if (Json result = recall_run(id, arguments); !result.is_null()) return result;
  }
  return nullptr;
}

Json Journal::recall_run(const Json& id, const Json& arguments) const {
  try {
    const Json run = RunStore(context_).load(as_text(id));
    const auto is_unchanged = [&](const Json& source) {
      return without_returns(context_.read_text(text(source, "path"))) == without_returns(text(source, "text"));
    };
    const Array& sources = items(run, "sources");
    const bool has_kernel =
        std::ranges::count(sources, text(arguments, "impl"), [](const Json& each) { return text(each, "path"); }) > 0;
    if (member(run, "arguments") == arguments && has_kernel && std::ranges::all_of(sources, is_unchanged))
      return member(run, "result");
  } catch (const std::exception& error) {
    context_.log(fmt::format("the run {} cannot be resumed from: {}", plain(id), error.what()));
  }
  return nullptr;
}

void Journal::record(const std::string& name, const Json& run_id) {
  if (run_id.is_null()) return;
  Array& ids = runs_[name].is_array() ? runs_[name].get_array() : runs_[name].emplace_array();
  ids.insert(ids.begin(), run_id);
  ids.resize(std::min(ids.size(), kRunsPerSolution));
  try {
    write_file(file_, boost::json::serialize(Object{{"version", kJournalVersion}, {"runs", runs_}}));
  } catch (const Error& error) {
    context_.warn(fmt::format("this batch cannot be resumed: {}", error.what()));
  }
}

}  // namespace wafer::evaluate
