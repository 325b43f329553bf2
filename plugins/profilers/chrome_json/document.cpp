#include "document.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "chunks.hpp"
#include "scan.hpp"
#include "stream.hpp"
#include "tracks.hpp"

namespace wafer::chrome_json {
namespace {

using loose_json::Cursor;
using loose_json::Incomplete;
using loose_json::Malformed;

constexpr Stat kMalformed{"json_malformed", "data_loss", "stretches of broken JSON were skipped"};
constexpr Stat kWithoutTime{"json_no_timestamp", "data_loss", "events were left out for want of a usable \"ts\""};
constexpr Stat kUnsupported{"json_unsupported_event", "data_loss", "events of a kind that is not read were left out"};
constexpr Stat kWithoutDuration{"json_no_duration", "error",
                                "slices have no usable \"dur\", and add nothing to a total"};
constexpr Stat kCutOff{"json_cut_off", "data_loss"};
constexpr Stat kRepairs[] = {
    {"json_control_character", "error", "strings hold a raw control character, which was kept"},
    {"json_bad_escape", "error", "strings hold a backslash that escapes nothing, which was kept"},
    {"json_invalid_utf8", "error", "strings are not valid UTF-8, and their bytes were kept"},
    {"json_stray_quote", "error", "strings hold a quote with no backslash, which was kept"}};

constexpr std::size_t kLooseBatchRows = 2048;
constexpr std::size_t kChunksPerProgress = 64;

std::string at_byte(std::uint64_t offset) { return fmt::format("at byte {}", offset); }

/// Goes through a file in order. It takes a parsed chunk whole where it stands at that chunk's start between two
/// events, and reads everything else itself: the keys around the events, and chunks whose cuts were wrong.
class Document {
 public:
  Document(const Context& context, const std::filesystem::path& path)
      : context_(context), path_(path), input_(path), stream_([this](std::string& text) { return refill(text); }) {}

  Json read() {
    try {
      stream_.peek() == '[' ? read_bare_array() : read_object();
    } catch (const Incomplete&) {
      if (!has_events_) throw input_error(path_.string() + " ends before its \"traceEvents\" begin");
      note_cut();
    } catch (const Malformed& malformed) {
      if (!has_events_)
        throw input_error(fmt::format("{} is not valid JSON {}", path_.string(), at_byte(malformed.offset)));
      lose(kMalformed, 1, malformed.offset);
      unread_from_ = malformed.offset;
    } catch (const loose_json::BeyondLimit& beyond) {
      throw loose_json::refusal(path_, beyond);
    }
    if (!has_events_) throw input_error(path_.string() + " is JSON, but not a trace: it has no \"traceEvents\"");
    return finish();
  }

 private:
  bool refill(std::string& text) {
    Chunk* chunk = chunks_.front();
    if (!chunk) return false;
    text.append(chunk->text().data(), chunk->size);
    pop(*chunk);
    return true;
  }

  void pop(const Chunk& chunk) {
    if (context_.cancelled()) throw interruption();
    if (++popped_ % kChunksPerProgress == 0) context_.progress("Reading " + path_.filename().string(), chunk.progress);
    size_ = chunk.offset + chunk.size;
    chunks_.pop();
  }

  // The format lets a bare array stay open, for writers that may never get to close it.
  void read_bare_array() {
    try {
      read_events();
    } catch (const Incomplete&) {
      if (Cursor(stream_.unread()).has_more()) throw;
      return;
    }
    refuse_to_lose_the_rest();
  }

  void read_object() {
    stream_.members([&](const std::string& key) {
      const char first = stream_.peek();
      if (key == "traceEvents" && first == '[') return read_events();
      if (key == "deviceProperties") return stream_.elements([&] { read_device(stream_.value()); });
      if (key == "distributedInfo")
        return stream_.members([&](const std::string& inner) { describe(key + "." + inner); });
      describe(key);
    });
    if (has_events_) refuse_to_lose_the_rest();
  }

  void refuse_to_lose_the_rest() try {
    stream_.peek();
    throw Malformed{stream_.offset()};
  } catch (const Incomplete&) {
    return;
  }

  // Only plain values are kept. The nested ones are where launchers put the environment.
  void describe(const std::string& key) {
    if (stream_.peek() == '{' || stream_.peek() == '[' || key == "systemTraceEvents") return stream_.skip();
    writer_.describe(key, stream_.value());
  }

