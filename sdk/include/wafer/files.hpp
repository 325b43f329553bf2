#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <wafer/error.hpp>

namespace wafer {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// The bytes of a file. Refuses one longer than `limit_mib` MiB.
inline std::string read_file(const std::filesystem::path& path, std::size_t limit_mib = 16) {
  const auto failure = [&] { return input_error("cannot read " + path.string() + ": " + std::strerror(errno)); };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw failure();
  std::string content;
  char buffer[1 << 14];
  while (const ssize_t count = ::read(file.get(), buffer, sizeof buffer)) {
    if (count < 0) throw failure();
    content.append(buffer, static_cast<std::size_t>(count));
    if (content.size() > limit_mib << 20) {
      throw input_error(path.string() + " is larger than the limit of " + std::to_string(limit_mib) + " MiB");
    }
  }
  return content;
}

/// Writes all of `data`, or returns false and leaves the cause in errno.
inline bool write_all(int fd, std::string_view data) {
  while (!data.empty()) {
    const ssize_t count = ::write(fd, data.data(), data.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) data.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

/// A file that takes the place of `path` in one step, at finish(). Until then, and after a failure, the old one stands.
/// Its folder is made if need be. A symbolic link stays a link, and an existing file keeps its permissions.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code ignored;  // open() reports whatever goes wrong with the folder
    std::filesystem::create_directories(path_.parent_path(), ignored);
    real_ = std::filesystem::is_symlink(path_, ignored) ? std::filesystem::weakly_canonical(path_) : path_;
    struct stat old = {};
    const bool exists = ::stat(real_.c_str(), &old) == 0;
    // For root, the rename would put a file in the place of /dev/null.
    if (exists && !S_ISREG(old.st_mode)) {
      throw usage_error("cannot write " + path_.string() + ": it is not an ordinary file");
    }

    const std::filesystem::path folder = real_.has_parent_path() ? real_.parent_path() : ".";
    draft_ = folder / ("." + real_.filename().string() + "." + std::to_string(::gettid()));
    const mode_t mode = exists ? old.st_mode & 0777 : 0666;
    // A file with no name leaves nothing behind if this process is killed. NFS, for one, has no such files.
    file_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    is_named_ = !file_;
    if (is_named_) file_ = Descriptor(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
    if (!file_) fail();
    if (exists) ::fchmod(file_.get(), mode);  // gives back what the umask took, where the file system has modes
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() {
    if (is_named_) ::unlink(draft_.c_str());
  }

  void write(std::string_view bytes) const {
    if (!write_all(file_.get(), bytes)) fail();
  }

  void finish() {
    if (::fsync(file_.get()) != 0) fail();
    if (!is_named_) name_draft();
    if (::rename(draft_.c_str(), real_.c_str()) != 0) fail();
    is_named_ = false;
  }

 private:
  // A link cannot replace a file, and so a rename must follow.
  void name_draft() {
    const std::string unnamed = "/proc/self/fd/" + std::to_string(file_.get());
    ::unlink(draft_.c_str());
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    is_named_ = true;
  }

  [[noreturn]] void fail() const {
    const std::string cause = std::strerror(errno);
    throw environment_error("cannot write " + path_.string() + ": " + cause);
  }

  std::filesystem::path path_, real_, draft_;
  Descriptor file_;
  bool is_named_ = false;
};

/// Replaces a file in one step, as a Replacement does.
inline void write_file(const std::filesystem::path& path, std::string_view content) {
  Replacement file(path);
  file.write(content);
  file.finish();
}

}  // namespace wafer
