// Sums over GPU work.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include <wafer/json.hpp>

namespace wafer::trace {

/// A sum that stops at the largest value.
inline std::int64_t plus(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

struct Tally {
  std::int64_t count = 0, ns = 0;

  Tally& operator+=(const Tally& other) { return *this = {count + other.count, plus(ns, other.ns)}; }
  Object to_json() const { return {{"count", count}, {"total_ns", ns}}; }
  /// A row of a table: `row`, and then these.
  Object after(Object row) const {
    row.insert({{"count", count}, {"total_ns", ns}});
    return row;
  }
};

/// The length of the union of intervals that arrive in order of their starts.
struct Cover {
  std::int64_t length = 0, end = INT64_MIN;

  /// Returns by how much it grew.
  std::int64_t add(std::int64_t ts, std::int64_t dur) {
    const std::int64_t gained = ts + dur - std::min(std::max(ts, end), ts + dur);
    length += gained;
    end = std::max(end, ts + dur);
    return gained;
  }
};

/// Puts the greatest first. Rows that are equal keep their order.
inline Array greatest_first(Array rows, const std::function<double(const Json&)>& size_of) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(rows.size());
  for (const Json& row : rows) order.emplace_back(-size_of(row), order.size());
  std::ranges::sort(order);
  Array sorted;
  for (const auto& entry : order) sorted.push_back(std::move(rows[entry.second]));
  return sorted;
}

inline Array greatest_first(Array rows, const char* key = "total_ns") {
  return greatest_first(std::move(rows), [key](const Json& row) { return number(row, key).value_or(0); });
}

}  // namespace wafer::trace
