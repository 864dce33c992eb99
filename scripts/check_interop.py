#!/usr/bin/env python3
"""Runs the real consumers of chirpd's outputs. scripts/check-interop installs them."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from astropy.coordinates import SkyCoord
from gwpy.frequencyseries import FrequencySeries
from gwpy.table import EventTable
from gwpy.timeseries import TimeSeries
from ligo.skymap.io import events, read_sky_map
from ligo.skymap.postprocess import crossmatch
from pycbc.filter import highpass, matched_filter
from pycbc.psd import aLIGOZeroDetHighPower
from pycbc.waveform import get_fd_waveform

CHIRPD = Path(__file__).resolve().parent.parent / "build/chirpd"
START_S = 1400000000
PSD = aLIGOZeroDetHighPower(8194, 0.25, 10)
NGC_4993 = SkyCoord(197.45, -23.38, unit="deg")

Candidate = dict[str, Any]


def run(*words: object) -> None:
    done = subprocess.run([str(word) for word in words], check=False, capture_output=True)
    if done.returncode != 0:
        sys.exit(f"{words[0]} failed:\n{done.stderr.decode()}")


def peer(name: str) -> Path:
    return Path(sys.executable).parent / name


def followed_up(out: Path) -> list[Candidate]:
    """The candidates so far, best first."""
    path = out / "candidates.jsonl"
    lines = map(json.loads, path.read_text().split("\n")[:-1] if path.exists() else [])
    return sorted((c for c in lines if c["followup"]), key=lambda candidate: -candidate["stat"])


def search(out: Path, *arguments: object) -> list[Candidate]:
    run(CHIRPD, "search", "-o", out, *arguments)
    return followed_up(out)


def serve(out: Path, bank: Path, files: list[Path], gps_s: float) -> list[Candidate]:
    """Replays the files to the daemon, until it has followed up an event at that time."""
    live = out.with_name("live")
    inputs = [f"{ifo}:{live / ifo}" for ifo in ("H1", "L1", "V1")]
    for text in inputs:
        Path(text[3:]).mkdir(parents=True)
    words = [str(CHIRPD), "serve", f"--bank={bank}", "-sservice.listen=", f"-o{out}", *inputs]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as daemon:
        try:
            run(CHIRPD, "replay", "--speed=4", "-o", live, *files)
            for _ in range(120):
                if any(abs(c["gps"] - gps_s) < 0.1 for c in followed_up(out)):
                    break
                time.sleep(0.5)
        finally:
            daemon.terminate()
    return followed_up(out)


def verdict(passed: object, text: str) -> bool:
    print(f"{'ok    ' if passed else 'FAILED'} {text}", flush=True)
    return bool(passed)


def noise_setting(folder: Path) -> str:
    np.savetxt(folder / "psd.txt", np.column_stack([PSD.sample_frequencies, PSD])[40:-1])
    return f"-spsd.file={folder / 'psd.txt'}"


def search_simulation(folder: Path) -> Candidate:
    """Leaves frames/ and out/. Vetoes cut H1's triggers into several files, one empty."""
    signal = ["--signal", "9,7", "--snr", 16, noise_setting(folder)]
    run(CHIRPD, "simulate", "--duration", 1024, *signal, "-o", folder / "frames")
    vetoes = folder / "vetoes.txt"
    vetoes.write_text(f"{START_S + 100} {START_S + 110}\n{START_S + 112} {START_S + 130}\n")
    settings = ["-sbank.mass_min=6", "-sbank.mass_max=12", "-soutput.trigger_threshold=5"]
    return search(folder / "out", *settings, f"-sveto.H1={vetoes}", folder / "frames")[0]


def run_pycbc_chain(out: Path, folder: Path) -> Path:
    bank, coinc, statmap = out / "bank.h5", folder / "coinc.hdf", folder / "statmap.hdf"
    merged = {ifo: folder / f"{ifo}.hdf" for ifo in ("H1", "L1")}
    for ifo, path in merged.items():
        files = ["--trigger-files", *sorted(out.glob(f"triggers/{ifo}-*.h5"))]
        run(peer("pycbc_coinc_mergetrigs"), *files, "--bank-file", bank, "--output-file", path)
    files = ["--trigger-files", *merged.values(), "--template-bank", bank]
    method = ["--pivot-ifo=H1", "--fixed-ifo=L1", "--coinc-threshold=0.002"]
    method += ["--timeslide-interval=0.1", "--ranking-statistic=quadsum", "--sngl-ranking=newsnr"]
    run(peer("pycbc_coinc_findtrigs"), *files, *method, "--output-file", coinc)
    files = ["--coinc-files", coinc, "--output-file", statmap]
    run(peer("pycbc_coinc_statmap"), *files, "--ifos", *merged)
    return statmap


