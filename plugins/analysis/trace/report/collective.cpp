#include "collective.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace wafer::trace {
namespace {

std::string kind_in(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name.substr(0, name.find('(')))
    letters.append(std::isalpha(c) ? 1 : 0, static_cast<char>(std::tolower(c)));
  constexpr std::pair<const char*, const char*> kKinds[] = {{"allreduce", "all-reduce"},
                                                            {"crossdevicereduce", "all-reduce"},
                                                            {"reducescatter", "reduce-scatter"},
                                                            {"allgather", "all-gather"},
                                                            {"alltoall", "all-to-all"},
                                                            {"broadcast", "broadcast"},
                                                            {"barrier", "barrier"},
                                                            {"reduce", "reduce"},
                                                            {"gather", "gather"},
                                                            {"scatter", "scatter"},
                                                            {"send", "send and receive"},
                                                            {"recv", "send and receive"}};
  for (const auto& [word, kind] : kKinds) {
    if (letters.find(word) != std::string::npos) return kind;
  }
  return {};
}

std::optional<std::int64_t> bytes_of(double elements, const Json& type) {
  const roofline::Dtype* dtype = profiled_dtype(plain(type));
  if (!dtype || !(elements >= 0 && elements < 1e15)) return std::nullopt;
  return static_cast<std::int64_t>(elements) * dtype->bits / 8;
}

// Of a slice's first two arguments, those that are tensors.
std::vector<std::int64_t> tensor_bytes(const Json& args) {
  const Array* dims = member(args, "Input Dims").if_array();
  const Array* types = member(args, "Input type").if_array();
  std::vector<std::int64_t> all;
  for (std::size_t i = 0; dims && types && i < std::min<std::size_t>({2, dims->size(), types->size()}); ++i) {
    if (!(*dims)[i].is_array()) continue;
    double elements = 1;
    for (const Json& size : (*dims)[i].get_array()) elements *= size.is_number() ? size.to_number<double>() : NAN;
    if (const auto bytes = bytes_of(elements, (*types)[i])) all.push_back(*bytes);
  }
  return all;
}

}  // namespace

// PyTorch writes them on the kernel, or on its operator, or, in its early versions, only as the shape of a range.
Collective read_collective(const Digest& digest, const Work& work, std::int64_t world_size) {
  const Trace& trace = *digest.trace;
  const auto arguments = [&](Row slice) -> Json {
    return slice == kNoRow ? Object() : trace.arguments.object(trace.slices.arg_set[slice]);
  };
  for (const Row slice : {work.slice, work.call}) {
    const Json args = arguments(slice);
    if (member(args, "Collective name").is_null()) continue;
    const std::string name = plain(member(args, "Collective name"));
    const auto word = [&](const char* key) { return member(args, key).is_null() ? "" : plain(member(args, key)); };
    const std::int64_t elements =
        std::max(integer(args, "In msg nelems").value_or(-1), integer(args, "Out msg nelems").value_or(-1));
    return {kind_in(name).empty() ? name : kind_in(name), word("Process Group Name"), word("Process Group Ranks"),
            std::max<std::int64_t>(integer(args, "Group size").value_or(world_size), 0),
            bytes_of(static_cast<double>(elements), member(args, "dtype"))};
  }
  const std::string_view range = work.range == kNoRow ? "" : trace.name_of(work.range);
  Collective facts{.kind = range.starts_with("nccl") ? kind_in(range) : "", .group_size = world_size};
  const bool has_pieces = facts.kind == "all-gather" || facts.kind == "reduce-scatter";
  if (const auto both = tensor_bytes(arguments(work.call));
      has_pieces && both.size() == 2 && std::ranges::min(both) > 0) {
    facts.bytes = std::ranges::max(both);
    facts.group_size = *facts.bytes / std::ranges::min(both);
  } else if (const auto input = tensor_bytes(arguments(work.range));
             !facts.kind.empty() && facts.kind != "all-gather" && !input.empty()) {
    facts.bytes = input.front();
  }
  if (facts.kind.empty()) facts.kind = kind_in(trace.name_of(work.slice));
  if (facts.kind.empty()) facts.kind = "unknown";
  return facts;
}

std::optional<double> bus_factor(const std::string& kind, std::int64_t size) {
  if (!kind.starts_with("all-") && kind != "reduce-scatter") return 1;
  if (size == 0) return std::nullopt;
  return (kind == "all-reduce" ? 2.0 : 1.0) * static_cast<double>(size - 1) / static_cast<double>(size);
}

}  // namespace wafer::trace
