#pragma once

#include <string>
#include <vector>

#include "session.hpp"

namespace wafer::ssh {

/// What the known_hosts files say of one host. Where the user's files know it they decide, and otherwise Wafer's does.
/// libssh's own check reads two files only, and knows neither HostKeyAlias nor @revoked.
class HostKeys {
 public:
  HostKeys(const Endpoint& endpoint, std::string own_file);

  /// Those of the known keys come first, so that the host shows a key which can be checked.
  std::string preferred_algorithms() const;

  /// Accepts a known key, records and shows a new host's, and throws for any other.
  void verify(const Context& context, const Key& offered) const;

 private:
  struct Entry {
    Key key;
    std::string file;
    int line;
  };

  void read(const std::string& file);
  void record(const Key& key) const;

  const Endpoint& endpoint_;
  std::string own_file_;
  std::vector<Entry> known_;
  std::vector<Entry> revoked_;
};

}  // namespace wafer::ssh
