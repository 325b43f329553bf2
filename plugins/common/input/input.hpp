#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

namespace wafer::input {

/// A stage of reading. It fills as much of `buffer` as it can, and gives 0 only at the end.
class Layer {
 public:
  virtual ~Layer() = default;
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
};

/// The content of a file, from start to end. Whether it is gzip, zstd or UTF-16 is told from its first bytes, and
/// undone. Damage in a compressed file ends the content early, so what lies before it can still be used.
class Input {
 public:
  explicit Input(const std::filesystem::path& path);
  Input(const Input&) = delete;

  /// Gives less than `size` only at the end.
  std::size_t read(char* buffer, std::size_t size);
  /// Appends up to `size` bytes, and returns whether there were any.
  bool append_to(std::string& text, std::size_t size = 1 << 18);

  /// Whether the content is the file's own bytes.
  bool is_plain() const { return is_plain_; }
  /// The share of the file that has been read, from 0 to 1.
  double progress() const { return size_ > 0 ? static_cast<double>(consumed_) / static_cast<double>(size_) : 1; }
  /// A sentence on why the content ended early, or nothing.
  std::string damage() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<Layer> top_;
  bool is_plain_ = true;
  std::uint64_t size_ = 0;
  std::uint64_t consumed_ = 0;
  std::uint64_t produced_ = 0;
  std::string damage_;
};

}  // namespace wafer::input
