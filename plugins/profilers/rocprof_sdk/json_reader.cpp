#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include "input.hpp"
#include "readers.hpp"
#include "records.hpp"
#include "stream.hpp"

namespace wafer::rocprof_sdk {
namespace {

constexpr Stat kCutOff{"json_cut_off", "data_loss"};

std::int64_t whole(const Json& value, std::string_view key) { return integer(value, key).value_or(kAbsent); }
std::int64_t handle(const Json& value, std::string_view key) { return whole(member(value, key), "handle"); }
std::string words(const Json& value, std::string_view key) {
  return member(value, key).is_string() ? text(value, key) : "";
}

std::array<std::int64_t, 3> triple(const Json& value) {
  return {whole(value, "x"), whole(value, "y"), whole(value, "z")};
}

/// The tables that the records of one process refer to.
struct Process {
  struct Symbol {
    std::string name;
    std::int64_t vgprs = kAbsent, agprs = kAbsent, sgprs = kAbsent;
  };
  struct Domain {
    std::string name;
    std::vector<std::string> operations;
  };

  std::int64_t pid = kAbsent, scope = 0;
  std::unordered_map<std::int64_t, std::int64_t> devices;
  std::unordered_map<std::int64_t, Symbol> symbols;
  std::unordered_map<std::int64_t, std::string> messages, counters;
  std::vector<Domain> domains;
  /// The keys that have been dealt with.
  std::set<std::string> seen;
};

/// Reads a record at a time, so a file of any size fits. Where records come before their tables, as they do once the
/// keys have been sorted, it reads the file twice.
class File {
 public:
  File(const Context& context, const std::string& path, Records& records, std::int64_t& scopes)
      : context_(context), path_(path), records_(records), scopes_(scopes) {}

  void read() {
    read_once();
    is_second_pass_ = true;
    if (has_skipped_) read_once();
  }

 private:
  void read_once() {
    input::Input input(path_);
    loose_json::Stream stream([&](std::string& text) {
      if (context_.cancelled()) throw interruption();
      context_.progress("Reading " + path_, input.progress());
      return input.append_to(text, 1 << 20);
    });
    std::size_t index = 0;
    const auto note_end = [&](const char* what, std::uint64_t offset) {
      if (is_second_pass_) return;
      records_.writer().count(kCutOff);
      records_.writer().warn(
          fmt::format("{} is {} byte {}. All whole records before it were read.", path_, what, offset));
    };
    try {
      stream.members([&](const std::string& key) {
        if (key != "rocprofiler-sdk-tool") return stream.skip();
        stream.elements([&] {
          if (index == processes_.size()) processes_.push_back({.scope = scopes_++});
          Process& process = processes_[index++];
          stream.members([&](const std::string& part) { read_part(stream, part, process); });
        });
      });
    } catch (const loose_json::Incomplete&) {
      note_end("cut off after", stream.offset());
    } catch (const loose_json::Malformed& malformed) {
      note_end("not valid JSON at", malformed.offset);
    } catch (const loose_json::BeyondLimit& beyond) {
      throw loose_json::refusal(path_, beyond);
    }
    if (!input.damage().empty() && !is_second_pass_) records_.writer().warn(input.damage());
  }

  void read_part(loose_json::Stream& stream, const std::string& part, Process& process) {
    const bool holds_records = part == "buffer_records" || part == "callback_records";
    const bool is_early = holds_records && !is_second_pass_ &&
                          !(process.seen.contains("strings") && process.seen.contains("kernel_symbols"));
    has_skipped_ |= is_early;
    if (is_early || !process.seen.insert(part).second) return stream.skip();

    const auto each = [&](const auto& take) { stream.elements([&] { take(stream.value()); }); };
    if (holds_records)
      return stream.members(
          [&](const std::string& list) { each([&](const Json& record) { read_record(list, record, process); }); });
    if (part == "metadata") {
      process.pid = whole(stream.value(), "pid");
    } else if (part == "agents") {
      each([&](const Json& agent) { read_agent(agent, process); });
    } else if (part == "counters") {
      each([&](const Json& counter) { process.counters[handle(counter, "id")] = words(counter, "name"); });
    } else if (part == "kernel_symbols") {
      each([&](const Json& symbol) { read_symbol(symbol, process); });
    } else if (part == "strings") {
      stream.members([&](const std::string& table) {
        if (table == "buffer_records") return each([&](const Json& domain) { read_domain(domain, process); });
        if (table != "marker_api") return stream.skip();
        each([&](const Json& entry) { process.messages[whole(entry, "key")] = words(entry, "value"); });
      });
    } else {
      stream.skip();
    }
  }

