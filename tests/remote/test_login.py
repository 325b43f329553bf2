"""Whatever works with `ssh NAME`: configuration, jump hosts, keys and host keys."""

import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from problems import is_alive, wait_for
from ssh_server import SshServer, free_port, make_key
from terminal import converse


def block(name, server, *lines, key=None):
    usual = [f"Host {name}", "HostName 127.0.0.1", f"Port {server.port}", f"User {server.user}"]
    return "\n".join([*usual, f"IdentityFile {key or server.key}", *lines, ""])


def reach(laptop, config, **env):
    laptop.configure_ssh(config)
    laptop.run("config", "targets", "init", "ssh", "--host", "gpu", "--no-detect", "--force")
    return laptop.json("targets", "exec", "gpu", "echo $HOME", env=env)


def known_line(server, name=None):
    return f"{name or f'[127.0.0.1]:{server.port}'} {Path(f'{server.host_key}.pub').read_text()}"


def test_an_alias_with_include_and_match(laptop, server):
    (laptop.ssh_folder / "more").write_text(f"Match originalhost gpu\nPort {server.port}\n")
    config = f"Include {laptop.ssh_folder}/mo*\nHost gpu\nHostName 127.0.0.1\nIdentityFile {server.key}"
    assert reach(laptop, config)["stdout"] == f"{server.home}\n"


def test_an_alias_without_openssh_here(laptop, server, tmp_path):
    laptop.run("config", "targets", "init", "ssh", "--host", "gpu", "--no-detect")
    (laptop.ssh_folder / "config").write_text(block("gpu", server, "UserKnownHostsFile /dev/null"))
    assert laptop.json("targets", "exec", "gpu", "echo $HOME", env={"PATH": tmp_path})["stdout"] == f"{server.home}\n"


@pytest.mark.parametrize("nested", [False, True])
def test_two_jumps_go_in_order_and_carry_ctrl_c(laptop, server, tmp_path, nested):
    with (
        SshServer(tmp_path / "second", f"PermitOpen 127.0.0.1:{server.port}") as second,
        SshServer(tmp_path / "first", f"PermitOpen 127.0.0.1:{second.port}") as first,
    ):
        config = block("one", first) + block("two", second, "ProxyJump one" if nested else "")
        config += block("gpu", server, "ProxyJump two" if nested else "ProxyJump one,two")
        assert reach(laptop, config)["stdout"] == f"{server.home}\n"
        assert len((laptop.home / "config/known_hosts").read_text().splitlines()) == 3
        assert not (laptop.ssh_folder / "known_hosts").exists()

        process = laptop.start("run", "-t", "gpu", "echo $$; exec sleep 600")
        pid = int(process.stdout.readline())
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()
        assert (process.returncode, is_alive(pid)) == (130, False)

        (laptop.ssh_folder / "known_hosts").write_text(known_line(server, f"[127.0.0.1]:{first.port}"))
        (laptop.home / "config/known_hosts").unlink()
        assert "HAS CHANGED" in reach(laptop, config)["error"]["hint"]


def test_a_proxy_command_and_a_circle(laptop, server):
    proxy = f"ProxyCommand ssh -F {laptop.ssh_folder}/config -o StrictHostKeyChecking=no -W %h:%p hop"
    assert reach(laptop, block("hop", server) + block("gpu", server, proxy))["exit"] == 0
    circle = block("a", server, "ProxyJump gpu") + block("gpu", server, "ProxyJump a")
    assert "circle" in reach(laptop, circle)["error"]["message"]


@pytest.mark.parametrize("form", [("rsa", ""), ("rsa", "", "-m", "PEM"), ("ecdsa", ""), ("ecdsa", "", "-m", "PKCS8")])
def test_kinds_of_key(laptop, server, tmp_path, form):
    server.authorize(key := make_key(tmp_path / "key", *form))
    assert reach(laptop, block("gpu", server, key=key))["exit"] == 0


