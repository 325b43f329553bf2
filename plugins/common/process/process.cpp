#include "process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <sstream>

#include <fmt/format.h>
#include <wafer/files.hpp>

namespace wafer::process {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int kTickMs = 20;
// How long a program has to clean up after SIGTERM.
constexpr auto kGrace = 6s;

struct Pipe {
  Descriptor read;
  Descriptor write;

  Pipe() {
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    read = Descriptor(ends[0]);
    write = Descriptor(ends[1]);
  }
};

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& string) { return string.data(); });
  return pointers;
}

pid_t spawn(const Command& command, int in, int out, int err) {
  std::vector<std::string> argv = command.argv;
  std::vector<std::string> env;
  for (char** entry = environ; *entry; ++entry) {
    if (!command.env.contains({*entry, std::strcspn(*entry, "=")})) env.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.env) env.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int failed = ::posix_spawnp(&pid, argv.at(0).c_str(), &actions, &attributes, pointers_to(argv).data(),
                                    pointers_to(env).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failed) throw environment_error(fmt::format("cannot run {}: {}", argv[0], std::strerror(failed)));
  return pid;
}

/// A running program and our ends of its three streams.
class Child {
 public:
  explicit Child(const Command& command) {
    Pipe in, out, err;
    pid_ = spawn(command, in.read.get(), out.write.get(), err.write.get());
    input_ = std::move(in.write);
    outputs_[0] = std::move(out.read);
    outputs_[1] = std::move(err.read);
    ::fcntl(input_.get(), F_SETFL, O_NONBLOCK);
  }
  Child(const Child&) = delete;
  ~Child() {
    if (pid_ > 0) finish();
  }

  /// Takes the next piece of input, once the last one has gone.
  void refill(const Source& source) {
    if (!input_ || !pending_.empty()) return;
    std::optional<std::string> piece = source ? source() : std::nullopt;
    if (!piece) input_ = Descriptor();
    pending_ = piece_ = std::move(piece).value_or("");
  }

  /// Moves what bytes it can within `wait_ms`. Returns whether there were any.
  bool pump(const StreamHandler& on_output, int wait_ms) {
    pollfd watched[] = {{outputs_[0].get(), POLLIN, 0},
                        {outputs_[1].get(), POLLIN, 0},
                        {pending_.empty() ? -1 : input_.get(), POLLOUT, 0}};
    // Once both outputs have ended, the exit is moments away.
    if (::poll(watched, 3, outputs_[0] || outputs_[1] ? wait_ms : std::min(wait_ms, 1)) <= 0) return false;

    if (watched[2].revents & POLLERR) {
      input_ = Descriptor();
      pending_ = {};
    } else if (watched[2].revents != 0) {
      const ssize_t count = ::write(input_.get(), pending_.data(), pending_.size());
      pending_.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
    for (const int i : {0, 1}) {
      if (watched[i].revents == 0) continue;
      char buffer[1 << 16];
      const ssize_t count = ::read(outputs_[i].get(), buffer, sizeof buffer);
      if (count <= 0) outputs_[i] = Descriptor();
      if (count > 0 && on_output) on_output(i == 0 ? "stdout" : "stderr", {buffer, static_cast<std::size_t>(count)});
    }
    return true;
  }

  bool has_exited() const {
    siginfo_t info{};
    return ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  /// Asks it to stop if it still runs, then kills its group. It is reaped last, so the group's id is still
  /// ours.
  Outcome finish() {
    input_ = Descriptor();
    pending_ = {};
    if (!has_exited()) ::kill(-pid_, SIGTERM);
    for (const auto deadline = Clock::now() + kGrace; !has_exited() && Clock::now() < deadline;) pump({}, kTickMs);
    ::kill(-pid_, SIGKILL);
    int status = 0;
    while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
    pid_ = 0;
    return WIFEXITED(status) ? Outcome{.status = WEXITSTATUS(status)} : Outcome{.signal = WTERMSIG(status)};
  }

 private:
  pid_t pid_ = 0;
  Descriptor input_;
  Descriptor outputs_[2];
  std::string piece_;
  std::string_view pending_;
};

}  // namespace

Outcome run(const Command& command, const Streams& streams, const std::function<bool()>& cancelled) {
  Child child(command);
  const auto started = Clock::now();
  bool timed_out = false;
  Backoff backoff;
  for (bool moved = false; !timed_out && !child.has_exited();) {
    if (cancelled()) throw interruption();
    child.refill(streams.input);
    moved = child.pump(streams.on_output, backoff.next_ms(moved));
    timed_out = command.timeout_seconds &&
                std::chrono::duration<double>(Clock::now() - started).count() > *command.timeout_seconds;
  }
  // What it wrote last fits a pipe's buffer. More than that comes from something that it left running.
  for (int reads = 0; reads < 64 && child.pump(streams.on_output, 0); ++reads) continue;
  Outcome outcome = child.finish();
  outcome.timed_out = timed_out;
  return outcome;
}

std::vector<std::filesystem::path> find_on_path(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "/usr/local/bin:/usr/bin:/bin");
  std::vector<std::filesystem::path> found;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto file = std::filesystem::path(folder) / name;
    if (file.is_absolute() && ::access(file.c_str(), X_OK) == 0) found.push_back(file);
  }
  return found;
}

Captured capture(const Command& command, const std::function<bool()>& cancelled) {
  Captured captured;
  const auto collect = [&](std::string_view stream, std::string_view data) {
    (stream == "stdout" ? captured.out : captured.errors) += data;
  };
  captured.outcome = run(command, {collect}, cancelled);
  return captured;
}

}  // namespace wafer::process
