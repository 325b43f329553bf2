#include "marks.hpp"

#include <utility>

namespace wafer::shell {

void MarkReader::feed(std::string_view data) {
  const std::string joined = held_.empty() ? std::string() : std::exchange(held_, {}).append(data);
  if (!joined.empty()) data = joined;

  for (std::size_t at = 0; (at = data.find(mark_.front(), at)) != std::string_view::npos;) {
    if (!mark_.starts_with(data.substr(at, mark_.size()))) {
      ++at;
      continue;
    }
    if (at > 0) on_output_(data.substr(0, at));
    data.remove_prefix(std::exchange(at, 0));
    const std::size_t end = data.find('\n');
    if (end == std::string_view::npos) {
      held_ = data;
      return;
    }
    on_event_(data.substr(mark_.size(), end - mark_.size()));
    data.remove_prefix(end + 1);
  }
  if (!data.empty()) on_output_(data);
}

}  // namespace wafer::shell
