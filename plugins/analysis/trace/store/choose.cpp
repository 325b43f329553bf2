#include "choose.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include <fmt/ranges.h>

#include "input.hpp"

namespace wafer::trace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kHeadBytes = 16 << 10;
// rocprofv3 writes into DIR/pass/HOST/.
constexpr int kMaxFolderDepth = 3;
constexpr std::size_t kMaxFiles = 4096;
// A lower score is only a guess, which is good enough for a file that was named alone.
constexpr std::int64_t kSure = 10;

std::string list_formats(const Context& context, const std::vector<std::string>& readers) {
  std::string formats =
      "Wafer reads Chrome JSON, Perfetto protobuf, Nsight Systems' .sqlite and .nsys-rep, and the output of rocprofv3 "
      "and rocprof-systems. Each may be gzip or zstd. Unpack any other archive first.";
  const Json known = context.host("plugins");
  for (const Json& plugin : items(known, "plugins")) {
    if (text(plugin, "origin") != "built-in" && std::ranges::count(readers, text(plugin, "name")) > 0)
      formats += fmt::format(" The plugin '{}' did not recognise it either.", text(plugin, "name"));
  }
  return formats;
}

struct Claim {
  std::string file, reader;
  std::int64_t score = 0;
  /// Files with the same name here are read together.
  std::string group;
  bool supplements = false;
};

void list_files(const fs::path& folder, std::vector<std::string>& files) {
  std::error_code failed;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failed);
  for (; !failed && entry != fs::end(entry); entry.increment(failed)) {
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    if (is_hidden || entry.depth() >= kMaxFolderDepth) entry.disable_recursion_pending();
    if (std::error_code ignored; !is_hidden && entry->is_regular_file(ignored)) files.push_back(entry->path());
    if (files.size() > kMaxFiles) {
      throw input_error(fmt::format("{} holds more than the limit of {} files", folder.string(), kMaxFiles),
                        "Name the trace itself.");
    }
  }
  if (failed) throw input_error(fmt::format("cannot read {}: {}", folder.string(), failed.message()));
}

Claim best_claim(const Context& context, const std::vector<std::string>& readers, const std::string& file,
                 bool is_alone) {
  input::Input content(file);
  std::string head;
  if (!content.append_to(head, kHeadBytes) && is_alone) {
    throw input_error(content.damage().empty() ? file + " is empty" : content.damage());
  }
  Claim best{.file = file};
  for (const std::string& reader : readers) {
    try {
      const Json answer =
          context.call({reader, kTraceReaderInterface, "recognise"}, Object{{"path", file}, {"head", head}});
      const std::int64_t score = integer(answer, "score").value_or(0);
      if (score > best.score) best = {file, reader, score, text(answer, "group"), flag(answer, "supplements")};
    } catch (const Error& error) {
      if (error.status() == WAFER_INTERRUPTED || (error.status() == WAFER_BAD_INPUT && is_alone)) throw;
      context.warn(error.what());
    }
  }
  return best;
}

struct Claims {
  std::vector<Claim> mains, supplements;
};

Claims claim_files(const Context& context, const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code ignored;  // opening it tells what is wrong
    fs::is_directory(path, ignored) ? list_files(path, files) : files.push_back(path);
  }
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  const bool is_alone = files.size() == 1 && files == paths;

  const std::vector<std::string> readers = context.providers(kTraceReaderInterface);
  std::vector<Claim> mains, supplements;
  for (const std::string& file : files) {
    Claim claim = best_claim(context, readers, file, is_alone);
    if (claim.score >= (is_alone ? 1 : kSure)) (claim.supplements ? supplements : mains).push_back(std::move(claim));
  }

  if (!mains.empty() || !supplements.empty()) return {std::move(mains), std::move(supplements)};
  throw input_error(is_alone ? paths.front() + " is not a trace of a known format"
                             : fmt::format("there is no trace in {}", fmt::join(paths, ", ")),
                    list_formats(context, readers));
}

const Claim& best_of(const std::vector<Claim>& claims) { return *std::ranges::max_element(claims, {}, &Claim::score); }

// The files that are of the best one's kind.
Choice gather(const std::vector<Claim>& claims) {
  const Claim& like = best_of(claims);
  Choice choice{.reader = like.reader};
  for (const Claim& claim : claims) {
    const bool is_alike = claim.group == like.group && (!like.group.empty() || claim.score == like.score);
    if (claim.reader == like.reader && is_alike) choice.files.push_back(claim.file);
  }
  return choice;
}

Error several_traces(std::vector<std::string> files) {
  const std::size_t count = files.size();
  files.resize(std::min<std::size_t>(count, 8));
  return input_error(fmt::format("there are {} separate traces", count),
                     fmt::format("Name one of them: {}{}", fmt::join(files, ", "), count > 8 ? ", ..." : ""));
}

}  // namespace

Choices choose_readers(const Context& context, const std::vector<std::string>& paths) {
  const Claims all = claim_files(context, paths);
  Choices choices;
  for (const std::vector<Claim>* claims : {&all.mains, &all.supplements}) {
    if (claims->empty()) continue;
    const Choice& choice = choices.chosen.emplace_back(gather(*claims));
    if (choice.files.size() > 1 && best_of(*claims).group.empty()) throw several_traces(choice.files);
    for (const Claim& claim : *claims) {
      if (!std::ranges::binary_search(choice.files, claim.file)) choices.others.push_back(claim.file);
    }
  }
  return choices;
}

std::vector<std::vector<std::string>> separate_traces(const Context& context, const std::vector<std::string>& paths) {
  const std::vector<Claim> mains = claim_files(context, paths).mains;
  if (mains.empty() || !best_of(mains).group.empty() || gather(mains).files.size() == 1) return {paths};
  std::vector<std::string> files = gather(mains).files;
  // rank-2 comes before rank-10.
  std::ranges::sort(files,
                    [](const std::string& a, const std::string& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  std::vector<std::vector<std::string>> traces;
  traces.reserve(files.size());
  for (const std::string& file : files) traces.push_back({file});
  return traces;
}

}  // namespace wafer::trace
