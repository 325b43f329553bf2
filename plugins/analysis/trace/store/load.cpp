#include "load.hpp"

#include <fmt/format.h>

#include "builder.hpp"
#include "choose.hpp"

namespace wafer::trace {

std::unique_ptr<Trace> load(const Context& context, const std::vector<std::string>& paths, const Json& target) try {
  auto trace = std::make_unique<Trace>([&context] { return context.cancelled(); });
  Builder builder(*trace);
  const Choices choices = choose_readers(context, paths);
  trace->other_files = choices.others;
  for (const Choice& choice : choices.chosen) {
    const std::filesystem::path first = choice.files.front();
    const auto receive = [&](std::string_view stream, std::string_view data) {
      wafer_trace_batch batch{};
      if (stream == "batch" && data.copy(reinterpret_cast<char*>(&batch), sizeof batch) == sizeof batch)
        builder.add(batch, first);
    };
    const Object request{{"paths", boost::json::value_from(choice.files)}, {"target", target}};
    builder.describe(context.call({choice.reader, kTraceReaderInterface, "read"}, request, {receive}));
    trace->files.insert(trace->files.end(), choice.files.begin(), choice.files.end());
  }
  builder.finish();

  for (const auto& [name, stat] : trace->stats) {
    if (stat.explanation.empty()) continue;
    const std::string where =
        stat.where.empty() ? "" : fmt::format(" ({}{})", stat.value > 1 ? "the first " : "", stat.where);
    trace->warnings.push_back(fmt::format("{}: {}{}", stat.explanation, stat.value, where));
  }
  return trace;
} catch (const std::bad_alloc&) {
  throw environment_error(fmt::format("there is not enough memory for {}", paths.front()));
}

}  // namespace wafer::trace