def check_pycbc(folder: Path, _: argparse.Namespace) -> bool:
    ours = search_simulation(folder)
    with h5py.File(run_pycbc_chain(folder / "out", folder)) as statmap:
        found = statmap["foreground"]
        best = np.argmax(found["stat"][:])
        template, stat = found["template_id"][best], found["stat"][best]
        apart_s = max(
            abs(found[f"{ifo}/time"][best] - trigger["gps"])
            for ifo, trigger in ours["detectors"].items()
        )
    return verdict(
        template == ours["template_id"] and apart_s < 1e-6,
        f"PyCBC's loudest: template {template}, reweighted SNR {stat:.2f}; chirpd's: template "
        f"{ours['template_id']}, SNR {ours['network_snr']:.2f}; {apart_s:g} s apart",
    )


def check_gwpy(folder: Path, _: argparse.Namespace) -> bool:
    ours = search_simulation(folder)
    out, trigger = folder / "out", ours["detectors"]["H1"]
    files = sorted(out.glob("triggers/H1-*.h5"))
    triggers = EventTable.read(files, format="hdf5.pycbc_live", ifo="H1")
    empty = sum(len(h5py.File(file)["H1/snr"]) == 0 for file in files)
    found = triggers[np.abs(triggers["end_time"] - trigger["gps"]) < 1e-6]

    strain = TimeSeries.read(next(folder.glob("frames/H-*")), format="hdf5.gwosc")
    wanted = PSD.numpy()[120:4000]
    level = np.mean(strain.psd(4, method="median").crop(30, 1000).value / wanted)

    followup = out / "followup" / ours["followup"]["file"]
    snr = TimeSeries.read(followup, path="H1/snr")
    saved = FrequencySeries.read(followup, path="H1/psd").crop(30, 1000)
    saved_level = np.mean(saved.value / wanted)
    coinc = out / "coinc" / ours["followup"]["coinc_xml"]
    singles = EventTable.read(coinc, tablename="sngl_inspiral", columns=["ifo", "snr"])
    return all(
        [
            verdict(
                np.any(np.abs(found["snr"] - trigger["snr"]) < 1e-4),
                f"gwpy reads {len(triggers)} triggers from {len(files)} files ({empty} empty)",
            ),
            verdict(
                strain.span == (START_S, START_S + 1024) and abs(level - 1) < 0.02,
                f"gwpy reads simulated strain; its PSD is {level:.3f} of that asked for",
            ),
            verdict(
                abs(snr.max().value / trigger["snr"] - 1) < 0.01 and abs(saved_level - 1) < 0.05,
                f"gwpy reads the follow-up: SNR {snr.max().value:.2f}, PSD {saved_level:.3f}",
            ),
            verdict(list(singles["ifo"]) == ["H1", "L1"], "gwpy reads coinc.xml"),
        ]
    )


def check_gwf(folder: Path, _: argparse.Namespace) -> bool:
    """Needs a chirpd that was built with FrameL."""
    for name in ("hdf5", "gwf"):
        run(CHIRPD, "simulate", "--duration=100", f"--format={name}", "-o", folder / name)
    wanted = TimeSeries.read(next(folder.glob("hdf5/H-*")), format="hdf5.gwosc")
    got = TimeSeries.read(next(folder.glob("gwf/H-*")), "H1:GDS-CALIB_STRAIN")
    return verdict(
        got.span == wanted.span and np.array_equal(got.value, wanted.value),
        f"gwpy reads the same {len(got)} samples from simulated GWF as from HDF5",
    )


def localise(coinc: Path, source: SkyCoord, *options: str) -> tuple[Any, dict[str, Any]]:
    """Where the source lies in BAYESTAR's map, and the map's header."""
    folder = coinc.with_suffix("")
    run(peer("bayestar-localize-coincs"), *options, "-o", folder, coinc)
    sky_map = read_sky_map(str(folder / "0.fits"), moc=True)
    return crossmatch(sky_map, source, contours=[0.9]), sky_map.meta


def describe(match: Any, header: dict[str, Any]) -> str:
    return (
        f"90% area {match.contour_areas[0]:.1f} deg2, searched probability "
        f"{match.searched_prob:.2f}, distance {header['distmean']:.0f} +- {header['diststd']:.0f} Mpc"
    )


def check_gw170817(folder: Path, args: argparse.Namespace) -> bool:
    files = sorted(args.strain.glob("?-?1_*-1187008867-32.hdf5"))
    if len(files) != 3:
        return verdict(False, f"{args.strain} lacks GW170817's three 32 s files; give --strain")
    best = search(folder / "search", *files)[0]
    (folder / "bank.txt").write_text(f"mass1 mass2\n{best['mass1']} {best['mass2']}\n")
    online = serve(folder / "serve", folder / "bank.txt", files, best["gps"])[0]
    passed = True
    for name, found in (("search", best), ("serve", online)):
        match, header = localise(folder / name / "coinc" / found["followup"]["coinc_xml"], NGC_4993)
        text = f"GW170817 and NGC 4993, from {name}: {describe(match, header)}"
        passed &= verdict(match.searched_prob < 0.9, text)
    return passed


