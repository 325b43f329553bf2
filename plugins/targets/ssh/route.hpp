#pragma once

#include <sys/types.h>

#include <string>

#include <wafer/files.hpp>

#include "endpoint.hpp"

namespace wafer::ssh {

/// An error of the type "connection": a host that cannot be reached, or a link that has failed.
Error connection_error(const std::string& message, std::string hint = {});

/// A stream of bytes to a host's SSH port: a TCP connection, or a socket to the endpoint's proxy command.
class Route {
 public:
  Route(const Context& context, const Endpoint& endpoint, double limit_seconds);
  Route(const Route&) = delete;
  ~Route();

  int socket() const { return socket_.get(); }

  /// What the proxy command has printed since the last call.
  std::string take_remarks();

 private:
  void start_proxy(const std::string& command);

  Descriptor socket_;
  Descriptor remarks_;
  pid_t proxy_ = 0;
};

}  // namespace wafer::ssh
