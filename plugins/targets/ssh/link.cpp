#include "link.hpp"

#include <libssh/server.h>

#include <algorithm>

#include <fmt/format.h>

#include "process.hpp"

namespace wafer::ssh {
namespace {

using namespace std::chrono_literals;

// For the login scripts and the target's setup.
constexpr auto kStartLimit = 300s;
// A host that allows few sessions frees one a moment after it has closed.
constexpr auto kReopenLimit = 3s;
// The five seconds that a job has to clean up, and some to spare.
constexpr auto kEndLimit = 8s;

}  // namespace

Link::Link(const Context& context, const Json& target)
    : name_(text(target, "name")),
      silence_limit_(context.setting("ssh.silence_seconds").as_int64()),
      session_(context, resolve(context, target)),
      spare_(open_channel()),
      lifeline_(std::make_unique<Channel>(session_, "lifeline")),
      for_lifeline_(shell::Script()
                        .set("w_link", token_)
                        .set("w_limit", std::to_string(silence_limit_.count()))
                        .add(shell::end_job_sh)
                        .add(read_file(context.folder("plugin") / "lifeline.sh"))
                        .line()),
      heart_([this](const std::stop_token& stop) {
        std::condition_variable_any alarm;
        for (std::unique_lock lock(mutex_);
             !alarm.wait_for(lock, stop, 250ms, [&] { return stop.stop_requested(); });) {
          tend();
        }
      }) {}

bool Link::usable() {
  const std::lock_guard lock(mutex_);
  tend();
  return !is_lost() && !(lifeline_->writable() && lifeline_->drained());
}

Json Link::run(const Context& context, const Json& request) {
  shell::Job job(context, request);
  std::unique_lock lock(mutex_);
  std::unique_ptr<Channel> channel = std::exchange(spare_, open_channel());
  lock.unlock();
  try {
    carry(context, job, channel);
  } catch (...) {
    lock.lock();
    end_job(*channel);
    channel.reset();
    throw;
  }
  lock.lock();
  channel.reset();
  lock.unlock();
  return job.outcome();
}

std::unique_ptr<Channel> Link::open_channel() {
  return std::make_unique<Channel>(session_, fmt::format("{}-{}-", token_, ++channels_opened_));
}

// All that goes on besides the job.
void Link::tend() {
  if (is_lost()) return;
  spare_->advance();
  lifeline_->advance();
  from_lifeline_ += lifeline_->read(false);
  lifeline_->read(true);

  const Clock::time_point now = Clock::now();
  if (std::chrono::abs(now - last_beat_) > std::min<Clock::duration>(5s, Clock::duration(silence_limit_) / 6)) {
    last_beat_ = now;
    ssh_send_keepalive(session_.get());
    if (lifeline_->writable()) for_lifeline_ += "beat\n";
  }
  if (lifeline_->writable()) for_lifeline_.erase(0, lifeline_->write(for_lifeline_));
  ssh_blocking_flush(session_.get(), 0);
  if (std::exchange(bytes_heard_, session_.bytes_received()) != session_.bytes_received()) last_heard_ = now;
}

bool Link::is_lost() const { return !session_.connected() || Clock::now() - last_heard_ > silence_limit_; }

void Link::carry(const Context& context, shell::Job& job, std::unique_ptr<Channel>& channel) {
  const Clock::time_point began = Clock::now();
  std::optional<std::string> piece = "";
  std::string_view unsent;
  bool has_sent = false;
  bool input_ended = false;
  process::Backoff backoff;
  while (!job.finished()) {
    if (context.cancelled()) throw interruption();
    if (!job.started() && Clock::now() - began > kStartLimit) {
      throw environment_error(
          fmt::format("the login scripts or the setup of '{}' did not end within {} s", name_, kStartLimit.count()));
    }
    if (piece && unsent.empty() && (piece = job.read())) unsent = *piece;

    std::unique_lock lock(mutex_);
    const std::uint64_t heard = session_.bytes_received();
    tend();
    channel->advance();
    const std::size_t sent = channel->writable() && !session_.has_unsent() ? channel->write(unsent) : 0;
    unsent.remove_prefix(sent);
    has_sent |= sent > 0;
    if (channel->writable() && !piece && !std::exchange(input_ended, true)) channel->end_input();
    const std::string out = channel->read(false);
    const std::string errors = channel->read(true);

    if (out.empty() && errors.empty()) {
      if (is_lost()) {
        throw connection_error(fmt::format("lost the connection to '{}'", name_),
                               "A command that ran there has been ended, or soon will be. Detached jobs go on, and no "
                               "file is left half written.");
      }
      if (channel->drained()) return;
      if (channel->refused()) {
        if (has_sent || Clock::now() - began > kReopenLimit)
          throw connection_error(fmt::format("'{}' refuses to run commands", name_));
        channel = std::exchange(spare_, open_channel());
      }
      session_.wait(backoff.next_ms(sent > 0 || session_.bytes_received() != heard));
    } else {
      backoff.next_ms(true);
    }
    lock.unlock();
    if (!out.empty()) job.receive("stdout", out);
    if (!errors.empty()) job.receive("stderr", errors);
  }
}

// Without a lifeline, the job ends itself once the connection has closed.
void Link::end_job(Channel& channel) {
  from_lifeline_.clear();
  for_lifeline_ += fmt::format("end {}\n", channel.token());
  const Clock::time_point deadline = Clock::now() + kEndLimit;
  while (!is_lost() && !lifeline_->refused() && !lifeline_->drained() && channel.writable() &&
         Clock::now() < deadline && from_lifeline_.find("ended") == std::string::npos) {
    session_.wait(10);
    tend();
    channel.read(false);
    channel.read(true);
  }
}

}  // namespace wafer::ssh
