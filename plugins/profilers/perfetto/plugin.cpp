#include <algorithm>

#include <wafer/plugin.hpp>

#include "framing.hpp"
#include "packets.hpp"
#include "wire.hpp"

namespace wafer::perfetto {
namespace {

// The format has no magic number, and its first byte is a newline. So its packets must parse, and it must not be text.
Json recognise(const Context&, const Json& file) {
  std::string head = text(file, "head");
  const bool is_text = std::ranges::none_of(head, [](unsigned char c) { return c < '\t'; });
  const auto refill = [&](std::string& into) {
    into += head;
    return !std::exchange(head, {}).empty();
  };
  std::size_t sound = 0;
  std::optional<Break> broken;
  try {
    broken = split_packets(refill, [&](std::string_view packet, std::uint64_t) {
      for (Message message(packet); message.next();) continue;
      ++sound;
    });
  } catch (const protozero::exception&) {
    broken = Break{Break::damaged, 0};
  }
  if (!broken) return Object{{"score", sound > 0 ? 50 : 0}};
  // The head ends inside a packet, which may be the first if it is compressed.
  return Object{{"score", !is_text && (broken->cause != Break::damaged || sound > 2) ? 50 : 0}};
}

Json read(const Context& context, const Json& request) { return read_packets(context, texts(request, "paths").at(0)); }

}  // namespace
}  // namespace wafer::perfetto

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kTraceReaderInterface, "recognise", wafer::perfetto::recognise);
  plugin.method(wafer::kTraceReaderInterface, "read", wafer::perfetto::read);
}
