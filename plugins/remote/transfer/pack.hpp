#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <wafer/files.hpp>

#include "scan.hpp"

struct archive;

namespace wafer::transfer {

/// Makes a tar archive a piece at a time: the entries below "files/", and then a script named "commit".
class Packer {
 public:
  Packer(std::vector<std::pair<std::string, Local>> entries, std::string commit);
  Packer(const Packer&) = delete;

  /// No value at the end. Throws if a file has shrunk or gone.
  std::optional<std::string> next();

 private:
  void begin_entry(const std::string& name, const Facts& facts, const std::string& link);
  void step();
  void check(long status) const;

  std::vector<std::pair<std::string, Local>> entries_;
  std::string commit_;
  std::size_t begun_ = 0;
  Descriptor file_;
  std::int64_t unread_ = 0;
  bool closed_ = false;
  std::string output_;
  std::unique_ptr<archive, int (*)(archive*)> tar_;
};

}  // namespace wafer::transfer
