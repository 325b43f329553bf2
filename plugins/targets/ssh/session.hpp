#pragma once

#include <libssh/libssh.h>

#include <cstdint>
#include <functional>
#include <memory>

#include "endpoint.hpp"
#include "route.hpp"

namespace wafer::ssh {

struct KeyCloser {
  void operator()(ssh_key key) const { ssh_key_free(key); }
};
using Key = std::unique_ptr<ssh_key_struct, KeyCloser>;

/// A connection whose host has been verified and which has logged in.
/// libssh runs without blocking, so that every wait has a limit and can be interrupted.
class Session {
 public:
  Session(const Context& context, const Endpoint& endpoint);
  Session(const Session&) = delete;

  ssh_session get() const { return session_.get(); }
  bool connected() const { return ssh_is_connected(get()) != 0; }
  bool has_unsent() const { return (ssh_get_poll_flags(get()) & SSH_WRITE_PENDING) != 0; }
  std::uint64_t bytes_received() const { return counters_.in_bytes; }

  /// Sleeps until the socket is ready for libssh, or the time is up.
  void wait(int milliseconds) const;

  /// Repeats a call of libssh for as long as it returns `again`, and returns what it then does.
  /// `slow` is for a step in which a person takes part.
  int await(const Context& context, int again, const std::function<int()>& step, bool slow = false);

 private:
  struct Closer {
    void operator()(ssh_session session) const;
  };

  std::string host_;
  double limit_seconds_;
  Route route_;
  ssh_counter_struct counters_{};
  std::unique_ptr<ssh_session_struct, Closer> session_;
};

}  // namespace wafer::ssh
