// The problems of a KernelBench checkout, which lie at levelN/NUMBER_NAME.py.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "problem_set.hpp"

namespace wafer::kernelbench {

struct Entry {
  int level = 0;
  int number = 0;
  std::string name;
  std::filesystem::path file;

  /// Such as "level1/23".
  std::string id() const;
};

problem::ProblemSet public_set(const Context& context);

/// By level and number.
std::vector<Entry> read_catalog(const std::filesystem::path& root);

/// The one problem that a name or a path stands for, such as level1/23, 23_Softmax.py or level_1_problem_23_sample_0.
std::optional<Entry> find_entry(const std::vector<Entry>& catalog, const std::string& name);

}  // namespace wafer::kernelbench
