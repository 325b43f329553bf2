#include "login.hpp"

#include <fmt/ranges.h>

#include "process.hpp"

namespace wafer::ssh {
namespace {

constexpr int kTries = 3;
constexpr double kAskpassSeconds = 180;

bool is_readable(const std::string& path) { return ::access(path.c_str(), R_OK) == 0; }

// Without a callback, OpenSSL would ask on the terminal by itself.
Key read_private_key(const std::string& file, const std::string& passphrase, bool* is_locked = nullptr) {
  const auto on_locked = [](const char*, char*, std::size_t, int, int, void* flag) {
    if (flag) *static_cast<bool*>(flag) = true;
    return -1;
  };
  ssh_key key = nullptr;
  ssh_pki_import_privkey_file(file.c_str(), passphrase.empty() ? nullptr : passphrase.c_str(), on_locked, is_locked,
                              &key);
  return Key(key);
}

class Login {
 public:
  Login(const Context& context, Session& session, const Endpoint& endpoint)
      : context_(context), session_(session), ssh_(session.get()), endpoint_(endpoint) {}

  bool with_keys() {
    std::vector<std::string> locked;
    bool needs_agent = !endpoint_.identities_only;
    for (const std::string& file : endpoint_.identities) {
      if (!is_readable(file) && !is_readable(file + ".pub")) continue;
      bool is_locked = false;
      const bool usable = read_private_key(file, "", &is_locked) != nullptr;
      if (usable && with_key(file, "")) return true;
      if (is_locked) locked.push_back(file);
      if (!usable && !is_locked) tried_.push_back(file + " (not a private key that libssh reads)");
      needs_agent |= !usable;
    }
    if (needs_agent && with_agent()) return true;
    for (const std::string& file : locked) {
      if (with_locked_key(file)) return true;
    }
    return false;
  }

  bool with_questions() {
    if (ssh_userauth_list(ssh_, nullptr) == 0 && succeeds([&] { return ssh_userauth_none(ssh_, nullptr); }))
      return true;
    for (int tries = 0; tries < kTries && offers(SSH_AUTH_METHOD_INTERACTIVE); ++tries) {
      const auto outcome = answer_questions();
      if (!outcome) break;
      if (*outcome) return true;
    }
    for (int tries = 0; tries < kTries && offers(SSH_AUTH_METHOD_PASSWORD); ++tries) {
      const auto password = ask(fmt::format("{}@{}'s password: ", endpoint_.user, endpoint_.hostname));
      if (tries == 0)
        tried_.emplace_back(password ? "a password" : "no password, since there is no terminal to ask on");
      if (!password) break;
      if (succeeds([&] { return ssh_userauth_password(ssh_, nullptr, password->c_str()); }, true)) return true;
    }
    return false;
  }

  Error refusal() const {
    return {WAFER_ENVIRONMENT, "authentication",
            fmt::format("{} refused to log {} in", endpoint_.destination.host, endpoint_.user),
            (tried_.empty() ? "There was no key to try." : fmt::format("Tried {}.", fmt::join(tried_, ", "))) +
                " Name a key with --ssh-key or in ~/.ssh/config, or add one to your agent with ssh-add."};
  }

 private:
  int status_of(const std::function<int()>& step, bool slow = false) {
    const int status = session_.await(context_, SSH_AUTH_AGAIN, step, slow);
    if (!session_.connected()) {
      throw connection_error(
          fmt::format("{} hung up during the login: {}", endpoint_.destination.host, ssh_get_error(ssh_)),
          refusal().hint());
    }
    return status;
  }

  bool succeeds(const std::function<int()>& step, bool slow = false) {
    return status_of(step, slow) == SSH_AUTH_SUCCESS;
  }

  bool offers(int method) const { return (ssh_userauth_list(ssh_, nullptr) & method) != 0; }