def draw_signals(path: Path, count: int) -> Any:
    random = np.random.default_rng(1)
    columns = {
        "tc": START_S + 64 + 40 * np.arange(count) + random.random(count),
        "mass1": np.full(count, 6.0),
        "mass2": np.full(count, 5.0),
        "distance": random.uniform(300, 450, count),
        "inclination": np.arccos(random.uniform(0.5, 1, count) * random.choice([-1, 1], count)),
        "dec": np.arcsin(random.uniform(-1, 1, count)),
    }
    for name in ("ra", "polarization", "coa_phase"):
        columns[name] = random.uniform(0, 2 * np.pi, count)
    np.savetxt(path, np.column_stack(list(columns.values())), header=" ".join(columns))
    return np.genfromtxt(path, names=True, ndmin=1)


def pycbc_series(frames: Path, single: Any) -> Any:
    """PyCBC's complex SNR for the template of draw_signals, at the times of a detector's series."""
    times = single.snr_series
    start_s = int(times.epoch) - 24
    strain = TimeSeries.read(next(frames.glob(f"?-{single.detector}_*")), format="hdf5.gwosc")
    strain = highpass(strain.crop(start_s, start_s + 32).to_pycbc(), 15)
    template, _ = get_fd_waveform(
        approximant="IMRPhenomD", mass1=6, mass2=5, f_lower=24, delta_f=strain.delta_f
    )
    template.resize(len(strain) // 2 + 1)
    psd = aLIGOZeroDetHighPower(len(template), strain.delta_f, 10)
    z = matched_filter(template, strain, psd, low_frequency_cutoff=24, high_frequency_cutoff=1000)
    first = round(float(times.epoch - start_s) * z.sample_rate)
    return z.numpy()[first : first + times.data.length]


def match_with_pycbc(frames: Path, coinc: Path) -> tuple[float, float]:
    """Of all detectors' series at once, so that one constant phase is free; and if conjugated."""
    singles = events.open(str(coinc))[0].singles
    ours = np.concatenate([single.snr_series.data.data for single in singles])
    theirs = np.concatenate([pycbc_series(frames, single) for single in singles])
    norm = np.linalg.norm(ours) * np.linalg.norm(theirs)
    return abs(np.vdot(ours, theirs)) / norm, abs(np.dot(ours, theirs)) / norm


def check_signals(folder: Path, args: argparse.Namespace) -> bool:
    """A sky map cannot tell a series from its conjugate, so PyCBC's filter judges the phase."""
    signals, frames = draw_signals(folder / "signals.txt", args.signals), folder / "frames"
    noise = ["--duration", 128 + 40 * args.signals, "--detectors=H1,L1,V1", "--sample-rate=2048"]
    settings = [noise_setting(folder), f"-sinjections.file={folder / 'signals.txt'}"]
    run(CHIRPD, "simulate", *noise, *settings, "-o", frames)
    (folder / "bank.txt").write_text("mass1 mass2\n6 5\n")
    candidates = search(folder / "out", "--bank", folder / "bank.txt", frames)
    passed = True
    for signal in signals:
        found = next(c for c in candidates if abs(c["gps"] - signal["tc"]) < 0.1)
        coinc = folder / "out/coinc" / found["followup"]["coinc_xml"]
        source = SkyCoord(signal["ra"], signal["dec"], unit="rad")
        place, header = localise(coinc, source, "--waveform=IMRPhenomD", "--f-low=24")
        match, conjugated = match_with_pycbc(frames, coinc)
        passed &= verdict(
            place.searched_prob < 0.99 and match > 0.99,
            f"SNR {found['network_snr']:.0f} at {signal['distance']:.0f} Mpc: "
            f"{describe(place, header)}; match with PyCBC {match:.4f} ({conjugated:.2f} conjugated)",
        )
    return passed


CHECKS: dict[str, Callable[[Path, argparse.Namespace], bool]] = {
    "pycbc": check_pycbc,
    "gwpy": check_gwpy,
    "gwf": check_gwf,
    "gw170817": check_gw170817,
    "signals": check_signals,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--strain", type=Path, default=Path(), help="folder of GWOSC files")
    parser.add_argument("--signals", type=int, default=4, help="how many to simulate")
    args = parser.parse_args()
    passed = True
    for name in args.only:
        with tempfile.TemporaryDirectory() as folder:
            passed &= CHECKS[name](Path(folder), args)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
