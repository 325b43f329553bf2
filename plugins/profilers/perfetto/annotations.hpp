#pragma once

#include <wafer/json.hpp>

#include "sequence.hpp"

namespace wafer::perfetto {

inline constexpr int kMaxAnnotationDepth = 64;

/// Thrown at an annotation that nests deeper than that.
struct TooDeep {};

/// Adds a DebugAnnotation to an event's arguments.
void add_annotation(Object& args, std::string_view annotation, const Sequence& sequence, int depth = 0);

}  // namespace wafer::perfetto
