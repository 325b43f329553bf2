#include "arguments.hpp"

#include <algorithm>

#include "cursor.hpp"

namespace wafer::trace {
namespace {

using loose_json::Cursor;

/// Walks nested values, and keeps the key of the one that it stands at.
class Walk {
 public:
  Walk(std::string key, std::string_view wanted, const Arguments::Visit& visit)
      : key_(std::move(key)), wanted_(wanted), visit_(visit) {}

  /// Returns false once the visitor has had enough.
  bool value(Cursor& cursor) {
    const char open = cursor.peek();
    if (!wanted_.empty() && !wanted_.starts_with(key_)) return cursor.token(), true;
    if (open != '{' && open != '[') return visit_(key_, cursor.token());

    const std::size_t length = key_.size();
    std::size_t index = 0;
    bool goes_on = true;
    cursor.items_while([&] {
      key_.resize(length);
      if (open == '{') {
        key_.append(".").append(loose_json::decoded(cursor.key(), room_));
      } else {
        key_.append("[").append(std::to_string(index++)).append("]");
      }
      return goes_on = value(cursor);
    });
    return goes_on;
  }

 private:
  std::string key_, room_;
  std::string_view wanted_;
  const Arguments::Visit& visit_;
};

}  // namespace

void Arguments::set_file(const std::filesystem::path& file) {
  if (!file_) file_.emplace(file, cancelled_);
}

std::uint32_t Arguments::add_in_file(std::uint64_t offset, std::uint32_t size) {
  offsets_.push_back(offset);
  sizes_.push_back(size);
  return this->size() - 1;
}

std::uint32_t Arguments::add_text(std::string_view text) {
  const std::uint64_t offset = texts_.size() | kOwnText;
  texts_.append(text);
  return add_in_file(offset, static_cast<std::uint32_t>(text.size()));
}

void Arguments::fetch(std::vector<std::uint32_t> sets) {
  if (!file_ || !file_->is_unread()) return;
  std::erase_if(sets, [&](std::uint32_t set) { return set >= size() || offsets_[set] & kOwnText; });
  std::ranges::sort(sets, {}, [&](std::uint32_t set) { return std::pair(offsets_[set], set); });
  sets.erase(std::unique(sets.begin(), sets.end()), sets.end());

  input::Input content(file_->path());
  std::string window;
  std::uint64_t start = 0;
  for (const std::uint32_t set : sets) {
    while (start + window.size() < offsets_[set] + sizes_[set]) {
      if (cancelled_()) throw interruption();
      const std::size_t passed = std::min<std::uint64_t>(offsets_[set] - start, window.size());
      window.erase(0, passed);
      start += passed;
      if (!content.append_to(window)) break;
    }
    if (offsets_[set] - start > window.size()) return;
    const std::string_view text = std::string_view(window).substr(offsets_[set] - start, sizes_[set]);
    offsets_[set] = texts_.size() | kOwnText;
    sizes_[set] = static_cast<std::uint32_t>(text.size());
    texts_.append(text);
  }
}

// A reader does not check the inside of what it skips. Where that is broken, the values before the break remain.
template <typename Read>
void Arguments::for_each_part(std::uint32_t set, Read read) const {
  if (set >= size()) return;
  const auto other = joined_.find(set);
  for (const std::uint32_t part : {set, other == joined_.end() ? size() : other->second}) {
    if (part == size()) return;
    Cursor cursor((offsets_[part] & kOwnText ? texts_ : file_.value()).read(offsets_[part] & ~kOwnText, sizes_[part]));
    try {
      if (!read(cursor)) return;
    } catch (const loose_json::Incomplete&) {
    } catch (const loose_json::Malformed&) {
    } catch (const loose_json::BeyondLimit&) {
    }
  }
}

void Arguments::walk(std::uint32_t set, const Visit& visit) const {
  for_each_part(set, [&](Cursor& cursor) { return Walk(prefix_, {}, visit).value(cursor); });
}

std::string_view Arguments::find(std::uint32_t set, std::string_view key) const {
  std::string_view found;
  const Visit take = [&](std::string_view reached, std::string_view token) {
    if (reached == key) found = token;
    return found.empty();
  };
  if (!key.empty()) for_each_part(set, [&](Cursor& cursor) { return Walk(prefix_, key, take).value(cursor); });
  return found;
}

void Arguments::members(std::uint32_t set, const std::function<void(std::string_view, std::string_view)>& visit) const {
  for_each_part(set, [&](Cursor& cursor) {
    cursor.members([&](std::string_view key) { visit(loose_json::unquoted(key), cursor.token()); });
    return true;
  });
}

Object Arguments::object(std::uint32_t set) const {
  Object all;
  std::string room;
  for_each_part(set, [&](Cursor& cursor) {
    cursor.members([&](std::string_view key) { all.insert_or_assign(loose_json::decoded(key, room), cursor.value()); });
    return true;
  });
  return all;
}

}  // namespace wafer::trace
