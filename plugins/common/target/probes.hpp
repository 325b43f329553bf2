// What the last probe of each target found, kept in the state folder as targets/NAME.json.
#pragma once

#include <string>
#include <vector>

#include "target.hpp"

namespace wafer {

/// The survey with its time as "probed", or null if there is none, or the target now leads to another machine.
Json read_probe(const Context& context, const Target& target);

void save_probe(const Context& context, const Target& target, Object survey);
void forget_probe(const Context& context, const Target& target);

/// The names of its GPUs, as its probe and its setting gpu_type give them.
std::vector<std::string> known_gpus(const Context& context, const Target& target);

/// Whether `wanted` is whole words of a GPU's name, whatever the case and spacing. "A100" is no "RTX A1000".
bool names_gpu(const std::string& wanted, const std::string& gpu);

}  // namespace wafer
