"""The near end of the tests of targets."""

import os
import subprocess
import sys

from driver import Wafer

PYTHON = os.environ.get("WAFER_PYTHON", sys.executable)


class Laptop(Wafer):
    """The program in an empty project, with no keys, agent, terminal or SSH configuration of the real user's."""

    def __init__(self, folder, **variables):
        self.user_home = folder / "laptop"
        self.ssh_folder = self.user_home / ".ssh"
        self.ssh_folder.mkdir(parents=True)
        self.configure_ssh("")
        (folder / "project").mkdir()
        hidden = {"SSH_AUTH_SOCK": None, "SSH_ASKPASS": None, "CUDA_VISIBLE_DEVICES": "-1"}
        super().__init__(folder / "wafer", folder / "project", HOME=self.user_home, WAFER_PYTHON=PYTHON, **hidden)
        self.env.update(variables)

    def start(self, *words, **options):
        return super().start(*words, **{"stdin": subprocess.DEVNULL, "start_new_session": True, **options})

    def configure_ssh(self, text):
        rest = f"Host *\nUserKnownHostsFile {self.ssh_folder}/known_hosts\nIdentityFile {self.ssh_folder}/none\n"
        (self.ssh_folder / "config").write_text(f"{text}\n{rest}")

    def add(self, server, *words, port=None):
        """Makes the server the default target, named box."""
        host = ["--name", "box", "--host", server.host(port), "--ssh-key", server.key]
        added = self.json("config", "targets", "init", "ssh", *host, "--no-detect", "--default", "--force", *words)
        assert added["exit"] == 0, added
        return self

    def write(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(content)
