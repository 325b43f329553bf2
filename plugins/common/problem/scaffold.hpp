#pragma once

#include <filesystem>
#include <string>

#include <wafer/report.hpp>

namespace wafer::problem {

/// Throws what write_files() would for these files, and writes nothing.
void check_room(const std::filesystem::path& folder, const Object& files, bool force);

/// Writes texts by file name into a folder. Unless `force`, it writes none if one of them exists.
/// `next` is the command to suggest, in which "{}" stands for the folder.
Result write_files(const std::filesystem::path& folder, const Object& files, bool force,
                   const std::string& next = "wafer evaluate {} --benchmark");

/// The cases and time limits of a task as the text of a test_cases.json, with one case on each line.
std::string format_cases(const Json& task);

/// `content` with each occurrence of `from` replaced.
std::string replaced(std::string content, const std::string& from, const std::string& to);

}  // namespace wafer::problem