  void read_agent(const Json& agent, Process& process) {
    constexpr int kGpu = 2;
    const std::int64_t node = integer(agent, "logical_node_id").value_or(whole(agent, "node_id"));
    process.devices[handle(agent, "id")] = node;
    if (whole(agent, "type") == kGpu) records_.writer().name_device(node, words(agent, "product_name"));
  }

  static void read_symbol(const Json& symbol, Process& process) {
    const std::string formatted = words(symbol, "formatted_kernel_name");
    process.symbols[whole(symbol, "kernel_id")] = {formatted.empty() ? words(symbol, "kernel_name") : formatted,
                                                   whole(symbol, "arch_vgpr_count"), whole(symbol, "accum_vgpr_count"),
                                                   whole(symbol, "sgpr_count")};
  }

  static void read_domain(const Json& entry, Process& process) {
    Process::Domain& domain = process.domains.emplace_back(Process::Domain{words(entry, "kind")});
    if (!member(entry, "operations").is_array()) return;
    for (const Json& name : items(entry, "operations")) domain.operations.push_back(plain(name));
  }

  static std::int64_t device(const Json& value, std::string_view key, const Process& process) {
    const auto found = process.devices.find(handle(value, key));
    return found == process.devices.end() ? kAbsent : found->second;
  }

  static Record common(const Json& value, const Process& process) {
    return {.start = whole(value, "start_timestamp"),
            .end = whole(value, "end_timestamp"),
            .correlation = whole(member(value, "correlation_id"), "internal"),
            .scope = process.scope,
            .pid = process.pid,
            .tid = whole(value, "thread_id"),
            .stream = handle(value, "stream_id")};
  }

  static Record kernel(const Json& value, Process& process) {
    const Json& info = member(value, "dispatch_info");
    const Process::Symbol& symbol = process.symbols[whole(info, "kernel_id")];
    Record record = common(value, process);
    record.name = symbol.name.empty() ? "kernel " + plain(member(info, "kernel_id")) : symbol.name;
    record.device = device(info, "agent_id", process);
    record.queue = handle(info, "queue_id");
    add_sizes(record.args, triple(member(info, "grid_size")), triple(member(info, "workgroup_size")));
    add_known(record.args, "dispatch id", whole(info, "dispatch_id"));
    add_known(record.args, "shared memory", whole(info, "group_segment_size"));
    add_known(record.args, "scratch", whole(info, "private_segment_size"));
    add_known(record.args, "vgprs", symbol.vgprs);
    add_known(record.args, "agprs", symbol.agprs);
    add_known(record.args, "sgprs", symbol.sgprs);
    return record;
  }

  // A counter has a value for each instance of its hardware block, and the CSV gives their sum.
  void read_counters(const Json& value, Process& process) {
    if (!member(value, "records").is_array()) return;
    std::map<std::int64_t, double> sums;
    for (const Json& reading : items(value, "records")) {
      if (member(reading, "value").is_number()) sums[handle(reading, "counter_id")] += *number(reading, "value");
    }
    const Json& dispatch = member(value, "dispatch_data");
    const Record record = kernel(dispatch, process);
    for (const auto& [id, sum] : sums)
      records_.add_counter(record, whole(member(dispatch, "dispatch_info"), "dispatch_id"), process.counters[id], sum);
  }

  void read_record(const std::string& list, const Json& value, Process& process) {
    if (list == "kernel_dispatch") return records_.add_kernel(kernel(value, process));
    if (list == "counter_collection") return read_counters(value, process);
    Record record = common(value, process);
    if (record.start == kAbsent) return records_.writer().count({"rocprof_records_not_read." + list});

    const auto kind = static_cast<std::size_t>(whole(value, "kind"));
    const auto operation = static_cast<std::size_t>(whole(value, "operation"));
    const Process::Domain* domain = kind < process.domains.size() ? &process.domains[kind] : nullptr;
    record.name = domain && operation < domain->operations.size() ? domain->operations[operation] : list;
    if (const auto message = process.messages.find(record.correlation);
        list == "marker_api" && message != process.messages.end()) {
      record.name = message->second;
    }
    if (list != "memory_copy") return records_.add_call(std::move(record), domain ? domain->name : list);
    record.device = device(value, record.name.ends_with("TO_HOST") ? "src_agent_id" : "dst_agent_id", process);
    records_.add_copy(std::move(record), whole(value, "bytes"));
  }

  const Context& context_;
  const std::string& path_;
  Records& records_;
  std::int64_t& scopes_;
  std::vector<Process> processes_;
  bool is_second_pass_ = false;
  bool has_skipped_ = false;
};

}  // namespace

Json read_json(const Context& context, const std::vector<std::string>& paths) {
  Records records(context, "rocprofv3 JSON");
  std::int64_t scopes = 0;
  for (const std::string& path : paths) File(context, path, records, scopes).read();
  return records.finish();
}

}  // namespace wafer::rocprof_sdk
