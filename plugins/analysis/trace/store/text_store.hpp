#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include <wafer/files.hpp>

#include "input.hpp"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace wafer::trace {

/// A long text that can be read anywhere and takes little memory.
///
/// A plain file is read where it lies. A compressed one cannot be, so it is read once more, only as far as has been
/// asked for, and kept in small zstd blocks. So is text that has no file.
class TextStore {
 public:
  TextStore();
  TextStore(const std::filesystem::path& file, std::function<bool()> cancelled);

  /// Adds to a text that has no file.
  void append(std::string_view text);
  std::uint64_t size() const { return packed_.size() * kBlockBytes + tail_.size(); }

  /// It is shorter where the text ends, and lasts until the next call.
  std::string_view read(std::uint64_t offset, std::size_t size);

  /// Whether reading far into it would pack all that comes before.
  bool is_unread() const { return unread_ && size() == 0; }
  const std::filesystem::path& path() const { return path_; }

 private:
  // Small enough to unpack for one look, and large enough to pack to a tenth.
  static constexpr std::size_t kBlockBytes = 32 << 10;
  // Slices in order of time come from as many places in the file as there are tracks and kinds.
  static constexpr std::size_t kCachedBlocks = 512;

  struct Cached {
    std::uint64_t number;
    std::string text;
  };

  std::string_view block(std::uint64_t number);
  void load(std::uint64_t number, std::string& text);

  std::filesystem::path path_;
  std::function<bool()> cancelled_;
  Descriptor plain_;
  std::unique_ptr<input::Input> unread_;
  std::vector<std::string> packed_;
  std::string tail_;
  std::string room_;
  std::shared_ptr<ZSTD_CCtx_s> packer_;
  std::shared_ptr<ZSTD_DCtx_s> unpacker_;
  /// The most recently used comes first.
  std::list<Cached> cache_;
  std::unordered_map<std::uint64_t, std::list<Cached>::iterator> cached_;
};

}  // namespace wafer::trace
