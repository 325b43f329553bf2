#pragma once

#include <string>
#include <string_view>

#include "session.hpp"

namespace wafer::ssh {

/// A remote shell that waits for its script. No call blocks, so several open within the same round trips.
class Channel {
 public:
  Channel(Session& session, std::string token);
  Channel(const Channel&) = delete;
  ~Channel();

  /// What marks the processes that it starts.
  const std::string& token() const { return token_; }

  /// Takes the next step of opening, if the host has answered the last.
  void advance();
  bool refused() const { return state_ == State::refused; }
  bool writable() const { return state_ == State::requested || state_ == State::running; }
  /// Whether the remote side has ended and all its output has been read.
  bool drained() const;

  /// Returns how much of `data` has gone.
  std::size_t write(std::string_view data);
  void end_input();
  /// What has arrived on stdout or stderr.
  std::string read(bool errors);

 private:
  enum class State { opening, requested, running, refused };

  std::string token_;
  ssh_channel channel_;
  State state_ = State::opening;
};

}  // namespace wafer::ssh
