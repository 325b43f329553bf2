#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "channel.hpp"
#include "job.hpp"
#include "session.hpp"

namespace wafer::ssh {

/// The one connection to a host, which carries all of a command's jobs, one after another.
///
/// The channel for the next job opens while this one runs, so a job costs a single round trip. A further channel runs
/// lifeline.sh. Both ends expect a sign of life every few seconds, and a thread gives it while the caller is busy, as
/// it is when a pager holds up its output. The mutex guards libssh, and is never held while calling out.
class Link {
 public:
  Link(const Context& context, const Json& target);

  /// False once it has been lost, as it is after the laptop has slept.
  bool usable();

  /// Answers the method `run`. If that throws, the remote job has been ended, or will be when the silence has lasted.
  Json run(const Context& context, const Json& request);

 private:
  using Clock = std::chrono::system_clock;  // the one that goes on during sleep

  std::unique_ptr<Channel> open_channel();
  void tend();
  bool is_lost() const;
  void carry(const Context& context, shell::Job& job, std::unique_ptr<Channel>& channel);
  void end_job(Channel& channel);

  std::string name_;
  std::chrono::seconds silence_limit_;
  std::string token_ = shell::random_token();
  int channels_opened_ = 0;
  Session session_;
  std::unique_ptr<Channel> spare_;
  std::unique_ptr<Channel> lifeline_;
  std::string for_lifeline_;
  std::string from_lifeline_;
  std::uint64_t bytes_heard_ = 0;
  Clock::time_point last_heard_ = Clock::now();
  Clock::time_point last_beat_ = Clock::now();
  std::mutex mutex_;
  std::jthread heart_;
};

}  // namespace wafer::ssh
