#include "pack.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

#include <fmt/format.h>

namespace wafer::transfer {
namespace {

constexpr std::size_t kPieceBytes = 128 << 10;

// Closing would first fill an unfinished file with zeros, however long it is.
int abandon(archive* tar) {
  archive_write_fail(tar);
  return archive_write_free(tar);
}

}  // namespace

Packer::Packer(std::vector<std::pair<std::string, Local>> entries, std::string commit)
    : entries_(std::move(entries)), commit_(std::move(commit)), tar_(archive_write_new(), abandon) {
  const auto append = [](archive*, void* output, const void* data, std::size_t size) {
    static_cast<std::string*>(output)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  // Only pax has room for nanoseconds.
  check(archive_write_set_format_pax(tar_.get()));
  check(archive_write_set_bytes_per_block(tar_.get(), 0));
  check(archive_write_open(tar_.get(), &output_, nullptr, append, nullptr));
}

std::optional<std::string> Packer::next() {
  if (closed_) return std::nullopt;
  while (!closed_ && output_.size() < kPieceBytes) step();
  return std::exchange(output_, {});
}

void Packer::step() {
  if (unread_ > 0) {
    char buffer[kPieceBytes];
    const ssize_t count = ::read(file_.get(), buffer, std::min(sizeof buffer, static_cast<std::size_t>(unread_)));
    if (count <= 0)
      throw input_error(entries_[begun_ - 1].second.path + " changed while it was being sent", "Try again.");
    check(archive_write_data(tar_.get(), buffer, static_cast<std::size_t>(count)));
    unread_ -= count;
  } else if (begun_ < entries_.size()) {
    const auto& [name, entry] = entries_[begun_++];
    if (S_ISREG(entry.facts.mode)) {
      file_ = Descriptor(::open(entry.path.c_str(), O_RDONLY | O_CLOEXEC));
      if (!file_) throw input_error(fmt::format("cannot read {}: {}", entry.path, std::strerror(errno)));
      unread_ = entry.facts.size;
    }
    begin_entry("files/" + name, entry.facts,
                S_ISLNK(entry.facts.mode) ? std::filesystem::read_symlink(entry.path) : "");
  } else {
    begin_entry("commit", {S_IFREG | 0600, std::ssize(commit_), 1'000'000'000 * kNsPerSecond}, "");
    check(archive_write_data(tar_.get(), commit_.data(), commit_.size()));
    check(archive_write_close(tar_.get()));
    closed_ = true;
  }
}

void Packer::begin_entry(const std::string& name, const Facts& facts, const std::string& link) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  // A folder that its owner cannot write could be neither filled nor moved.
  archive_entry_set_mode(entry.get(), S_ISDIR(facts.mode) ? facts.mode | S_IRWXU : facts.mode);
  archive_entry_set_size(entry.get(), S_ISREG(facts.mode) ? facts.size : 0);
  archive_entry_set_mtime(entry.get(), facts.mtime_ns / kNsPerSecond, facts.mtime_ns % kNsPerSecond);
  if (!link.empty()) archive_entry_set_symlink(entry.get(), link.c_str());
  check(archive_write_header(tar_.get(), entry.get()));
}

// It warns of a name that is not ASCII, and then stores its bytes, as is wanted.
void Packer::check(long status) const {
  if (status < ARCHIVE_WARN)
    throw environment_error(fmt::format("cannot pack files: {}", archive_error_string(tar_.get())));
}

}  // namespace wafer::transfer
