#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include <wafer/json.hpp>

#include "column.hpp"
#include "text_store.hpp"

namespace wafer::trace {

/// The arguments of slices. Each set is kept as a place in some JSON text, and is parsed only when asked for.
class Arguments {
 public:
  /// Gets a key such as args.grid[0], and the token of its value. Returning false stops the walk.
  using Visit = std::function<bool(std::string_view key, std::string_view token)>;

  explicit Arguments(std::function<bool()> cancelled) : cancelled_(std::move(cancelled)) {}

  /// Names the file that add_in_file() speaks of. A trace has at most one.
  void set_file(const std::filesystem::path& file);
  /// What every key starts with.
  void set_prefix(std::string prefix) { prefix_ = std::move(prefix); }
  const std::string& prefix() const { return prefix_; }

  /// Each returns the number of the new set.
  std::uint32_t add_in_file(std::uint64_t offset, std::uint32_t size);
  std::uint32_t add_text(std::string_view text);
  /// Makes `other` a part of `set`, as the arguments of a slice's end are of those of its beginning.
  void join(std::uint32_t set, std::uint32_t other) { joined_[set] = other; }

  /// Takes these sets out of a compressed file in one pass, which is much quicker than making all of it readable.
  void fetch(std::vector<std::uint32_t> sets);

  std::uint32_t size() const { return static_cast<std::uint32_t>(sizes_.size()); }

  /// Visits each value of a set that is neither an object nor an array. A token lasts until the next call.
  void walk(std::uint32_t set, const Visit& visit) const;
  /// The token of one key, or nothing. It looks only into the members that lead there.
  std::string_view find(std::uint32_t set, std::string_view key) const;
  /// Visits the members of a set itself. Their keys have no prefix.
  void members(std::uint32_t set, const std::function<void(std::string_view key, std::string_view token)>& visit) const;
  /// A whole set as one object.
  Object object(std::uint32_t set) const;

 private:
  /// Marks an offset into `texts_`.
  static constexpr std::uint64_t kOwnText = std::uint64_t{1} << 63;

  template <typename Read>
  void for_each_part(std::uint32_t set, Read read) const;

  std::function<bool()> cancelled_;
  std::string prefix_ = "args";
  Column<std::uint64_t> offsets_;
  Column<std::uint32_t> sizes_;
  std::unordered_map<std::uint32_t, std::uint32_t> joined_;
  mutable std::optional<TextStore> file_;
  mutable TextStore texts_;
};

}  // namespace wafer::trace
