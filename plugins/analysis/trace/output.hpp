#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <wafer/files.hpp>

struct isal_zstream;

namespace wafer::trace {

/// A large file, gzipped if its name ends in .gz. It takes the place of an older one only when it is whole.
class Output {
 public:
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  ~Output();

  void write(std::string_view text);
  /// Returns the size of the file.
  std::uint64_t finish();

 private:
  void flush(bool is_last);
  void put(std::string_view bytes);

  Replacement file_;
  std::string pending_;
  std::uint64_t size_ = 0;
  std::unique_ptr<isal_zstream> gzip_;
  std::vector<std::uint8_t> tables_;
};

}  // namespace wafer::trace
