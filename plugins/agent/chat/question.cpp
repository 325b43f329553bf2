#include "question.hpp"

#include <ranges>

#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "forms.hpp"
#include "model.hpp"
#include "wording.hpp"

namespace wafer::agent {
namespace {

constexpr std::int64_t kUsualTurns = 10;

// A template's calls come back through the host, on this thread.
thread_local Agent* running = nullptr;

class Running {
 public:
  explicit Running(Agent& agent) : before_(std::exchange(running, &agent)) {}
  Running(const Running&) = delete;
  ~Running() { running = before_; }

 private:
  Agent* before_;
};

Result run_plugin(const Context& context, const Json& options, Agent& agent, const Template& chosen,
                  std::string question, bool follows) {
  // One that was stopped starts again on the last question.
  for (const Json& message : agent.session().messages | std::views::reverse) {
    if (!follows || !question.empty()) break;
    question = text(message, "asked");
  }
  const Running guard(agent);
  const Object request{{"prompt", question},
                       {"args", agent.session().args},
                       {"model", agent.backend() ? Json(agent.backend()->name()) : Json()},
                       {"follows", follows},
                       {"apply", flag(options, "apply")},
                       {"yes", flag(options, "yes")},
                       {"spend", flag(options, "spend")}};
  const Json answer = forms::call(context, {chosen.plugin, model::kTemplateInterface, "run"}, request,
                                  {.on_output = context.relay().on_output});
  Result result{.data = entries(answer, "data"), .failed = flag(answer, "failed")};
  if (const auto status = integer(answer, "exit_status")) result.exit_status = static_cast<int>(*status);
  result.report.append(items(answer, "report"));
  agent.note_answer(text(context.host("render", {{"report", items(answer, "report")}, {"format", "text"}}), "text"));
  return result;
}

Result run_prompt(const Context& context, const Json& options, Agent& agent, const Json& facts, std::string question,
                  bool follows) {
  const Object& args = agent.session().args;
  std::string system = fill_in(text(facts, "system"), args, question);
  if (system.empty()) system = read_file(context.folder("plugin") / "assistant.md");
  if (const std::string form = text(facts, "prompt"); !form.empty() && !follows) {
    question = fill_in(form, args, question) + (places_prompt(form) || question.empty() ? "" : "\n\n" + question);
  }
  if (!text(options, "target").empty())
    system += fmt::format("\nRun kernels on the target {}.", text(options, "target"));
  const Json tools = facts.is_null() ? Json(Array(1, "all")) : member(facts, "tools");
  const Json answer = agent.ask(Object{{"system", system}, {"prompt", question}, {"tools", tools}, {"stream", true}});

  Result result{.data = {{"answer", member(answer, "text")}}, .failed = agent.stop() != "end"};
  result.report.append(Array(1, model::answer_block(text(answer, "text"), true)));
  return result;
}

std::string why_stopped(const Agent& agent, const Json& options) {
  const std::string& stop = agent.stop();
  if (stop == "max_turns") return fmt::format("it has used all of --max-turns {}", agent.usage().turns);
  if (stop == "max_tokens")
    return fmt::format("too little is left of --max-tokens {}", plain(member(options, "max-tokens")));
  if (stop == "length") return "the answer reached the limit of agent.answer_tokens, or of the model's context";
  if (stop == "tool_failures")
    return fmt::format("its calls failed in {} turns in a row", plain(member(options, "max-tool-fails")));
  return stop == "refusal" ? "the model declined to answer" : "";
}

void add_record(const Context& context, Agent& agent, Result& result) {
  const Toolbox::Record record = agent.toolbox().take_record();
  result.data.emplace("tool_calls", record.calls);
  result.data.emplace("changed_files", Array(record.changed.begin(), record.changed.end()));
  if (record.changed.empty()) return;
  const std::filesystem::path originals = agent.session().originals(context);
  result.report.fields({{"Changed", Json(fmt::format("{}", fmt::join(record.changed, ", ")))},
                        {"Originals", exists(originals) ? Json(originals.string()) : Json()}});
  if (record.is_unjudged) {
    context.warn(
        "nothing was evaluated after the last change, so no claim that it is right or faster has been measured");
  }
}

void add_usage(const Context& context, const Json& options, const Agent& agent, Result& result) {
  const Agent::Usage& usage = agent.usage();
  const Session& session = agent.session();
  result.data["session"] = session.id;
  result.data["turns"] = usage.turns;
  result.data["usage"] = Object{{"input_tokens", usage.input_tokens},
                                {"cached_tokens", usage.cached_tokens},
                                {"output_tokens", usage.output_tokens},
                                {"estimated", usage.is_estimate}};
  if (flag(options, "simple")) return;
  context.tell(fmt::format("[{}, {}, {}{} tokens in ({} cached) and {} out, session {}]", session.model,
                           counted(static_cast<double>(usage.turns), "turn"), usage.is_estimate ? "about " : "",
                           usage.input_tokens, usage.cached_tokens, usage.output_tokens, session.id));
}

}  // namespace

Result answer_question(const Context& context, const Json& options, Agent& agent, const std::optional<Template>& chosen,
                       const std::string& question) {
  const Json facts = chosen ? chosen->facts : Json();
  const bool is_plugins = chosen && !chosen->plugin.empty();
  const bool follows = !std::exchange(agent.session().is_new_task, false) && !agent.session().messages.empty();
  const bool runs_plugin = is_plugins && (!follows || flag(facts, "conversational"));
  if (!agent.backend() && !(runs_plugin && flag(facts, "works_without_model"))) throw no_model();
  agent.begin(question, integer(options, "max-turns").value_or(integer(facts, "max_turns").value_or(kUsualTurns)));

  Result result = runs_plugin ? run_plugin(context, options, agent, *chosen, question, follows)
                              : run_prompt(context, options, agent, is_plugins ? Json() : facts, question, follows);
  result.data.emplace("template", chosen ? Json(chosen->name()) : Json());
  result.data.emplace("model", agent.backend() ? Json(agent.backend()->name()) : Json());
  if (!agent.backend()) return result;

  result.data.emplace("stop", text_or_null(agent.stop()));
  if (const std::string why = why_stopped(agent, options); result.failed && !why.empty()) {
    result.report.headline(Tone::warning, "STOPPED",
                           fmt::format("{}. To go on: wafer agent --resume {}", why, agent.session().id));
  }
  add_record(context, agent, result);
  add_usage(context, options, agent, result);
  return result;
}

Agent& running_agent() {
  if (!running) throw usage_error("wafer.agent/1 answers only a template that 'wafer agent' is running");
  return *running;
}

}  // namespace wafer::agent
