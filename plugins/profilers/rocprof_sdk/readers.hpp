// One reader for each of rocprofv3's formats. Each takes the files of one run, which has a set for each process.
#pragma once

#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::rocprof_sdk {

/// How much a file that starts with `head` is worth as one of its CSV files, or 0.
int score_csv(const std::string& head);

Json read_csv(const Context& context, const std::vector<std::string>& paths);
Json read_json(const Context& context, const std::vector<std::string>& paths);
Json read_rocpd(const Context& context, const std::vector<std::string>& paths);

}  // namespace wafer::rocprof_sdk
