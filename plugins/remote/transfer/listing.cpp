#include "listing.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include <fmt/format.h>
#include <wafer/error.hpp>

namespace wafer::transfer {
namespace {

constexpr std::string_view kEndOfRecord = "//\n";
constexpr std::size_t kMaxRecordBytes = 1 << 16;

bool stays_inside(const std::string& name) {
  const std::string framed = "/" + name + "/";
  return framed.find("//") == std::string::npos && framed.find("/./") == std::string::npos &&
         framed.find("/../") == std::string::npos && name.find('\0') == std::string::npos;
}

}  // namespace

Facts Facts::of(const struct stat& found) {
  return {found.st_mode & (S_IFMT | 0777), found.st_size, found.st_mtim.tv_sec * kNsPerSecond + found.st_mtim.tv_nsec};
}

bool Facts::matches(const Facts& copy) const {
  return mode == copy.mode && size == copy.size &&
         (mtime_ns == copy.mtime_ns || mtime_ns - mtime_ns % kNsPerSecond == copy.mtime_ns);
}

void Listing::feed(std::string_view& data) {
  while (!end_ && !data.empty()) {
    const std::size_t taken = std::min(data.find('\n'), data.size() - 1) + 1;
    record_ += data.substr(0, taken);
    data.remove_prefix(taken);
    if (record_.ends_with(kEndOfRecord)) {
      parse(record_.substr(0, record_.size() - kEndOfRecord.size()));
      record_.clear();
    }
    if (record_.size() > kMaxRecordBytes) parse("");
  }
}

void Listing::parse(const std::string& record) {
  if (record.starts_with("end ")) {
    end_ = record.substr(4);
    return;
  }
  unsigned mode = 0;
  std::int64_t size = 0;
  std::int64_t seconds = 0;
  int read = 0;
  const std::size_t name = record.find(" ./");
  if (std::sscanf(record.c_str(), "%8x %18" SCNd64 " %11" SCNd64 "%n", &mode, &size, &seconds, &read) != 3 ||
      name == std::string::npos || !stays_inside(record.substr(name + 3))) {
    throw environment_error(
        fmt::format("the target listed a file in a way that cannot be trusted: {}", record.substr(0, 200)));
  }
  std::int64_t fraction = 0;  // BusyBox gives none
  if (record[static_cast<std::size_t>(read)] == '.') std::sscanf(record.c_str() + read, ".%9" SCNd64, &fraction);
  seconds = std::clamp<std::int64_t>(seconds, 0, INT64_MAX / kNsPerSecond - 1);
  files_[record.substr(name + 3)] = {mode & (S_IFMT | 0777), size, seconds * kNsPerSecond + fraction};
  if (files_.size() > kMaxEntries) throw input_error(fmt::format("a transfer takes at most {} files", kMaxEntries));
}

std::string parent_of(const std::string& name) {
  const std::size_t slash = name.rfind('/');
  return slash == std::string::npos ? "" : name.substr(0, slash);
}

}  // namespace wafer::transfer
