#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <string_view>
#include <vector>

#include <wafer/abi.h>

namespace wafer {

/// Keeps one copy of each string, and numbers them in order. The empty string is number 0. A copy never moves.
class StringTable {
 public:
  StringTable() { clear(); }

  std::uint32_t intern(std::string_view text) {
    if (text.empty()) return 0;
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
    Slot* slot = first_free_or(hash, [&](const Slot& held) { return held.hash == hash && (*this)[held.id] == text; });
    if (slot->id != 0) return slot->id;

    auto* copy = static_cast<char*>(memory_.allocate(text.size(), 1));
    std::ranges::copy(text, copy);
    const auto id = static_cast<std::uint32_t>(strings_.size());
    strings_.push_back({copy, text.size()});
    *slot = {hash, id};
    if (2 * strings_.size() > slots_.size()) grow();
    return id;
  }

  std::string_view operator[](std::uint32_t id) const { return {strings_[id].data, strings_[id].size}; }
  std::size_t size() const { return strings_.size(); }
  const wafer_bytes* data() const { return strings_.data(); }

  void clear() {
    memory_.release();
    strings_.assign(1, {"", 0});
    slots_.assign(256, {});
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t id = 0;
  };

  template <typename Matches>
  Slot* first_free_or(std::uint32_t hash, Matches matches) {
    for (std::size_t i = hash;; ++i) {
      Slot& slot = slots_[i & (slots_.size() - 1)];
      if (slot.id == 0 || matches(slot)) return &slot;
    }
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.id != 0) *first_free_or(slot.hash, [](const Slot&) { return false; }) = slot;
    }
  }

  std::pmr::monotonic_buffer_resource memory_;
  std::vector<wafer_bytes> strings_;
  std::vector<Slot> slots_;
};

}  // namespace wafer
