#pragma once

#include <filesystem>
#include <string>

#include <wafer/context.hpp>

namespace wafer::problem {

/// A public set of problems, which lives in a git repository. The setting NAME.url says where.
/// A download is kept as problems/NAME in the data folder, and replaces the old one only when it is whole.
class ProblemSet {
 public:
  /// `subfolder` is where the repository has its problems.
  ProblemSet(const Context& context, std::string name, std::string subfolder);

  bool is_downloaded() const;

  /// The folder of the problems: in the checkout `from`, or if that is empty in the download.
  std::filesystem::path root(const std::string& from) const;

  /// The command `download`, with its options "from" and "force". `count` finds how many problems a root has.
  Result download(const Json& arguments, const std::function<std::size_t(const std::filesystem::path&)>& count) const;

 private:
  void clone(const std::filesystem::path& into) const;

  const Context& context_;
  std::string name_;
  std::string subfolder_;
  std::filesystem::path home_;
};

}  // namespace wafer::problem
