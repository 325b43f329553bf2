#pragma once

#include <cstdint>
#include <string_view>

namespace wafer::chrome_json {

/// The tokens of one event, as either scanner found them. An absent one is empty.
struct Fields {
  std::string_view ph, name, cat, pid, tid, ts, dur, id, id2, bp, s, bind_id, flow_in, flow_out, args;
  /// The few arguments that every summary needs. The others are parsed when a query asks.
  std::string_view correlation, device, stream, bytes, begin_ns, end_ns;
  std::uint64_t offset = 0;
  std::uint64_t args_offset = 0;
  bool has_members = false;

  // A `key` points past its opening quote, so its end need not be searched for. It has at least 16 readable bytes.

  std::string_view* member(const char* key) {
    switch (key[0]) {
      case 'a':
        return is(key, "args") ? &args : nullptr;
      case 'b':
        return is(key, "bp") ? &bp : is(key, "bind_id") ? &bind_id : nullptr;
      case 'c':
        return is(key, "cat") ? &cat : nullptr;
      case 'd':
        return is(key, "dur") ? &dur : nullptr;
      case 'f':
        return is(key, "flow_in") ? &flow_in : is(key, "flow_out") ? &flow_out : nullptr;
      case 'i':
        return is(key, "id") ? &id : is(key, "id2") ? &id2 : nullptr;
      case 'n':
        return is(key, "name") ? &name : nullptr;
      case 'p':
        return is(key, "ph") ? &ph : is(key, "pid") ? &pid : nullptr;
      case 's':
        return is(key, "s") ? &s : nullptr;
      case 't':
        return is(key, "ts") ? &ts : is(key, "tid") ? &tid : nullptr;
      default:
        return nullptr;
    }
  }

  std::string_view* argument(const char* key) {
    switch (key[0]) {
      case 'b':
        return is(key, "bytes") ? &bytes : nullptr;
      case 'c':
        return is(key, "correlation") || is(key, "correlation_id") ? &correlation : nullptr;
      case 'd':
        return is(key, "device") || is(key, "dev-id") ? &device : nullptr;
      case 's':
        return is(key, "stream") || is(key, "stream-id") ? &stream : nullptr;
      case 'B':
        return is(key, "BeginNs") ? &begin_ns : nullptr;
      case 'E':
        return is(key, "EndNs") ? &end_ns : nullptr;
      default:
        return nullptr;
    }
  }

 private:
  static bool is(const char* key, std::string_view wanted) {
    return std::string_view(key, wanted.size()) == wanted && key[wanted.size()] == '"';
  }
};

}  // namespace wafer::chrome_json
