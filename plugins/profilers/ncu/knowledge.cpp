#include "knowledge.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include <fmt/format.h>

#include "tables.hpp"

namespace wafer::ncu {
namespace {

// Whether a user's entry has the form of one of ours.
bool is_like(const Json& given, const Json& model) {
  if (given.kind() != model.kind()) return false;
  if (given.is_array())
    return std::ranges::all_of(given.get_array(), [&](const Json& item) { return is_like(item, model.at(0)); });
  return !given.is_object() || std::ranges::all_of(model.get_object(), [&](const auto& entry) {
    return is_like(member(given, entry.key()), entry.value());
  });
}

void overlay(Json& ours, const Json& theirs, const std::string& complaint) {
  if (ours.is_array() && is_like(theirs, ours)) {
    ours.get_array().insert(ours.get_array().begin(), theirs.get_array().begin(), theirs.get_array().end());
    return;
  }
  if (!ours.is_object() || !theirs.is_object()) throw input_error(complaint);
  for (const auto& [key, value] : theirs.get_object()) {
    if (!is_like(value, ours.get_object().begin()->value()))
      throw input_error(fmt::format("{}, at '{}'", complaint, std::string(key)));
    Json& old = ours.get_object()[key];
    old.is_array() ? overlay(old, value, complaint) : void(old = value);
  }
}

}  // namespace

Knowledge::Knowledge(const Context& context) {
  for (auto& [file, document] : roofline::read_layers(context, "ncu")) {
    if (table_.is_null()) {
      table_ = std::move(document);
      continue;
    }
    for (const auto& [key, value] : document.as_object()) {
      if (key != "version")
        overlay(table_.as_object()[key], value,
                fmt::format("{}: '{}' is not as in configs/ncu.yaml", file, std::string(key)));
    }
  }
}

double Knowledge::figure(const Launch& launch, std::string_view name) const {
  for (const Json& metric : member(member(table_, "figures"), name).as_array()) {
    if (const double value = launch.number(metric.get_string()); value >= 0) return value;
  }
  return NAN;
}

std::string Knowledge::unit_of(const std::string& metric) const {
  for (const Json& rule : items(table_, "units")) {
    const Array& pair = rule.get_array();
    if (pair.size() == 2 && ::fnmatch(pair[0].get_string().c_str(), metric.c_str(), 0) == 0) return as_text(pair[1]);
  }
  return {};
}

const Json& Knowledge::part_of(std::string_view metric) const {
  return *std::ranges::find_if(items(table_, "parts"),
                               [&](const Json& part) { return metric.starts_with(text(part, "prefix")); });
}

// The program's own output may hold any word, so only ncu's lines count.
Json Knowledge::explain_failure(const std::string& output) const {
  std::string errors;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("==ERROR== ")) errors += (errors.empty() ? "" : " ") + line.substr(10);
  }
  for (const Json& failure : items(table_, "failures")) {
    if (errors.find(text(failure, "says")) != std::string::npos) return failure;
  }
  if (errors.empty() || errors.starts_with("The application returned an error code")) return {};
  return Object{
      {"cause", "ncu failed: " + errors.substr(0, 600)},
      {"remedy", "Check that the command runs without ncu, and that ncu is no older than the GPU and its driver."}};
}

}  // namespace wafer::ncu
