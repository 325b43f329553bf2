#include "stream.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "utf8.hpp"

namespace wafer::loose_json {

Stream::Stream(std::function<bool(std::string&)> refill) : refill_(std::move(refill)) {
  grow();
  position_ = buffer_.size() - input::without_mark(buffer_).size();
}

// Doubling keeps the attempts at a long record linear in all.
bool Stream::grow() {
  buffer_.erase(0, position_);
  base_ += std::exchange(position_, 0);
  const std::size_t held = buffer_.size();
  if (held > kMaxRecordBytes)
    throw BeyondLimit{base_, fmt::format("a record of more than {} MiB", kMaxRecordBytes >> 20)};
  while (buffer_.size() <= std::min(2 * held, kMaxRecordBytes) && refill_(buffer_)) continue;
  return buffer_.size() > held;
}

char Stream::peek() {
  char next = 0;
  attempt([&](Cursor& cursor) { next = cursor.peek(); });
  return next;
}

bool Stream::take(char wanted) {
  const bool found = peek() == wanted;
  position_ += found;
  return found;
}

std::string Stream::key() {
  std::string name;
  attempt([&](Cursor& cursor) {
    std::string room;
    name = decoded(cursor.key(), room);
  });
  return name;
}

Json Stream::value() {
  Json found;
  attempt([&](Cursor& cursor) { found = cursor.value(); }, in_object_);
  return found;
}

void Stream::skip() {
  if (peek() == '{') return members([&](const std::string&) { skip(); });
  if (peek() == '[') return elements([&] { skip(); });
  attempt([](Cursor& cursor) { cursor.token(); }, in_object_);
}

void Stream::members(const std::function<void(const std::string&)>& visit) {
  within('{', '}', [&] { visit(key()); });
}

void Stream::elements(const std::function<void()>& visit) { within('[', ']', visit); }

void Stream::within(char open, char close, const std::function<void()>& visit) {
  if (!take(open)) return skip();
  if (++depth_ > kMaxDepth) throw BeyondLimit{offset(), fmt::format("nesting deeper than {} levels", kMaxDepth)};
  const bool outer = std::exchange(in_object_, open == '{');
  while (!take(close)) {
    visit();
    if (peek() != close && !take(',')) throw Malformed{offset()};
  }
  in_object_ = outer;
  --depth_;
}

void Stream::pass(std::size_t count, const Repairs& repairs) {
  base_ += count;
  repairs_.add(repairs);
}

Error refusal(const std::string& file, const BeyondLimit& beyond) {
  return input_error(fmt::format("{} has {} at byte {}, which is beyond the limit", file, beyond.what, beyond.offset));
}

}  // namespace wafer::loose_json
