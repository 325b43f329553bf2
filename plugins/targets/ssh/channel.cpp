#include "channel.hpp"

#include <algorithm>

#include "script.hpp"

namespace wafer::ssh {

Channel::Channel(Session& session, std::string token)
    : token_(std::move(token)), channel_(ssh_channel_new(session.get())) {
  if (!channel_) state_ = State::refused;
  advance();
}

Channel::~Channel() { ssh_channel_free(channel_); }

void Channel::advance() {
  if (state_ == State::opening) {
    const int status = ssh_channel_open_session(channel_);
    if (status != SSH_AGAIN) state_ = status == SSH_OK ? State::requested : State::refused;
  }
  if (state_ == State::requested) {
    std::string command = "exec";
    for (const std::string& word : shell::boot_argv(token_)) command += " " + shell::quote(word);
    const int status = ssh_channel_request_exec(channel_, command.c_str());
    if (status != SSH_AGAIN) state_ = status == SSH_OK ? State::running : State::refused;
  }
}

bool Channel::drained() const {
  if (!writable() || (!ssh_channel_is_eof(channel_) && !ssh_channel_is_closed(channel_))) return false;
  return ssh_channel_poll(channel_, 0) <= 0 && ssh_channel_poll(channel_, 1) <= 0;
}

std::size_t Channel::write(std::string_view data) {
  const auto size = static_cast<std::uint32_t>(std::min<std::size_t>(data.size(), ssh_channel_window_size(channel_)));
  return size == 0 ? 0 : static_cast<std::size_t>(std::max(ssh_channel_write(channel_, data.data(), size), 0));
}

void Channel::end_input() { ssh_channel_send_eof(channel_); }

std::string Channel::read(bool errors) {
  const int available = writable() ? ssh_channel_poll(channel_, errors) : 0;
  std::string data(static_cast<std::size_t>(std::max(available, 0)), '\0');
  if (data.empty()) return data;
  const int count =
      ssh_channel_read_nonblocking(channel_, data.data(), static_cast<std::uint32_t>(data.size()), errors);
  data.resize(static_cast<std::size_t>(std::max(count, 0)));
  return data;
}

}  // namespace wafer::ssh