  std::optional<std::string> ask(const std::string& question) const {
    if (!endpoint_.may_ask) return std::nullopt;
    const char* program = std::getenv("SSH_ASKPASS");
    const char* required = std::getenv("SSH_ASKPASS_REQUIRE");
    const std::string rule = required ? required : "";
    if (!program || (rule != "force" && rule != "prefer")) {
      if (auto typed = context_.ask(question, true); typed || !program || rule == "never") return typed;
    }
    const auto answer = process::capture({.argv = {program, question}, .timeout_seconds = kAskpassSeconds},
                                         [&] { return context_.cancelled(); });
    if (answer.outcome.status != 0) return std::nullopt;
    return answer.out.substr(0, answer.out.find_first_of("\r\n"));
  }

  std::vector<std::string> certificates_for(const std::string& file) const {
    std::vector<std::string> files = endpoint_.certificates;
    files.push_back(file + "-cert.pub");
    std::erase_if(files, [](const std::string& path) { return !is_readable(path); });
    return files;
  }

  bool with_key(const std::string& file, const std::string& passphrase) {
    tried_.push_back(file);
    std::vector<std::string> certificates = certificates_for(file);
    certificates.emplace_back();
    for (const std::string& certificate : certificates) {
      const Key key = read_private_key(file, passphrase);
      ssh_key signed_key = nullptr;
      if (!certificate.empty() && ssh_pki_import_cert_file(certificate.c_str(), &signed_key) != SSH_OK) continue;
      if (signed_key && ssh_pki_copy_cert_to_privkey(Key(signed_key).get(), key.get()) != SSH_OK) continue;
      if (succeeds([&] { return ssh_userauth_publickey(ssh_, nullptr, key.get()); })) return true;
    }
    return false;
  }

  bool with_agent() {
    if (endpoint_.agent.empty()) return false;
    tried_.emplace_back("the agent's keys");
    ssh_options_set(ssh_, SSH_OPTIONS_IDENTITY_AGENT, endpoint_.agent.c_str());
    return succeeds([&] { return ssh_userauth_agent(ssh_, nullptr); }, true);
  }

  bool with_locked_key(const std::string& file) {
    // No passphrase is asked for a key that the host would not take.
    ssh_key half = nullptr;
    if (certificates_for(file).empty() && ssh_pki_import_pubkey_file((file + ".pub").c_str(), &half) == SSH_OK) {
      const Key public_key(half);
      if (!succeeds([&] { return ssh_userauth_try_publickey(ssh_, nullptr, half); })) {
        tried_.push_back(file);
        return false;
      }
    }
    int tries = 0;
    for (; tries < kTries; ++tries) {
      const auto passphrase = ask(fmt::format("Passphrase for {}: ", file));
      if (!passphrase || passphrase->empty()) break;
      if (read_private_key(file, *passphrase)) return with_key(file, *passphrase);
    }
    tried_.push_back(file + (tries == 0 ? " (it needs a passphrase, and none was given)" : " (wrong passphrase)"));
    return false;
  }

  /// Whether the host took the answers. No value if it asked nothing, or nobody answered.
  std::optional<bool> answer_questions() {
    std::optional<bool> outcome;
    int status = 0;
    while ((status = status_of([&] { return ssh_userauth_kbdint(ssh_, nullptr, nullptr); }, true)) == SSH_AUTH_INFO) {
      if (const char* note = ssh_userauth_kbdint_getinstruction(ssh_); note && *note) context_.tell(note);
      for (unsigned i = 0; static_cast<int>(i) < ssh_userauth_kbdint_getnprompts(ssh_); ++i) {
        const auto answer =
            ask(fmt::format("({}) {}", endpoint_.hostname, ssh_userauth_kbdint_getprompt(ssh_, i, nullptr)));
        if (!answer) {
          tried_.emplace_back("no answer to its questions, since there is no terminal to ask on");
          throw refusal();
        }
        ssh_userauth_kbdint_setanswer(ssh_, i, answer->c_str());
        outcome = false;
      }
    }
    return status == SSH_AUTH_SUCCESS ? std::optional(true) : outcome;
  }

  const Context& context_;
  Session& session_;
  ssh_session ssh_;
  const Endpoint& endpoint_;
  std::vector<std::string> tried_;
};

}  // namespace

void log_in(const Context& context, Session& session, const Endpoint& endpoint) {
  Login login(context, session, endpoint);
  if (!login.with_keys() && !login.with_questions()) throw login.refusal();
}

}  // namespace wafer::ssh
