// The container of a report, as NVIDIA's Customization Guide documents it: blocks of sources and results.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>

#include <wafer/context.hpp>
#include <wafer/files.hpp>

#include "cubin.hpp"

namespace wafer::ncu {

inline constexpr std::string_view kMagic{"NVR\0", 4};

/// Reads only the blocks' headers at first, and a launch or a cubin when it is asked for.
class ReportFile {
 public:
  ReportFile(const Context& context, const std::string& path);

  const std::string& path() const { return path_; }
  /// That of Nsight Compute, or nothing.
  const std::string& version() const { return version_; }
  std::vector<std::string>& warnings() { return warnings_; }

  std::size_t launch_count() const { return launches_.size(); }
  std::string read_launch(std::size_t index) const { return read(launches_[index]); }

  /// Every distinct name of a metric has one number, although the file may give it several ids.
  const std::deque<std::string>& names() const { return names_; }
  std::optional<std::size_t> number_of_id(std::uint64_t id) const;
  std::optional<std::size_t> number_of(std::string_view name) const;

  /// The code that a launch refers to, if it was stored and is sound. It lasts until the next call.
  const cuda::Cubin* cubin(std::uint64_t reference) const;
  /// The files of source that were stored with it, by path.
  std::map<std::string, std::string> source_files(std::uint64_t reference) const;

 private:
  struct Extent {
    std::uint64_t offset, size;
  };

  void open(const Context& context);
  std::string read(Extent extent) const;
  /// The message at `position`, which moves past it. There is none if it would pass `end`.
  std::optional<Extent> next(std::uint64_t& position, std::uint64_t end) const;
  /// Returns whether the block was whole.
  bool read_block(std::uint64_t& position);
  void read_session(std::string_view session);

  std::string path_, version_;
  Descriptor file_;
  std::uint64_t size_ = 0, other_results_ = 0;
  std::vector<std::string> warnings_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::size_t> numbers_;
  std::vector<std::size_t> numbers_of_ids_;
  std::vector<Extent> launches_;
  std::multimap<std::uint64_t, Extent> sources_;
  mutable std::optional<std::uint64_t> cubin_reference_;
  mutable std::unique_ptr<cuda::Cubin> cubin_;
};

}  // namespace wafer::ncu
