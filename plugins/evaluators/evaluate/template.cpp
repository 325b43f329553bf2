#include "commands.hpp"
#include "forms.hpp"
#include "job.hpp"
#include "scaffold.hpp"

namespace wafer::evaluate {

Result make_template(const Context& context, const Json& arguments) {
  const std::string evaluator = text(arguments, "evaluator");
  check_evaluator(context, evaluator);
  const Json made =
      forms::call(context, {evaluator, kEvaluatorInterface, "template"}, Object{{"lang", member(arguments, "lang")}});
  Result result = problem::write_files(text(arguments, "path"), entries(made, "files"), flag(arguments, "force"));
  if (text(arguments, "lang") == "cuda" || text(arguments, "lang") == "hip") {
    result.report.paragraph("Without a GPU here, add --target NAME, or use --compile-only.");
  }
  return result;
}

}  // namespace wafer::evaluate