def test_an_agent_unless_only_named_keys_may_be_used(laptop, server, tmp_path):
    address, other = tmp_path / "agent", make_key(tmp_path / "other")
    with subprocess.Popen(["ssh-agent", "-D", "-a", address], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_for(address.exists)
            subprocess.run(["ssh-add", "-q", server.key], env={**os.environ, "SSH_AUTH_SOCK": str(address)}, check=True)
            assert reach(laptop, block("gpu", server, key=other), SSH_AUTH_SOCK=address)["exit"] == 0
            assert reach(laptop, block("gpu", server, f"IdentityAgent {address}", key=other))["exit"] == 0
            refused = reach(laptop, block("gpu", server, "IdentitiesOnly yes", key=other), SSH_AUTH_SOCK=address)
            assert (refused["error"]["type"], str(other) in refused["error"]["hint"]) == ("authentication", True)
        finally:
            agent.terminate()


def test_a_passphrase(laptop, server, tmp_path):
    server.authorize(key := make_key(tmp_path / "key", "ed25519", "open sesame"))
    config = block("gpu", server, key=key)
    assert "needs a passphrase" in reach(laptop, config)["error"]["hint"]

    answers = [("Passphrase for", "wrong"), ("Passphrase for", "open sesame")]
    status, screen = converse(laptop, ["run", "-t", "gpu", "echo inside"], answers)
    assert (status, "inside" in screen, "sesame" in screen) == (0, True, False)

    (tmp_path / "ask").write_text("#!/bin/sh\necho open sesame\n")
    (tmp_path / "ask").chmod(0o755)
    assert reach(laptop, config, SSH_ASKPASS=tmp_path / "ask")["exit"] == 0


@pytest.mark.parametrize("kind", ["ed25519", "rsa"])
def test_a_certificate(laptop, tmp_path, kind):
    authority, key = make_key(tmp_path / "authority"), make_key(tmp_path / "key", kind)
    with SshServer(tmp_path / "server", f"TrustedUserCAKeys {authority}.pub") as server:
        assert reach(laptop, block("gpu", server, key=key))["exit"] == 3
        subprocess.run(["ssh-keygen", "-q", "-s", authority, "-I", "id", "-n", server.user, f"{key}.pub"], check=True)
        assert reach(laptop, block("gpu", server, key=key))["exit"] == 0
        shutil.move(f"{key}-cert.pub", tmp_path / "elsewhere")
        assert reach(laptop, block("gpu", server, f"CertificateFile {tmp_path}/elsewhere", key=key))["exit"] == 0


def test_a_password_is_asked_for_three_times(laptop, tmp_path):
    with SshServer(tmp_path / "server", "PasswordAuthentication yes") as server:
        config = block("gpu", server, key=tmp_path / "none").replace(f"User {server.user}", "User no-such-user")
        assert "no terminal" in reach(laptop, config)["error"]["hint"]
        status, screen = converse(laptop, ["run", "-t", "gpu", "true"], [("password:", "guess")] * 3)
        assert (status, "guess" in screen, server.log.read_text().count("Failed password")) == (3, False, 3)


def test_a_new_host_key_is_shown_and_recorded_and_a_changed_one_refused(laptop, tmp_path):
    port = free_port()
    with SshServer(tmp_path / "old", port=port) as old:
        fingerprint = subprocess.check_output(["ssh-keygen", "-lf", old.host_key], text=True).split()[1]
        assert fingerprint in reach(laptop, block("gpu", old))["warnings"][0]
        assert reach(laptop, block("gpu", old))["warnings"] == []
    with SshServer(tmp_path / "new", port=port) as new:
        error = reach(laptop, block("gpu", new, "StrictHostKeyChecking no"))["error"]
        assert (error["type"], new.logins()) == ("host_key", 0)
        subprocess.run(error["hint"].partition("run: ")[2], shell=True, check=True, capture_output=True)
        assert reach(laptop, block("gpu", new))["exit"] == 0


def test_the_users_known_hosts_decide(laptop, server):
    known = laptop.ssh_folder / "known_hosts"
    strict = block("gpu", server, "StrictHostKeyChecking yes")
    assert reach(laptop, strict)["error"]["type"] == "host_key"
    known.write_text("# a comment\n\n" + known_line(server))
    subprocess.run(["ssh-keygen", "-H", "-f", known], check=True, capture_output=True)
    assert reach(laptop, strict)["warnings"] == []
    known.write_text(known_line(server, "other,stable-*").replace("\n", "\r\n"))
    assert reach(laptop, strict + "HostKeyAlias stable-name")["exit"] == 0
    known.write_text("@revoked " + known_line(server, "*"))
    assert "revoked" in reach(laptop, block("gpu", server))["error"]["message"]
    known.write_text(f"[127.0.0.1]:{server.port} {Path(f'{server.key}.pub').read_text()}")
    assert "has changed" in reach(laptop, block("gpu", server))["error"]["message"]
    assert not (laptop.home / "config/known_hosts").exists()


def test_a_host_known_by_its_second_key(laptop, tmp_path):
    second = make_key(tmp_path / "rsa", "rsa")
    with SshServer(tmp_path / "server", f"HostKey {second}") as server:
        (laptop.ssh_folder / "known_hosts").write_text(f"[127.0.0.1]:{server.port} {Path(f'{second}.pub').read_text()}")
        assert reach(laptop, block("gpu", server))["warnings"] == []


def test_a_host_that_does_not_answer(laptop):
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        config = f"Host gpu\nHostName 127.0.0.1\nPort {mute.getsockname()[1]}\nConnectTimeout 1"
        assert "refused" in reach(laptop, config)["error"]["message"]
        mute.listen()
        assert "did not answer within 1 s" in reach(laptop, config)["error"]["message"]


@pytest.mark.parametrize("host", ["-oProxyCommand=x", "a b", "a;b", "$(x)@a", "a:0", "a:99999", "a:x", "me@", "a:"])
def test_a_host_that_is_none(laptop, host):
    assert laptop.json("config", "targets", "init", "ssh", f"--host={host}", "--no-detect")["exit"] == 2
