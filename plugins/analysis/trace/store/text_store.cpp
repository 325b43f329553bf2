#include "text_store.hpp"

#include <zstd.h>

#include <algorithm>

namespace wafer::trace {

TextStore::TextStore() : packer_(ZSTD_createCCtx(), ZSTD_freeCCtx), unpacker_(ZSTD_createDCtx(), ZSTD_freeDCtx) {}

// The file is opened now, so that it may be moved or replaced while a prompt is open.
TextStore::TextStore(const std::filesystem::path& file, std::function<bool()> cancelled) : TextStore() {
  path_ = file;
  cancelled_ = std::move(cancelled);
  unread_ = std::make_unique<input::Input>(file);
  if (unread_->is_plain()) {
    plain_ = Descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    unread_.reset();
  }
}

void TextStore::append(std::string_view text) {
  while (!text.empty()) {
    const std::string_view part = text.substr(0, kBlockBytes - tail_.size());
    tail_ += part;
    text.remove_prefix(part.size());
    if (tail_.size() < kBlockBytes) break;
    char packed[ZSTD_COMPRESSBOUND(kBlockBytes)];
    const std::size_t size = ZSTD_compressCCtx(packer_.get(), packed, sizeof packed, tail_.data(), tail_.size(), 1);
    if (ZSTD_isError(size)) throw std::bad_alloc();
    packed_.emplace_back(packed, size);
    tail_.clear();
  }
}

std::string_view TextStore::read(std::uint64_t offset, std::size_t size) {
  const auto part_at = [&](std::uint64_t start, std::size_t length) {
    const std::string_view whole = block(start / kBlockBytes);
    return whole.substr(std::min<std::size_t>(start % kBlockBytes, whole.size()), length);
  };
  std::string_view part = part_at(offset, size);
  if (part.size() == size) return part;
  for (room_.clear(); !part.empty(); part = part_at(offset + room_.size(), size - room_.size())) room_ += part;
  return room_;
}

std::string_view TextStore::block(std::uint64_t number) {
  if (!cache_.empty() && cache_.front().number == number) return cache_.front().text;
  for (std::string piece; unread_ && packed_.size() <= number; piece.clear()) {
    if (cancelled_()) throw interruption();
    unread_->append_to(piece) ? append(piece) : unread_.reset();
  }
  if (!plain_ && number >= packed_.size()) return number == packed_.size() ? std::string_view(tail_) : "";

  if (const auto found = cached_.find(number); found != cached_.end()) {
    cache_.splice(cache_.begin(), cache_, found->second);
    return cache_.front().text;
  }
  std::string text;
  if (cache_.size() == kCachedBlocks) {
    text = std::move(cache_.back().text);
    cached_.erase(cache_.back().number);
    cache_.pop_back();
  }
  load(number, text);
  cache_.push_front({number, std::move(text)});
  cached_[number] = cache_.begin();
  return cache_.front().text;
}

void TextStore::load(std::uint64_t number, std::string& text) {
  text.resize(kBlockBytes);
  if (!plain_) {
    ZSTD_decompressDCtx(unpacker_.get(), text.data(), text.size(), packed_[number].data(), packed_[number].size());
    return;
  }
  const ssize_t count = ::pread(plain_.get(), text.data(), text.size(), static_cast<off_t>(number * kBlockBytes));
  if (count < 0) throw input_error("cannot read " + path_.string() + ": " + std::strerror(errno));
  text.resize(static_cast<std::size_t>(count));
}

}  // namespace wafer::trace
