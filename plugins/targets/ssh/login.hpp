#pragma once

#include "session.hpp"

namespace wafer::ssh {

/// Tries what needs no typing first: keys and their certificates, then the agent. Then come keys with a passphrase,
/// and last the host's own questions and a password. Throws with a list of what it tried.
void log_in(const Context& context, Session& session, const Endpoint& endpoint);

}  // namespace wafer::ssh
