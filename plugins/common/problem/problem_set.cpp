#include "problem_set.hpp"

#include <unistd.h>

#include <fmt/format.h>

#include "process.hpp"

namespace wafer::problem {
namespace {

namespace fs = std::filesystem;

constexpr double kCloneSeconds = 900;

/// A folder that is removed with whatever it holds.
struct Scratch {
  explicit Scratch(fs::path where) : path(std::move(where)) { fs::create_directories(path); }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  fs::path path;
};

}  // namespace

ProblemSet::ProblemSet(const Context& context, std::string name, std::string subfolder)
    : context_(context),
      name_(std::move(name)),
      subfolder_(std::move(subfolder)),
      home_(context.folder("data") / "problems" / name_) {}

bool ProblemSet::is_downloaded() const { return fs::is_directory(home_ / subfolder_); }

fs::path ProblemSet::root(const std::string& from) const {
  if (from.empty()) {
    if (is_downloaded()) return home_ / subfolder_;
    throw input_error(fmt::format("the {} problems are not on this machine", name_),
                      fmt::format("'wafer evaluate {} download' gets them, and --from DIR names a checkout.", name_));
  }
  if (!fs::is_directory(from)) throw input_error(fmt::format("{} is not a folder (--from)", from));
  const fs::path checkout = fs::canonical(from);
  return fs::is_directory(checkout / subfolder_) ? checkout / subfolder_ : checkout;
}

Result ProblemSet::download(const Json& arguments, const std::function<std::size_t(const fs::path&)>& count) const {
  const std::string from = text(arguments, "from");
  const std::string source = from.empty() ? as_text(context_.setting(name_ + ".url")) : from;
  const bool fetches = flag(arguments, "force") || !is_downloaded();
  if (fetches) {
    const Scratch scratch(home_.parent_path() / fmt::format(".{}-{}", name_, ::getpid()));
    const fs::path fresh = scratch.path / "new";
    if (from.empty()) {
      clone(fresh);
    } else if (count(root(from)) > 0) {
      fs::create_directories(fresh);
      fs::copy(root(from), fresh / subfolder_, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    }
    if (!fs::is_directory(fresh / subfolder_) || count(fresh / subfolder_) == 0) {
      throw input_error(fmt::format("{} holds no {} problems", source, name_));
    }
    if (fs::exists(home_)) fs::rename(home_, scratch.path / "old");
    fs::rename(fresh, home_);
  }

  const std::size_t problems = count(root(""));
  Result result{.data = {{"folder", root("").string()}, {"problems", problems}, {"downloaded", fetches}}};
  result.report
      .paragraph(fetches ? fmt::format("Got {} problems from {}, under their authors' licence.", problems, source)
                         : fmt::format("{} problems are here already. --force gets them again.", problems))
      .fields(
          {{"Folder", result.data["folder"]}, {"Next", Json(fmt::format("wafer evaluate {} list-problems", name_))}});
  return result;
}

void ProblemSet::clone(const fs::path& into) const {
  const std::string url = as_text(context_.setting(name_ + ".url"));
  const std::string otherwise = "Or get the repository in another way, and name it with --from DIR.";
  if (process::find_on_path("git").empty())
    throw environment_error("downloading needs git", "Install it. " + otherwise);
  context_.progress("downloading " + url);
  const process::Captured git = process::capture({.argv = {"git", "clone", "--quiet", "--depth=1", "--", url, into},
                                                  .env = {{"GIT_TERMINAL_PROMPT", "0"}},
                                                  .timeout_seconds = kCloneSeconds},
                                                 [&] { return context_.cancelled(); });
  if (git.outcome.status == 0) return;
  const std::string cause = git.outcome.timed_out ? "it took too long" : git.errors.substr(0, git.errors.find('\n'));
  throw environment_error(fmt::format("cannot download {}: {}", url, cause),
                          fmt::format("The setting {}.url names a mirror. {}", name_, otherwise));
}

}  // namespace wafer::problem
