#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "events.hpp"
#include "input.hpp"

namespace wafer::chrome_json {

/// The start of the first or last thing in `text` that looks like an event after another, or npos.
std::size_t first_cut(std::string_view text);
std::size_t last_cut(std::string_view text);

struct Chunk {
  /// The text lies in here, with the room around it that simdjson needs.
  std::vector<char> buffer;
  std::size_t size = 0;
  std::uint64_t offset = 0;
  double progress = 0;

  /// Whether the text is a run of whole events. Then these are what it holds.
  bool is_parsed = false;
  Events events;
  loose_json::Repairs repairs;

  std::span<char> text() { return {buffer.data() + 1, size}; }
};

/// Cuts a file into chunks and parses them on every core, a few ahead of their user.
///
/// A cut is only a guess: it may fall inside a string or outside the array of events. So a parsed chunk counts only if
/// its user, going through the file in order, stands between two events at that chunk's start.
/// The threads take turns to read and inflate, each into the memory that it then parses.
class Chunks {
 public:
  explicit Chunks(input::Input& input);
  Chunks(const Chunks&) = delete;
  ~Chunks();

  /// Waits for the next chunk. There is none at the end.
  Chunk* front();
  void pop();

 private:
  void work();
  Chunk* read_next();

  input::Input& input_;
  std::vector<Chunk> ring_;
  std::vector<std::thread> threads_;

  std::mutex reading_;
  /// What followed the last cut.
  std::string carried_;
  std::uint64_t offset_ = 0;

  std::mutex state_;
  std::condition_variable freed_, readied_;
  std::vector<bool> ready_;
  std::size_t begun_ = 0;
  std::size_t popped_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace wafer::chrome_json
