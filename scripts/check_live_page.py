"""Watch a running daemon's page in Chromium, and give its metrics to promtool.

Usage: check_live_page.py CHIRPD FOLDER. scripts/check-operations installs what it needs.
"""

import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

PATIENCE_S = 120
SETTINGS = """
service = { listen = "127.0.0.1:0"; };
early_warning = { frequencies = "38"; };
serve = { timeout = 0.5; };
alert = { command = ["true"]; snr = 15; };
"""
# A weak merger that a louder one updates, and two neutron stars.
SIGNALS = """tc mass1 mass2 distance ra dec inclination polarization coa_phase
1400000100 30 30 2500 0 1.57 0 0 0
1400000105 10 10 500 0 1.57 0 0 0
1400000200 1.4 1.4 60 0 1.57 0 0 0
"""


def start_daemon(chirpd: Path, folder: Path) -> tuple[subprocess.Popen[bytes], str]:
    (folder / "chirpd.cfg").write_text(SETTINGS)
    (folder / "bank.txt").write_text("mass1 mass2\n30 30\n10 10\n1.4 1.4\n")
    frames = []
    for detector in ("H1", "L1", "V1"):
        (folder / "live" / detector).mkdir(parents=True)
        frames.append(f"{detector}:live/{detector}")
    log = folder / "log.txt"
    with log.open("w") as file:
        daemon = subprocess.Popen(
            [chirpd, "serve", "-c", "chirpd.cfg", "--bank", "bank.txt", "-o", "out", *frames],
            cwd=folder,
            stdout=file,
            stderr=file,
        )
    while not (said := re.search(r"status page at (\S+)\n", log.read_text())):
        if daemon.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(0.05)
    return daemon, said[1]


def replay(chirpd: Path, folder: Path) -> None:
    """Feed the daemon 240 s of strain, from which V1 drops out half way."""
    (folder / "signals.txt").write_text(SIGNALS)
    simulate = "simulate --sample-rate 2048 -s injections.file=signals.txt -o strain"
    for command in (
        f"{simulate} --detectors H1,L1 --duration 240",
        f"{simulate} --detectors V1 --duration 120",
        "replay --speed 20 -o live strain",
    ):
        subprocess.run([chirpd, *command.split()], cwd=folder, check=True, capture_output=True)


def check_metrics(page: Page) -> None:
    metrics = page.request.get(f"{page.url}metrics").body()
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)


def check_searching(page: Page, folder: Path) -> None:
    expect(page.locator("#state")).to_have_text("searching")
    expect(page.locator("#position")).to_contain_text("GPS 1400000239")
    expect(page.locator("[data-detector=H1]")).to_contain_text(re.compile(r"\d{3} Mpc.*searched"))
    expect(page.locator("[data-detector=V1]")).to_contain_text("no data")
    expect(page.locator("#range path")).to_have_count(3)
    expect(page.locator("#latency path")).to_have_attribute("d", re.compile(r"^M[\d. h]+L"))
    for mark in ("alert level", "update", "early warning"):
        expect(page.locator("#candidates .tag", has_text=mark).first).to_be_visible()
    page.screenshot(path=folder / "light.png", full_page=True)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    page.wait_for_timeout(1500)
    page.screenshot(path=folder / "dark-phone.png", full_page=True)


def check_refused_reload(page: Page, daemon: subprocess.Popen[bytes], folder: Path) -> None:
    (folder / "chirpd.cfg").write_text('alert = { far = "<b>often</b>"; };')
    daemon.send_signal(signal.SIGHUP)
    expect(page.locator("#notices")).to_contain_text("not '<b>often</b>'")


def watch(page: Page, chirpd: Path, folder: Path) -> None:
    """The page is loaded once, so all that it shows after `starting` it has fetched itself."""
    errors: list[str] = []
    requests: list[str] = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    daemon, url = start_daemon(chirpd, folder)
    try:
        page.goto(url)
        expect(page.locator("#state")).to_have_text("starting")
        check_metrics(page)
        replay(chirpd, folder)
        check_searching(page, folder)
        check_metrics(page)
        check_refused_reload(page, daemon, folder)
        assert not errors, errors
        assert all(request.startswith(url) for request in requests), requests
    finally:
        daemon.terminate()
        daemon.wait()
    expect(page.locator("#state")).to_have_text("no answer")


def main() -> None:
    chirpd, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        watch(browser.new_page(viewport={"width": 1200, "height": 700}), chirpd, folder)
    print(f"The page and the metrics pass; screenshots are in {folder}")


if __name__ == "__main__":
    main()
