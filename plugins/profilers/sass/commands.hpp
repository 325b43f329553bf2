#pragma once

#include <functional>

#include <wafer/context.hpp>

#include "cubin.hpp"

namespace wafer::sass {

Result analyze_command(const Context& context, const Json& arguments);

/// "sm_90" for sm_90, sm90, 9.0 or H100. It keeps the "a" of sm_90a.
std::string parse_arch(const Context& context, const std::string& typed);

/// Gets each cubin of the file in `arguments`, with the spills by function if it was compiled here.
using TakeCubin = std::function<void(const cuda::Cubin& cubin, const std::map<std::string, std::int64_t>& spill_bytes)>;
void each_cubin(const Context& context, const Json& arguments, const TakeCubin& take);

/// "mix", "opcodes", "accesses", "tensor_instructions" and "findings" of a kernel's instructions.
Object summarise_code(const std::map<std::uint64_t, std::string>& instructions);

}  // namespace wafer::sass
