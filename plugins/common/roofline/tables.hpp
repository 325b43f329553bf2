#pragma once

#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::roofline {

struct Layer {
  std::string file;
  Json document;
};

/// A table of configs/, and then the user's own NAME.yaml from the config folder if there is one.
std::vector<Layer> read_layers(const Context& context, const std::string& name);

}  // namespace wafer::roofline
