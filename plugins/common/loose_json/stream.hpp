#pragma once

#include <functional>
#include <string>

#include <wafer/error.hpp>

#include "cursor.hpp"

namespace wafer::loose_json {

/// The most that one record, such as an event, may take.
inline constexpr std::size_t kMaxRecordBytes = 64 << 20;

/// Walks a document of any size, holding one record at a time. It throws what a Cursor throws.
class Stream {
 public:
  /// `refill` appends more of the text, or returns false at its end.
  explicit Stream(std::function<bool(std::string&)> refill);

  /// Calls `read` with a cursor on the unread text, and again with more text if that was not enough.
  /// What it has read when it returns is consumed.
  template <typename Read>
  void attempt(Read read, bool in_object = false) {
    for (;;) {
      Cursor cursor(unread(), offset(), in_object);
      try {
        read(cursor);
      } catch (const Incomplete&) {
        if (!grow()) throw;
        continue;
      }
      position_ += cursor.offset() - offset();
      return repairs_.add(cursor.repairs());
    }
  }

  char peek();
  bool take(char wanted);
  /// Reads a member's name and its colon.
  std::string key();
  Json value();
  /// Passes a value of any size.
  void skip();

  /// As Cursor's, but with the name itself. A value of another type is skipped.
  void members(const std::function<void(const std::string& name)>& visit);
  void elements(const std::function<void()>& visit);

  std::string_view unread() const { return std::string_view(buffer_).substr(position_); }
  std::uint64_t offset() const { return base_ + position_; }
  /// Accounts for text that was dealt with elsewhere. Nothing may be unread.
  void pass(std::size_t count, const Repairs& repairs);
  const Repairs& repairs() const { return repairs_; }

 private:
  bool grow();
  void within(char open, char close, const std::function<void()>& visit);

  std::function<bool(std::string&)> refill_;
  std::string buffer_;
  std::uint64_t base_ = 0;
  std::size_t position_ = 0;
  int depth_ = 0;
  bool in_object_ = false;
  Repairs repairs_;
};

/// The error for a file that went beyond a limit.
Error refusal(const std::string& file, const BeyondLimit& beyond);

}  // namespace wafer::loose_json
