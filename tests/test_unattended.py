"""Crashes, a real Litestream, and a real proxy."""

import re
import ssl
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest
from soak import soak
from support import FORTY_LEADS, Server, bearer, eventually, free_port, run, tool

from datasette_agentmem import AgentMem


@contextmanager
def running(*command):
    with subprocess.Popen(list(map(str, command))) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.mark.slow
def test_killing_the_server_loses_no_acknowledged_write(home):
    assert soak(home, rounds=3) > 0


@pytest.mark.slow
def test_litestream_replica_survives_a_kill(home, tmp_path):
    litestream, config = tool("litestream"), tmp_path / "litestream.yml"
    replica, recovered = tmp_path / "replica", tmp_path / "recovered"
    config.write_text(run("agentmem", "--home", home, "litestream", replica).stdout)
    (recovered / "scratch").mkdir(parents=True)

    def exported(home):
        run("agentmem", "--home", home, "export", tmp_path / "export.json")
        return (tmp_path / "export.json").read_text()

    def recover():
        for name in ("agentmem.db", "auth.db", "scratch/main.db"):
            (recovered / name).unlink(missing_ok=True)
            command = [litestream, "restore", "-o", recovered / name, f"file://{replica / name}"]
            if subprocess.run(command).returncode:
                return None
        assert run("agentmem", "--home", tmp_path / "new", "restore", recovered).returncode == 0
        return exported(tmp_path / "new")

    with running(litestream, "replicate", "-config", config), AgentMem(home, owner=True) as owner:
        eventually((replica / "agentmem.db").exists)
        for number in range(200):
            owner.remember(f"Fact {number}")
        owner.scratch_write(FORTY_LEADS)
        live = exported(home)
        eventually(lambda: recover() == live)
        assert [table["name"] for table in owner.call("scratch.schema")["rows"]] == ["leads"]
        owner.scratch_write(["update leads set score = score"])
        assert run("agentmem", "--home", home, "backup", tmp_path / "backup").returncode == 0
    assert "Fact 199" in (after := recover())
    assert after.count('"scratch_row"') == 40
    assert run("agentmem", "--home", tmp_path / "new", "doctor").returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("base", ["/", "/mem/"])
def test_links_cookies_and_approval_behind_a_tls_proxy(home, token, tmp_path, base):
    origin = f"https://localhost:{free_port()}"
    with Server("agentmem", "--home", home, "serve", "--port", 0, "--base-url", base) as server:
        (home / "config.toml").write_text(f'public_url = "{origin}{base}"')
        (tmp_path / "Caddyfile").write_text(
            "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\n"
            f"storage file_system {tmp_path}/caddy\n}}\n"
            f"{origin} {{\nbind 127.0.0.1\n"
            f"reverse_proxy {httpx.URL(server.url).netloc.decode()}\n}}\n"
        )
        with running(tool("caddy"), "run", "--config", tmp_path / "Caddyfile"):
            root = tmp_path / "caddy/pki/authorities/local/root.crt"
            eventually(lambda: list(tmp_path.glob("caddy/certificates/local/localhost/*.crt")))
            trust = ssl.create_default_context(cafile=root)
            with httpx.Client(verify=trust, headers={"Origin": origin}) as phone:

                def propose():
                    with suppress(httpx.TransportError):
                        url = f"{origin}{base}-/agentmem/api/scratch.write"
                        body = {"statements": ["create table a (x)"]}
                        return phone.post(url, json=body, headers=bearer(token)).json()

                waiting = eventually(propose)
                link = run("agentmem", "--home", home, "login").stdout.strip()
                assert all(url.startswith(origin + base) for url in (link, waiting["url"]))
                signed_in = phone.post(link)
                assert {"Secure", "HttpOnly"} <= set(signed_in.headers["set-cookie"].split("; "))
                assert signed_in.headers["location"] == f"{base}-/agentmem"
                for path in ("-/agentmem", "agentmem/memories", "agentmem/cold_contacts"):
                    page = phone.get(origin + base + path)
                    assert page.status_code == 200
                    assert not re.search(r"http://(localhost|127)", page.text)
                approve = f"{origin}{base}-/agentmem/api/approvals.approve"
                body = {"id": waiting["proposal_id"]}
                elsewhere = {"Origin": "https://elsewhere.example"}
                assert phone.post(approve, json=body, headers=elsewhere).status_code == 403
                assert phone.post(approve, json=body).json()["state"] == "applied"
