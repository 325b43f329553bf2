#include "load.hpp"

#include <fmt/format.h>

#include "builder.hpp"
#include "choose.hpp"
#include "input.hpp"

namespace wafer::trace {
namespace {

/// Turns a piece of the stream "batch" into a batch that has every column.
class Completer {
 public:
  wafer_trace_batch complete(std::string_view piece) {
    constexpr std::size_t kFirstSize = offsetof(wafer_trace_batch, args_size) + sizeof(void*);
    if (piece.size() < kFirstSize) throw environment_error("the trace's reader sent something that is no batch");
    wafer_trace_batch batch{};
    piece.copy(reinterpret_cast<char*>(&batch), sizeof batch);

    static constexpr wafer_bytes kNoString{"", 0};
    if (!batch.strings) std::tie(batch.strings, batch.string_count) = std::pair(&kNoString, 1);
    const auto fill = [&]<typename T>(std::vector<T>& spare, T value, auto&... columns) {
      if ((!columns || ...)) spare.resize(batch.count, value);
      ((columns = columns ? columns : spare.data()), ...);
    };
    fill(bytes_, {}, batch.kind, batch.role);
    fill(times_, {}, batch.ts, batch.dur);
    fill(numbers_, {}, batch.track, batch.name, batch.category, batch.args_size);
    fill(absent_, kAbsent, batch.id, batch.device, batch.stream, batch.bytes);
    fill(values_, {}, batch.value);
    fill(offsets_, {}, batch.args_offset);
    return batch;
  }

 private:
  std::vector<std::uint8_t> bytes_;
  std::vector<std::int64_t> times_, absent_;
  std::vector<std::uint32_t> numbers_;
  std::vector<double> values_;
  std::vector<std::uint64_t> offsets_;
};

// A reader's input is its first file, decompressed, so that it needs no library for that.
void read_choice(const Context& context, const Choice& choice, const Json& target, Builder& builder, Trace& trace) {
  const std::filesystem::path first = choice.files.front();
  Completer completer;
  const auto receive = [&](std::string_view stream, std::string_view data) {
    if (stream == "batch") builder.add(completer.complete(data), first);
  };
  std::optional<input::Input> content;
  const auto supply = [&]() -> std::optional<std::string> {
    if (!content) content.emplace(first);
    if (std::string piece; content->append_to(piece)) return piece;
    return std::nullopt;
  };
  const Object request{{"paths", boost::json::value_from(choice.files)}, {"target", target}};
  try {
    builder.describe(context.call({choice.reader, kTraceReaderInterface, "read"}, request, {receive, supply}));
  } catch (const Error& error) {
    // A comparison has two files, and a reader need not say which one it was given.
    const bool is_named = std::string_view(error.what()).find(first.filename().native()) != std::string_view::npos;
    if (error.type() != "input" || is_named || choice.files.size() > 1) throw;
    throw input_error(fmt::format("{}: {}", first.string(), error.what()), error.hint());
  }
  if (content && !content->damage().empty()) trace.warnings.push_back(content->damage());
}

}  // namespace

std::unique_ptr<Trace> load(const Context& context, const std::vector<std::string>& paths, const Json& target,
                            std::function<bool()> cancelled) try {
  if (!cancelled) cancelled = [&context] { return context.cancelled(); };
  auto trace = std::make_unique<Trace>(std::move(cancelled));
  Builder builder(*trace);
  const Choices choices = choose_readers(context, paths);
  trace->other_files = choices.others;
  for (const Choice& choice : choices.chosen) {
    read_choice(context, choice, target, builder, *trace);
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
