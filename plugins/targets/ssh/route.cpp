#include "route.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <memory>

#include <fmt/format.h>

namespace wafer::ssh {
namespace {

// Returns 0 or the cause of the failure.
int connect_within(const Context& context, int socket, const addrinfo& address, double limit_seconds) {
  if (::connect(socket, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) return errno;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(limit_seconds);
  for (pollfd watched{socket, POLLOUT, 0}; ::poll(&watched, 1, 50) <= 0;) {
    if (context.cancelled()) throw interruption();
    if (std::chrono::steady_clock::now() > deadline) return ETIMEDOUT;
  }
  int cause = 0;
  socklen_t size = sizeof cause;
  ::getsockopt(socket, SOL_SOCKET, SO_ERROR, &cause, &size);
  return cause;
}

// libssh, when it does not block, tries only a name's first address.
Descriptor connect_to(const Context& context, const Endpoint& endpoint, double limit_seconds) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int failed = ::getaddrinfo(endpoint.hostname.c_str(), endpoint.port.c_str(), &wanted, &first)) {
    throw connection_error(fmt::format("cannot find the host {}: {}", endpoint.hostname, ::gai_strerror(failed)));
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> addresses(first, ::freeaddrinfo);

  int cause = 0;
  for (const addrinfo* address = first; address; address = address->ai_next) {
    Descriptor socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    cause = socket ? connect_within(context, socket.get(), *address, limit_seconds) : errno;
    if (cause != 0) continue;
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return socket;
  }
  throw connection_error(
      fmt::format("cannot connect to {} port {}: {}", endpoint.hostname, endpoint.port, std::strerror(cause)),
      "Check that the machine is up, and that ssh reaches it from here.");
}

}  // namespace

Error connection_error(const std::string& message, std::string hint) {
  return {WAFER_ENVIRONMENT, "connection", message, std::move(hint)};
}

Route::Route(const Context& context, const Endpoint& endpoint, double limit_seconds) {
  if (endpoint.proxy.empty()) {
    socket_ = connect_to(context, endpoint, limit_seconds);
  } else {
    context.log("through " + endpoint.proxy);
    std::filesystem::create_directories(context.folder("config"));  // for a jump host's key
    start_proxy(endpoint.proxy);
  }
}

Route::~Route() {
  ::shutdown(socket_.get(), SHUT_RDWR);
  if (proxy_ == 0) return;
  ::kill(proxy_, SIGKILL);
  ::waitpid(proxy_, nullptr, 0);
}

std::string Route::take_remarks() {
  char buffer[4096];
  const ssize_t count = remarks_ ? ::pread(remarks_.get(), buffer, sizeof buffer, 0) : 0;
  if (count <= 0 || ::ftruncate(remarks_.get(), 0) != 0) return "";
  std::string remarks(buffer, static_cast<std::size_t>(count));
  std::erase(remarks, '\r');
  return remarks.erase(remarks.find_last_not_of('\n') + 1);
}

// It stays in the terminal's process group, where it can ask for a passphrase. It must outlive a Ctrl-C, because the
// order to end the remote job goes through it.
void Route::start_proxy(const std::string& command) {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  ::fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
  remarks_ = Descriptor(::memfd_create("wafer-proxy", MFD_CLOEXEC));
  ::fcntl(remarks_.get(), F_SETFL, O_APPEND);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, remarks_.get(), STDERR_FILENO);
  std::string words[] = {"sh", "-c", "trap '' INT; exec " + command};
  char* argv[] = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int failed = ::posix_spawn(&proxy_, "/bin/sh", &actions, nullptr, argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failed) throw std::system_error(failed, std::generic_category(), "cannot start the proxy command");
}

}  // namespace wafer::ssh