  void read_device(const Json& device) {
    const auto id = integer(device, "id");
    if (id && member(device, "name").is_string()) writer_.name_device(*id, text(device, "name"));
  }

  void read_events() {
    has_events_ = true;
    stream_.take('[');
    for (bool closed = false; !closed;) {
      Chunk* chunk = stream_.unread().empty() ? chunks_.front() : nullptr;
      if (chunk && chunk->is_parsed) {
        send(loose_);
        send(chunk->events);
        stream_.pass(chunk->size, chunk->repairs);
        pop(*chunk);
      } else {
        closed = stream_.take(']');
        if (!closed) read_one_event();
      }
    }
  }

  // Leaves the stream at the next event, or at the end of a chunk.
  void read_one_event() try {
    stream_.attempt([&](Cursor& cursor) {
      if (cursor.peek() != ',') loose_.add(scan_event(cursor));
      while (cursor.has_more() && cursor.take(',')) continue;
    });
    if (loose_.batch.size() >= kLooseBatchRows) send(loose_);
  } catch (const Malformed& malformed) {
    if (!skip_to_next_event()) throw;
    lose(kMalformed, 1, malformed.offset);
  }

  bool skip_to_next_event() try {
    stream_.attempt([&](Cursor& cursor) {
      const std::size_t cut = first_cut(cursor.rest());
      cut == std::string_view::npos ? throw Incomplete{} : cursor.advance(cut);
    });
    return true;
  } catch (const Incomplete&) {
    return false;
  }

  void lose(const Stat& stat, std::uint64_t count, std::uint64_t offset) {
    if (count == 0) return;
    writer_.count(stat, count, at_byte(offset));
    first_loss_ = std::min(first_loss_.value_or(offset), offset);
  }

  void send(Events& events) {
    if (std::ranges::all_of(events.phases, std::logical_not())) return;
    tracks_.adopt(events);
    writer_.send(events.batch);
    std::ranges::transform(phases_, events.phases, phases_.begin(), std::plus());
    lose(kWithoutTime, events.without_time.count, events.without_time.first);
    lose(kWithoutDuration, events.without_duration.count, events.without_duration.first);
    lose(kUnsupported, events.unsupported.count, events.unsupported.first);
    if (&events == &loose_) events.clear();
  }

  void note_cut() {
    lose(kCutOff, 1, stream_.offset());
    writer_.warn(fmt::format("{} is cut off at byte {}. All whole events before byte {} were read.", path_.string(),
                             size_, stream_.offset()));
  }

  Json finish() {
    send(loose_);
    tracks_.finish();
    if (first_loss_ && std::all_of(phases_.begin() + 1, phases_.end(), std::logical_not())) {
      throw input_error(
          fmt::format("{} holds no whole trace event: what stands {} is none", path_.string(), at_byte(*first_loss_)));
    }

    while (Chunk* chunk = chunks_.front()) pop(*chunk);
    if (unread_from_)
      writer_.warn(fmt::format("the last {} bytes of {} were not read", size_ - *unread_from_, path_.string()));
    if (const std::string damage = input_.damage(); !damage.empty()) writer_.warn(damage);
    writer_.count({"json_bytes"}, size_);
    for (std::size_t letter = 0; letter < phases_.size(); ++letter) {
      writer_.count({"json_events"}, phases_[letter]);
      writer_.count({"json_phase_" + (letter == 0 ? "none" : std::string(1, static_cast<char>(letter)))},
                    phases_[letter]);
    }
    for (std::size_t flaw = 0; const auto& [count, first] : stream_.repairs().tallies) {
      writer_.count(kRepairs[flaw++], count, at_byte(first));
    }
    return writer_.finish();
  }

  const Context& context_;
  std::filesystem::path path_;
  TraceWriter writer_{context_, "Trace Event JSON"};
  Tracks tracks_{writer_};
  Events loose_;
  std::array<std::uint64_t, 128> phases_{};
  bool has_events_ = false;
  std::optional<std::uint64_t> first_loss_, unread_from_;
  std::size_t popped_ = 0;
  std::uint64_t size_ = 0;
  input::Input input_;
  Chunks chunks_{input_};
  loose_json::Stream stream_;
};

}  // namespace

Json read_document(const Context& context, const std::filesystem::path& path) { return Document(context, path).read(); }

}  // namespace wafer::chrome_json
