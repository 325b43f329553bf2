// What each known interface promises, as far as that can be tried with no GPU, network or user.
#include <algorithm>

#include <fmt/ranges.h>

#include "checks.hpp"
#include "forms.hpp"
#include "input.hpp"

namespace wafer::plugins {
namespace {

// The least score that is more than a guess.
constexpr std::int64_t kClaim = 10;
constexpr std::size_t kHeadSize = 16 << 10;
constexpr std::size_t kCuts = 16;

/// Puts a file to a plugin's `recognise`.
using Question = Object (*)(const fs::path& file);

std::string head_of(const fs::path& file) {
  std::string head;
  input::Input(file).append_to(head, kHeadSize);
  return head;
}

Object for_reader(const fs::path& file) { return {{"path", file.string()}, {"head", head_of(file)}}; }
Object for_analyser(const fs::path& file) { return {{"path", file.string()}}; }
Object for_evaluator(const fs::path& file) { return {{"kernel", file.string()}}; }

// To refuse a file as bad input is to decline it too.
double score_of(Subject& subject, std::string_view interface, const Object& question) {
  const Subject::Answer answer = subject.ask(interface, "recognise", question);
  if (answer.error) demand(answer.error->status() == WAFER_BAD_INPUT, answer.error->what());
  const Json& score = member(answer.result, "score");
  demand(score.is_null() || (score.is_int64() && score.get_int64() >= 0 && score.get_int64() <= 100),
         fmt::format("a score is a whole number from 0 to 100, but it gave {}", boost::json::serialize(score)));
  return number(answer.result, "score").value_or(0);
}

// A plugin that claims these would take files away from every other.
Finding declines_junk(Subject& subject, std::string_view interface, Question question) {
  const std::pair<const char*, std::string> junk[] = {
      {"empty", ""}, {"prose.txt", "Nothing here is a profile.\n"}, {"noise.bin", std::string(4096, '\xff')}};
  for (const auto& [name, content] : junk) {
    const fs::path file = fs::absolute("junk") / name;
    write_file(file, content);
    const double score = score_of(subject, interface, question(file));
    demand(score < kClaim, fmt::format("it gives a score of {} to the file '{}', which is of no format", score, name));
  }
  return {};
}

Finding reads_sample(Subject& subject, const fs::path& file) {
  const Context& context = subject.context();
  const double score = score_of(subject, kTraceReaderInterface, for_reader(file));
  demand(score >= kClaim, fmt::format("it gives its own sample a score of {}, and {} is the least", score, kClaim));
  for (const std::string& reader : context.providers(kTraceReaderInterface)) {
    if (reader == subject.entry().name) continue;
    const auto other = number(context.call({reader, kTraceReaderInterface, "recognise"}, for_reader(file)), "score");
    demand(other < score, fmt::format("the reader '{}' gives it as high a score", reader));
  }
  context.invoke("trace summary", {{"file", file.string()}});
  const char* any = "SELECT 1 FROM slice UNION ALL SELECT 1 FROM counter UNION ALL SELECT 1 FROM total LIMIT 1";
  if (items(member(context.invoke("trace query", {{"file", file.string()}, {"sql", any}}), "data"), "results").empty())
    return {"warn", "it finds no event in its own sample. In C++, 'read' must return writer.finish()"};
  return {};
}

// A profiler that is killed leaves such files. An error is fine, but a crash or a stray exception is not.
Finding survives_cuts(Subject& subject, const fs::path& file) {
  const std::string whole = read_file(file);
  const fs::path cut = fs::absolute("cut") / file.filename();
  for (std::size_t i = 1; i < kCuts; ++i) {
    write_file(cut, whole.substr(0, whole.size() * i / kCuts));
    if (score_of(subject, kTraceReaderInterface, for_reader(cut)) == 0) continue;
    std::string content;
    for (input::Input source(cut); source.append_to(content);) continue;
    subject.ask(kTraceReaderInterface, "read", {{"paths", Array(1, Json(cut.string()))}}, content);
  }
  return {};
}

void probe_reader(Subject& subject, Suite& suite) {
  suite.run("reader declines junk", [&] { return declines_junk(subject, kTraceReaderInterface, for_reader); });
  if (subject.samples().empty())
    suite.run("reader reads", [] { return Finding{"skip", "the manifest has no samples"}; });
  for (const std::string& sample : subject.samples()) {
    const fs::path file = subject.entry().folder / sample;
    if (!suite.run("reader reads " + sample, [&] { return reads_sample(subject, file); })) continue;
    suite.run(fmt::format("reader survives {} cut short", sample), [&] { return survives_cuts(subject, file); });
  }
}

void probe_analyser(Subject& subject, Suite& suite) {
  suite.run("analyser declines junk", [&] { return declines_junk(subject, kAnalyserInterface, for_analyser); });
  for (const std::string& sample : subject.samples()) {
    suite.run("analyser reports on " + sample, [&] {
      Object request = for_analyser(subject.entry().folder / sample);
      if (score_of(subject, kAnalyserInterface, request) == 0) return Finding{"skip", "it does not recognise it"};
      request["options"] = Object{{"top", 10}};
      demand_a_result(subject.context(), subject.call(kAnalyserInterface, "report", request));
      return Finding();
    });
  }
}

// Fails for a fault, and warns of a key that is likely a slip.
Finding has_its_form(Subject& subject, const Address& address, const Json& reply) {
  const std::string fault = forms::fault_in_reply(address, reply);
  demand(fault.empty(), fmt::format("it answers '{}' wrongly: {}", address.method, fault));
  const std::vector<std::string> unknown = forms::unknown_keys(subject.context(), address, reply);
  if (unknown.empty()) return {};
  return {"warn", fmt::format("'{}' gives {}", address.method, fmt::join(unknown, ", and "))};
}

Finding describes_its_template(Subject& subject) {
  const Subject::Answer made = subject.ask(kEvaluatorInterface, "template", {{"lang", "torch"}});
  if (made.error) return {"skip", made.error->type() == "unimplemented" ? "it has no template" : made.error->what()};
  has_its_form(subject, {.interface = kEvaluatorInterface, .method = "template"}, made.result);
  const fs::path folder = fs::absolute("template");
  for (const auto& entry : entries(made.result, "files")) {
    const fs::path name = std::string(entry.key());
    demand(name == name.filename(), fmt::format("'{}' is no plain file name", name.string()));
    write_file(folder / name, as_text(entry.value()));
  }
  const Object named{{"folder", folder.string()}};
  demand(score_of(subject, kEvaluatorInterface, named) > 0, "it does not recognise its own template");
  const Json problem = subject.call(kEvaluatorInterface, "describe", named);
  Finding finding = has_its_form(subject, {.interface = kEvaluatorInterface, .method = "describe"}, problem);
  for (const char* key : {"kernel", "reference"}) {
    demand(fs::is_regular_file(text(problem, key)), fmt::format("its '{}' is no file: '{}'", key, text(problem, key)));
  }
  for (const char* key : {"kernel_function", "reference_function", "input_function"}) {
    demand(!text(problem, key).empty(), fmt::format("its problem has no '{}'", key));
  }
  const auto is_test = [](const Json& item) { return member(item, "test") != false; };
  demand(std::ranges::any_of(items(problem, "cases"), is_test), "its problem has no case to test");
  return finding;
}

void probe_evaluator(Subject& subject, Suite& suite) {
  suite.run("evaluator declines junk", [&] { return declines_junk(subject, kEvaluatorInterface, for_evaluator); });
  suite.run("evaluator describes its template", [&] { return describes_its_template(subject); });
}

void probe_target(Subject& subject, Suite& suite) {
  suite.run("target checks its settings", [&] {
    const Object bare{{"target", Object{{"name", "example"}, {"type", subject.entry().name}}}};
    const Subject::Answer answer = subject.ask(kTargetInterface, "check", bare);
    demand(answer.error ? answer.error->type() != "unimplemented" : member(answer.result, "name").is_string(),
           "'check' must propose a name, or say what the settings lack");
    return Finding();
  });
}

void probe_collector(Subject& subject, Suite& suite) {
  suite.run("collector has a plan", [&] {
    const Json plan = subject.call(kCollectorInterface, "plan", {});
    demand(!text(plan, "device").empty() && !texts(plan, "words").empty(), "'plan' must give a device and words");
    subject.call(kCollectorInterface, "explain", {{"output", "an error that nobody has seen before"}});
    return Finding();
  });
}

constexpr std::string_view kModels = "wafer.model/1";
constexpr std::string_view kTemplates = "wafer.template/1";

void probe_model(Subject& subject, Suite& suite) {
  suite.run("model says whether it is set up", [&] {
    demand(member(subject.call(kModels, "describe", {}), "ready").is_bool(), "'describe' must give 'ready'");
    return Finding();
  });
}

void demand_free_name(Subject& subject, const std::string& name) {
  for (const std::string& other : subject.context().providers(kTemplates)) {
    if (other == subject.entry().name) return;  // the first to claim a name keeps it
    const Json facts = subject.context().call({other, kTemplates, "describe"}, Object());
    demand(text(facts, "name") != name && std::ranges::count(texts(facts, "aliases"), name) == 0,
           fmt::format("the plugin '{}' has the name '{}'", other, name));
  }
}

void probe_template(Subject& subject, Suite& suite) {
  suite.run("template describes itself", [&] {
    const Json facts = subject.call(kTemplates, "describe", {});
    Finding finding = has_its_form(subject, {.interface = kTemplates, .method = "describe"}, facts);
    const auto is_named = [](const Json& item) { return !text(item, "name").empty(); };
    demand(
        is_named(facts) && !text(facts, "summary").empty() && std::ranges::all_of(items(facts, "arguments"), is_named),
        "'describe' must give a name and a summary, and a name for each argument");
    demand_free_name(subject, text(facts, "name"));
    return finding;
  });
}

struct Promise {
  std::string_view interface;
  std::vector<std::string> methods;
  /// Null where each method runs something.
  void (*probe)(Subject&, Suite&) = nullptr;
};

const std::vector<Promise>& promises() {
  static const std::vector<Promise> all{
      {"wafer.agent/1", {"ask", "budget"}},
      {kAnalyserInterface, {"recognise", "report"}, probe_analyser},
      {kCollectorInterface, {"plan", "explain"}, probe_collector},
      {"wafer.corpus_fetch/1", {"fetch"}},
      {"wafer.credential/1", {"describe", "check"}},
      {kEvaluatorInterface, {"recognise", "describe"}, probe_evaluator},
      {kHarnessInterface, {"run", "compile"}},
      {kModels, {"describe", "chat"}, probe_model},
      {"wafer.provider/1", {"describe", "offers", "create", "list", "find", "destroy", "guard", "balance"}},
      {kRosterInterface, {"init"}},
      {"wafer.ssh/1", {"key", "terminal"}},
      {kSurveyInterface, {"survey", "report", "tools"}},
      {kTargetInterface, {"check", "describe", "run"}, probe_target},
      {"wafer.target_source/1", {"targets"}},
      {kTemplates, {"describe", "run"}, probe_template},
      {"wafer.timeline/1", {"overview", "window", "arrows", "slice", "search", "query", "export"}},
      {kTraceReaderInterface, {"recognise", "read"}, probe_reader},
      {kTransferInterface, {"copy_folder", "send_sources"}},
      {"wafer.view/1", {"recognise", "sections"}}};
  return all;
}

const Promise* promise_of(std::string_view interface) {
  const auto found = std::ranges::find(promises(), interface, &Promise::interface);
  return found == promises().end() ? nullptr : &*found;
}

Finding passes_over(const Context& context, const std::string& interface) {
  Array known;
  for (const Promise& promise : promises()) known.emplace_back(promise.interface);
  const std::string hint = text(context.host("suggest", {{"typed", interface}, {"candidates", known}}), "hint");
  if (hint.empty()) return {"skip", "there are no checks for this interface"};
  return {"warn", "Wafer has no such interface. " + hint};
}

}  // namespace

std::vector<std::string> required_methods(std::string_view interface) {
  const Promise* promise = promise_of(interface);
  return promise ? promise->methods : std::vector<std::string>();
}

void check_interfaces(Subject& subject, Suite& suite) {
  for (const std::string& interface : texts(subject.manifest(), "interfaces")) {
    const Promise* promise = promise_of(interface);
    if (!promise) suite.run(interface, [&] { return passes_over(subject.context(), interface); });
    if (promise && promise->probe) promise->probe(subject, suite);
  }
}

}  // namespace wafer::plugins
