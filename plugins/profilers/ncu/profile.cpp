#include <algorithm>

#include <fmt/ranges.h>

#include "collect.hpp"
#include "commands.hpp"
#include "knowledge.hpp"

namespace wafer::ncu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRemedy =
    "It comes with the CUDA Toolkit, and alone as Nsight Compute. Put its folder on PATH, with the target's 'setup' if "
    "need be.";

/// The user's own flags come last, and a default that they replace is left out.
std::vector<std::string> flags_for(const Json& arguments) {
  const std::vector<std::string> extra = collect::extra_words(arguments);
  std::vector<std::string> flags;
  const auto add = [&](const std::string& name, const std::string& letter, const std::string& value) {
    const auto is_it = [&](const std::string& word) {
      return word == name || word == letter || word.starts_with(name + "=");
    };
    if (!value.empty() && std::ranges::none_of(extra, is_it)) flags.insert(flags.end(), {name, value});
  };
  const auto count = [&](const char* option) {
    return integer(arguments, option) > 0 ? plain(member(arguments, option)) : "";
  };
  add("--set", "--section", text(arguments, "set"));
  add("--import-source", "--import-source", "yes");
  add("--target-processes", "--target-processes", "all");
  add("--kernel-name", "-k", text(arguments, "kernel").empty() ? "" : "regex:" + text(arguments, "kernel"));
  add("--launch-skip", "-s", count("skip"));
  add("--launch-count", "-c", count("count"));
  add("--clock-control", "--clock-control", text(arguments, "clock-control"));
  if (const std::string range = text(arguments, "nvtx"); !range.empty())
    flags.insert(flags.end(), {"--nvtx", "--nvtx-include", range.ends_with('/') ? range : range + "/"});
  flags.insert(flags.end(), extra.begin(), extra.end());
  return flags;
}

}  // namespace

Result profile_command(const Context& context, const Json& arguments) {
  fs::path output = text(arguments, "output");
  if (!output.has_filename() || fs::is_directory(output)) output /= "profile";
  if (output.extension() == ".ncu-rep" || output.extension() == ".ncu-repz") output.replace_extension();
  if (fs::absolute(output).string().find('%') != std::string::npos)
    throw usage_error("the path of --output cannot hold a %, which ncu would expand");

  const Knowledge knowledge(context);
  const std::vector<std::string> flags = flags_for(arguments);
  const auto wrap = [&](const std::string& folder) {
    std::vector<std::string> words{"ncu", "--force-overwrite", "--export", fs::path(folder) / output.filename()};
    words.insert(words.end(), flags.begin(), flags.end());
    return words;
  };
  const auto summarise = [&](const std::vector<std::string>& files) {
    Result result = analyze(context, files.front(), Object{{"top", member(arguments, "top")}});
    result.data["kernel_count"] = result.data["launch_count"];
    if (result.data["launch_count"] == member(arguments, "count"))
      context.warn(fmt::format("it stopped at --count {}. --kernel, --skip and --nvtx choose other launches.",
                               plain(member(arguments, "count"))));
    return result;
  };
  const auto explain = [&](const std::string& said) {
    if (const Json failure = knowledge.explain_failure(said); !failure.is_null())
      throw environment_error(text(failure, "cause"), text(failure, "remedy"));
  };
  return collect::profile(context, arguments,
                          {.tool = {"ncu", kRemedy},
                           .wrap = wrap,
                           .destination = output.has_parent_path() ? output.parent_path() : ".",
                           .owns_destination = false,
                           .causes = {{Tone::warning, "No launch passed the filters.",
                                       fmt::format("ncu was given: {}", fmt::join(flags, " "))},
                                      {Tone::warning, "An NVTX range holds only its own thread's launches.",
                                       "PyTorch's backward pass has another thread; choose its kernels with --kernel."},
                                      {Tone::warning, "The command ran on the CPU, or ended before its first launch.",
                                       "'wafer doctor' shows whether the target has a GPU."}},
                           .summarise = summarise,
                           .explain = explain});
}

Result check_command(const Context& context, const Json& arguments) {
  return collect::check(context, arguments, {{"ncu", kRemedy}});
}

// Clocks stay as they are, as in the timing, which also suits MIG.
Json plan_method(const Context&, const Json&) {
  const Object options{{"set", "full"}, {"count", 10}, {"clock-control", "none"}};
  Array words{"ncu", "--force-overwrite", "--export", "{output}", "--profile-from-start", "off"};
  for (const std::string& word : flags_for(options)) words.emplace_back(word);
  return Object{{"device", "cuda"}, {"words", words}, {"remedy", kRemedy}};
}

Json explain_method(const Context& context, const Json& request) {
  const Json failure = Knowledge(context).explain_failure(text(request, "output"));
  return failure.is_null() ? Object() : failure;
}

}  // namespace wafer::ncu
