#include "agent.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "forms.hpp"
#include "history.hpp"
#include "model.hpp"
#include "trim.hpp"

namespace wafer::agent {
namespace {

// The shares of the context that an answer, the tools' declarations and one tool's output may take: one part in...
constexpr std::int64_t kAnswerShare = 4;
constexpr std::int64_t kToolsShare = 3;
constexpr std::int64_t kOutputShare = 5;
// No tokeniser is outside these on real text. A server that counts far fewer has dropped a part of the prompt.
constexpr double kDensest = 1;
constexpr double kSparsest = 4;
constexpr double kImplausible = 12;
constexpr std::int64_t kShortestAnswer = 16;
constexpr std::int64_t kSmallestContext = 256;
// A guess may be this much too low.
constexpr double kMargin = 1.1;
constexpr const char* kLastTurn = "\nThis is your last turn. Answer now with what you have, and call no tool.";

// A model's text must not steer the terminal.
std::string without_controls(std::string_view piece) {
  std::string safe;
  for (const char c : tools::valid_utf8(piece)) {
    const auto byte = static_cast<unsigned char>(c);
    if (safe.ends_with('\xC2') && byte < 0xA0) {
      safe.pop_back();
    } else if ((byte >= ' ' && byte != 0x7F) || c == '\n' || c == '\t') {
      safe += c;
    }
  }
  return safe;
}

}  // namespace

Agent::Agent(const Context& context, const Json& options, std::optional<Backend> backend, Session session)
    : context_(context),
      options_(options),
      backend_(std::move(backend)),
      session_(std::move(session)),
      toolbox_(context, options, session_.originals(context)) {
  if (backend_) session_.model = backend_->name();
}

void Agent::begin(const std::string& question, std::int64_t max_turns) {
  constexpr std::size_t kTitleBytes = 70;
  unrecorded_question_ = question;
  max_turns_ = max_turns;
  usage_ = {};
  stop_.clear();
  if (!session_.messages.empty()) return;
  const std::string title = question.substr(0, std::min(question.find('\n'), kTitleBytes));
  session_.title = title.empty() ? session_.template_name : tools::valid_utf8(title);
}

Object Agent::budget() const { return {{"turns", max_turns_ - usage_.turns}, {"tokens", tokens_left()}}; }

void Agent::note_answer(const std::string& answer) {
  if (!backend_ || !unrecorded_question_) return;
  const std::string question = *std::exchange(unrecorded_question_, std::nullopt);
  const std::string task = fmt::format("Run {} with {}. {}", session_.template_name, plain(session_.args), question);
  session_.messages.push_back(Object{{"role", "user"}, {"text", task}, {"asked", question}});
  session_.messages.push_back(Object{{"role", "assistant"}, {"text", model::as_data("report", answer)}});
  save(session_.messages);
}

Object Agent::ask(const Json& request) {
  if (const auto fault = forms::fault_in_request({"agent", model::kAgentInterface, "ask"}, request); !fault.empty())
    throw environment_error(fmt::format("the template {} called 'ask' wrongly: {}", session_.template_name, fault));
  toolbox_.check_words(texts(request, "tools"));
  if (!backend_) throw no_model();
  const bool is_session = member(request, "messages").is_null();
  Array own = items(request, "messages");
  Array& messages = is_session ? session_.messages : own;
  for (const Json& call : open_calls(messages)) {
    for (const Json& result : items(request, "results")) {
      if (member(result, "id") != member(call, "id")) continue;
      messages.push_back(
          result_of(call, tools::trim_text(text(result, "text"), output_limit()), flag(result, "error")));
      break;
    }
  }
  close_calls(messages, "This call was not answered.");
  if (!text(request, "prompt").empty()) {
    Object message{{"role", "user"}, {"text", tools::valid_utf8(text(request, "prompt"))}};
    if (is_session && unrecorded_question_) message["asked"] = *unrecorded_question_;
    messages.push_back(std::move(message));
  }
  if (messages.empty() || is_from(messages.back(), "assistant")) throw usage_error("there is no question to ask");
  if (is_session) unrecorded_question_.reset();
  save(messages);

  Object answer = converse(request, messages);
  stop_ = text(answer, "stop");
  if (!is_session) answer["messages"] = std::move(own);
  return answer;
}

Object Agent::converse(const Json& request, Array& messages) {
  Toolbox::Choice choice = toolbox_.choose(texts(request, "tools"));
  choice.paths = texts(request, "paths");
  const bool has_tools = !choice.files.empty() || !choice.commands.empty() || !items(request, "functions").empty();
  if (has_tools && !backend_->takes_tools && !std::exchange(has_warned_of_tools_, true)) {
    context_.warn(fmt::format("{} takes no tools, so it answers without them", backend_->model));
  }

  for (std::int64_t failures = 0;;) {
    if (usage_.turns >= max_turns_) return {{"text", ""}, {"stop", "max_turns"}};
    if (failures >= integer(options_, "max-tool-fails")) return {{"text", ""}, {"stop", "tool_failures"}};
    const Json reply = take_turn(request, choice, messages);
    if (reply.is_null()) return {{"text", ""}, {"stop", "max_tokens"}};
    const Json& message = member(reply, "message");
    messages.push_back(message);
    save(messages);
    if (items(message, "calls").empty()) return {{"text", text(message, "text")}, {"stop", member(reply, "stop")}};

    Array for_template;
    bool has_succeeded = false;
    for (const Json& call : items(message, "calls")) {
      const auto is_called = [&](const Json& function) { return member(function, "name") == member(call, "name"); };
      if (member(call, "malformed").is_null() && std::ranges::any_of(items(request, "functions"), is_called)) {
        for_template.push_back(call);
        continue;
      }
      const Toolbox::Outcome outcome = toolbox_.run(choice, call, output_limit());
      has_succeeded |= !outcome.is_error;
      messages.push_back(result_of(call, outcome.text, outcome.is_error));
      save(messages);
    }
    if (!for_template.empty()) return {{"calls", std::move(for_template)}};
    failures = has_succeeded ? 0 : failures + 1;
  }
}

Json Agent::take_turn(const Json& request, const Toolbox::Choice& choice, const Array& messages) {
  for (Object chat = compose(request, choice, messages);;) {
    const std::size_t size = bytes_of(chat);
    const std::int64_t affordable = tokens_left() - tokens_for(size);
    if (affordable < kShortestAnswer) return nullptr;
    const std::int64_t longest = std::min(context_.setting("agent.answer_tokens").to_number<std::int64_t>(),
                                          backend_->context_tokens / kAnswerShare);
    chat["max_tokens"] = std::min(affordable, longest);
    try {
      Json reply = send(chat, flag(request, "stream"));
      count(reply, size);
      if (affordable < longest && member(reply, "stop") == "length") reply.at("stop") = "max_tokens";
      return reply;
    } catch (const Error& error) {
      if (error.type() != "context") throw;
      if (backend_->is_context_known && bytes_per_token_ > kDensest) {
        bytes_per_token_ = std::max(bytes_per_token_ * 2 / 3, kDensest);
      } else {
        backend_->context_tokens = std::min(backend_->context_tokens, tokens_for(size) + longest) * 2 / 3;
      }
      if (backend_->context_tokens < kSmallestContext) throw;
      context_.log(fmt::format("{}; trimming the prompt", error.what()));
      chat = compose(request, choice, messages);
    }
  }
}

Object Agent::compose(const Json& request, const Toolbox::Choice& choice, const Array& messages) const {
  const std::int64_t window = backend_->context_tokens;
  Object chat{{"model", backend_->model},
              {"effort", member(options_, "effort")},
              {"system", text(request, "system") + "\n\n" + read_file(context_.folder("plugin") / "rules.md")}};
  if (backend_->takes_tools) {
    const std::int64_t room = std::min(window, integer(options_, "max-tokens").value_or(window)) / kToolsShare;
    Array declared = Toolbox::declare(choice, bytes_for(room));
    declared.insert(declared.end(), items(request, "functions").begin(), items(request, "functions").end());
    chat["tools"] = std::move(declared);
  }
  const std::size_t room = bytes_for(window - window / kAnswerShare);
  Array fitted = fit_history(messages, room - std::min(room, bytes_of(chat)));
  if (usage_.turns + 1 == max_turns_ && is_from(fitted.back(), "tool")) {
    fitted.back().at("text") = text(fitted.back(), "text") + kLastTurn;
  }
  chat["messages"] = std::move(fitted);
  return chat;
}

Json Agent::send(const Object& chat, bool streams) {
  bool is_mid_line = false;
  const auto show = [&](std::string_view name, std::string_view piece) {
    const std::string safe = without_controls(piece);
    if (!streams || name != "text" || safe.empty()) return;
    context_.stream("stdout", safe);
    is_mid_line = !safe.ends_with('\n');
  };
  context_.progress("Asking " + backend_->model);
  try {
    Json reply = context_.call({backend_->provider, model::kModelInterface, "chat"}, chat, {.on_output = show});
    if (is_mid_line) context_.stream("stdout", "\n");
    return reply;
  } catch (const Error&) {
    if (is_mid_line) context_.stream("stdout", "\n");
    throw;
  }
}

void Agent::count(const Json& reply, std::size_t sent_bytes) {
  const Json& usage = member(reply, "usage");
  const std::int64_t input = integer(usage, "input_tokens").value_or(0);
  ++usage_.turns;
  usage_.is_estimate |= input <= 0;
  usage_.input_tokens += input > 0 ? input : tokens_for(sent_bytes);
  usage_.cached_tokens += integer(usage, "cached_tokens").value_or(0);
  usage_.output_tokens +=
      input > 0 ? integer(usage, "output_tokens").value_or(0) : tokens_for(bytes_of(member(reply, "message")));
  if (input <= 0) return;
  const double measured = static_cast<double>(sent_bytes) / static_cast<double>(input);
  if (measured <= kImplausible) {
    bytes_per_token_ = std::clamp(measured / kMargin, kDensest, kSparsest);
  } else if (usage_.turns == 1) {
    context_.warn(
        fmt::format("the server counted only {} tokens in {} bytes, so it may have dropped some of them\n"
                    "Set agent.context_tokens to the size of its context.",
                    input, sent_bytes));
  }
}

Object Agent::result_of(const Json& call, const std::string& content, bool is_error) const {
  return {{"role", "tool"},
          {"id", member(call, "id")},
          {"text", model::as_data(text(call, "name"), content)},
          {"error", is_error}};
}

void Agent::save(const Array& messages) const {
  if (&messages == &session_.messages) session_.save(context_);
}

std::int64_t Agent::tokens_left() const {
  return integer(options_, "max-tokens").value_or(0) - usage_.input_tokens - usage_.output_tokens;
}

std::size_t Agent::bytes_for(std::int64_t tokens) const {
  return static_cast<std::size_t>(static_cast<double>(tokens) * bytes_per_token_);
}

std::int64_t Agent::tokens_for(std::size_t bytes) const {
  return std::llround(std::ceil(static_cast<double>(bytes) / bytes_per_token_));
}

std::size_t Agent::output_limit() const {
  return std::min(context_.setting("agent.tool_output_bytes").to_number<std::size_t>(),
                  bytes_for(backend_->context_tokens / kOutputShare));
}

}  // namespace wafer::agent
