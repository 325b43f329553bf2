#include <algorithm>
#include <cmath>
#include <numeric>

#include "names.hpp"
#include "tables.hpp"

namespace wafer::trace {
namespace {

constexpr std::int64_t kUsualWidth = 72;

std::optional<std::string_view> text_of(sqlite3_value* value) {
  const auto* data = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return data ? std::optional(std::string_view(data, static_cast<std::size_t>(sqlite3_value_bytes(value))))
              : std::nullopt;
}

void give(sqlite3_context* context, std::string_view text) {
  sqlite3_result_text64(context, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
}

void short_name(sqlite3_context* context, int count, sqlite3_value** given) try {
  const std::int64_t width = count > 1 ? sqlite3_value_int64(given[1]) : kUsualWidth;
  if (const auto name = text_of(given[0]))
    give(context, shorten(*name, static_cast<std::size_t>(std::max<std::int64_t>(width, 4))));
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

void str_split(sqlite3_context* context, int, sqlite3_value** given) {
  auto rest = text_of(given[0]);
  const auto separator = text_of(given[1]);
  std::int64_t index = sqlite3_value_int64(given[2]);
  if (!rest || !separator || separator->empty() || index < 0) return;
  for (; index > 0; --index) {
    const std::size_t at = rest->find(*separator);
    if (at == std::string_view::npos) return;
    rest->remove_prefix(at + separator->size());
  }
  give(context, rest->substr(0, rest->find(*separator)));
}

struct Gathered {
  std::vector<double> values;
  double percent = 50;
};

// SQLite keeps a pointer for each group, which starts as null.
Gathered** sample_of(sqlite3_context* context) {
  return static_cast<Gathered**>(sqlite3_aggregate_context(context, sizeof(Gathered*)));
}

void gather(sqlite3_context* context, int count, sqlite3_value** given) try {
  Gathered** held = sample_of(context);
  if (!held) throw std::bad_alloc();
  Gathered& sample = *(*held ? * held : * held = new Gathered);
  const double percent = count > 1 ? sqlite3_value_double(given[1]) : sample.percent;
  if (!(percent >= 0 && percent <= 100))
    return sqlite3_result_error(context, "a percentile lies between 0 and 100", -1);
  sample.percent = percent;
  if (sqlite3_value_type(given[0]) != SQLITE_NULL) sample.values.push_back(sqlite3_value_double(given[0]));
} catch (const std::bad_alloc&) {
  sqlite3_result_error_nomem(context);
}

std::unique_ptr<Gathered> take(sqlite3_context* context) {
  return std::unique_ptr<Gathered>(sample_of(context) ? *sample_of(context) : nullptr);
}

// It interpolates between the two nearest values.
void percentile(sqlite3_context* context) {
  const auto sample = take(context);
  if (!sample || sample->values.empty()) return;
  std::vector<double>& values = sample->values;
  std::ranges::sort(values);
  const double place = sample->percent / 100 * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  sqlite3_result_double(
      context, std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place)));
}

void stddev(sqlite3_context* context) {
  const auto sample = take(context);
  if (!sample || sample->values.size() < 2) return;
  const auto count = static_cast<double>(sample->values.size());
  const double mean = std::accumulate(sample->values.begin(), sample->values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : sample->values) squares += (value - mean) * (value - mean);
  sqlite3_result_double(context, std::sqrt(squares / (count - 1)));
}

void constant(sqlite3_context* context, int, sqlite3_value**) {
  sqlite3_result_int64(context, *static_cast<const std::int64_t*>(sqlite3_user_data(context)));
}

}  // namespace

void add_functions(const sqlite::Database& database, const Trace& trace) {
  constexpr int kPure = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
  sqlite3* handle = database.handle();
  for (const int count : {1, 2})
    sqlite3_create_function(handle, "short_name", count, kPure, nullptr, short_name, nullptr, nullptr);
  sqlite3_create_function(handle, "str_split", 3, kPure, nullptr, str_split, nullptr, nullptr);
  sqlite3_create_function(handle, "percentile", 2, kPure, nullptr, nullptr, gather, percentile);
  sqlite3_create_function(handle, "median", 1, kPure, nullptr, nullptr, gather, percentile);
  sqlite3_create_function(handle, "stddev", 1, kPure, nullptr, nullptr, gather, stddev);

  const auto [first, last] = trace.bounds.value_or(std::pair(0, 0));
  for (const auto& [name, value] :
       {std::pair("trace_start", first), {"trace_end", last}, {"trace_dur", last - first}}) {
    sqlite3_create_function_v2(handle, name, 0, kPure, new std::int64_t(value), constant, nullptr, nullptr,
                               [](void* held) { delete static_cast<std::int64_t*>(held); });
  }
}

}  // namespace wafer::trace
