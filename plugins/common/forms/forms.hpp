// The forms that docs/plugin-api.md gives to the JSON of evaluators, targets and templates. Their callers check it as
// it arrives, so that an error names the plugin and the key at fault.
#pragma once

#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::forms {

/// What is wrong with a method's reply, such as "'score' must be a number, but is true". Empty if nothing is.
std::string fault_in_reply(const Address& address, const Json& reply);

/// The same for a request.
std::string fault_in_request(const Address& address, const Json& request);

/// A phrase for each key of a sound reply that the form lacks. It may be a later version's, and so is no fault.
std::vector<std::string> unknown_keys(const Context& context, const Address& address, const Json& reply);

/// As Context::call, but it throws if the reply has a fault.
Json call(const Context& context, const Address& address, const Json& request, const Streams& streams = {});

}  // namespace wafer::forms
