#include "chore.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace wafer {

std::string run_chore(const Target& target, const shell::Script& script, const std::string& purpose,
                      const Streams& streams, Object job) {
  constexpr std::size_t kMaxErrorBytes = 4000;
  job["light"] = true;
  job["argv"] = boost::json::value_from(script.argv());

  std::string errors;
  const auto sort = [&](std::string_view stream, std::string_view data) {
    if (stream == "stderr") errors.append(data).erase(0, errors.size() - std::min(errors.size(), kMaxErrorBytes));
    if (stream == "stdout" && streams.on_output) streams.on_output(stream, data);
  };
  const Json outcome = target.run(job, {sort, streams.input});
  errors.erase(errors.find_last_not_of('\n') + 1);
  if (flag(outcome, "timed_out")) errors = fmt::format("It took more than {} s.", plain(job["timeout"]));
  if (member(outcome, "status") == 0 && !flag(outcome, "timed_out")) return errors;
  throw environment_error(fmt::format("cannot {} on '{}'", purpose, target.name()), errors);
}

}  // namespace wafer
