#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace wafer::shell {

/// Separates a job's output from the events that its supervisor puts between: a mark, a space, a text and a newline.
/// A mark starts with a control character, so ordinary output is never held back to see whether one follows.
class MarkReader {
 public:
  using Handler = std::function<void(std::string_view)>;

  MarkReader(std::string mark, Handler on_output, Handler on_event)
      : mark_(std::move(mark) + " "), on_output_(std::move(on_output)), on_event_(std::move(on_event)) {}

  void feed(std::string_view data);

 private:
  std::string mark_;
  Handler on_output_;
  Handler on_event_;
  std::string held_;
};

}  // namespace wafer::shell
