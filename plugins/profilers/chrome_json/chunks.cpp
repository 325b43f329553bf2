#include "chunks.hpp"

#include <algorithm>

#include "cores.hpp"
#include "scan.hpp"

namespace wafer::chrome_json {
namespace {

// A chunk and simdjson's index of it fit a core's own cache.
constexpr std::size_t kChunkBytes = 256 << 10;
constexpr std::size_t kChunksPerThread = 4;
// Reading is serial, and keeps no more than this many busy.
constexpr std::size_t kMaxThreads = 16;
constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kSpaces = " \t\r\n";

bool is_cut(std::string_view text, std::size_t brace) {
  std::size_t before = brace;
  for (const char wanted : {',', '}'}) {
    before = before > 0 ? text.find_last_not_of(kSpaces, before - 1) : kNone;
    if (before == kNone || text[before] != wanted) return false;
  }
  const std::string_view key = text.substr(std::min(text.find_first_not_of(kSpaces, brace + 1), text.size()));
  constexpr std::string_view kFirstKeys[] = {R"("ph")",  R"("name")", R"("cat")", R"("args")", R"("pid")",
                                             R"("tid")", R"("ts")",   R"("dur")", R"("id")",   R"("bp")"};
  return std::ranges::any_of(kFirstKeys, [&](std::string_view known) { return key.starts_with(known); });
}

}  // namespace

std::size_t first_cut(std::string_view text) {
  std::size_t at = text.find('{');
  while (at != kNone && !is_cut(text, at)) at = text.find('{', at + 1);
  return at;
}

std::size_t last_cut(std::string_view text) {
  std::size_t at = text.rfind('{');
  while (at != kNone && !is_cut(text, at)) at = at > 0 ? text.rfind('{', at - 1) : kNone;
  return at;
}

Chunks::Chunks(input::Input& input)
    : input_(input), ring_(std::min(input::usable_cores(), kMaxThreads) * kChunksPerThread), ready_(ring_.size()) {
  try {
    while (threads_.size() < ring_.size() / kChunksPerThread) threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    if (threads_.empty()) throw;  // a container may allow fewer threads than it has cores
  }
}

Chunks::~Chunks() {
  {
    const std::lock_guard lock(state_);
    ended_ = true;
  }
  freed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

Chunk* Chunks::front() {
  std::unique_lock lock(state_);
  const std::size_t slot = popped_ % ring_.size();
  readied_.wait(lock, [&] { return ready_[slot] || failure_ || (ended_ && popped_ == begun_); });
  if (failure_) std::rethrow_exception(failure_);
  return ready_[slot] ? &ring_[slot] : nullptr;
}

void Chunks::pop() {
  {
    const std::lock_guard lock(state_);
    ready_[popped_++ % ring_.size()] = false;
  }
  freed_.notify_one();
}

Chunk* Chunks::read_next() {
  const std::lock_guard turn(reading_);
  std::unique_lock lock(state_);
  freed_.wait(lock, [&] { return ended_ || begun_ - popped_ < ring_.size(); });
  if (ended_) return nullptr;
  Chunk& chunk = ring_[begun_++ % ring_.size()];
  lock.unlock();

  chunk.buffer.resize(std::max(chunk.buffer.size(), 1 + carried_.size() + kChunkBytes + QuickScanner::kPadding));
  char* start = chunk.buffer.data() + 1;
  const std::size_t count = input_.read(std::ranges::copy(carried_, start).out, kChunkBytes);
  const std::string_view text(start, carried_.size() + count);
  const bool is_last = count < kChunkBytes;
  chunk.size = is_last ? text.size() : std::min(last_cut(text), text.size());
  chunk.offset = std::exchange(offset_, offset_ + chunk.size);
  chunk.progress = input_.progress();
  carried_ = text.substr(chunk.size);

  lock.lock();
  ended_ |= is_last;
  return &chunk;
}

void Chunks::work() try {
  QuickScanner scanner;
  while (Chunk* chunk = read_next()) {
    chunk->repairs = {};
    chunk->events.clear();
    chunk->is_parsed = scanner.scan(chunk->text(), chunk->offset, chunk->events);
    if (!chunk->is_parsed) {
      chunk->events.clear();
      chunk->is_parsed =
          scan_loosely({chunk->text().data(), chunk->size}, chunk->offset, chunk->events, chunk->repairs);
    }
    {
      const std::lock_guard lock(state_);
      ready_[static_cast<std::size_t>(chunk - ring_.data())] = true;
    }
    readied_.notify_one();
  }
} catch (...) {
  const std::lock_guard lock(state_);
  failure_ = std::current_exception();
  ended_ = true;
  readied_.notify_one();
}

}  // namespace wafer::chrome_json
