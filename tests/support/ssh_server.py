"""A real OpenSSH server on loopback, with keys and a home folder of its own."""

import getpass
import os
import shutil
import socket
import subprocess
from pathlib import Path

from problems import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def make_key(path, kind="ed25519", passphrase="", *options):
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", path, *options], check=True)
    return Path(path)


class SshServer:
    """`options` are lines of sshd_config. `prefix` is a command that runs sshd, as in another network namespace."""

    def __init__(self, folder, *options, port=None, prefix=(), variables=None):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.home.mkdir(parents=True)
        self.user = getpass.getuser()
        self.port = port or free_port()
        self.key = make_key(self.folder / "client")
        self.host_key = make_key(self.folder / "host")
        self.authorize(self.key)
        self.log = self.folder / "log"
        self.log.touch()

        environment = " ".join(f'"{name}={value}"' for name, value in {"HOME": self.home, **(variables or {})}.items())
        config = self.folder / "sshd_config"
        usual = [
            f"ListenAddress 127.0.0.1:{self.port}",
            f"HostKey {self.host_key}",
            f"AuthorizedKeysFile {self.folder}/authorized_keys",
            f"SetEnv {environment}",
            *("PidFile none", "StrictModes no", "UsePAM no", "PermitRootLogin prohibit-password", "LogLevel VERBOSE"),
            *("PasswordAuthentication no", "KbdInteractiveAuthentication no", "MaxStartups 100"),
        ]
        config.write_text("".join(f"{line}\n" for line in [*options, *usual]))
        if os.getuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        program = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin")
        self._process = subprocess.Popen([*prefix, program, "-D", "-f", config, "-E", self.log])
        wait_for(lambda: "listening" in self.log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, self.log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()

    def host(self, port=None):
        return f"{self.user}@127.0.0.1:{port or self.port}"

    def authorize(self, key):
        with open(self.folder / "authorized_keys", "a") as keys:
            keys.write(Path(f"{key}.pub").read_text())

    def logins(self):
        return self.log.read_text().count("Accepted publickey")
