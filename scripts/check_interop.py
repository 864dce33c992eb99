#!/usr/bin/env python3
"""Runs the real consumers of chirpd's outputs. scripts/check-interop installs them."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from astropy.coordinates import SkyCoord
from gwpy.frequencyseries import FrequencySeries
from gwpy.table import EventTable
from gwpy.timeseries import TimeSeries
from ligo.skymap.io import read_sky_map
from ligo.skymap.postprocess import crossmatch
from pycbc.psd import aLIGOZeroDetHighPower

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


def search(out: Path, *arguments: object) -> list[Candidate]:
    """The candidates, best first."""
    run(CHIRPD, "search", "-o", out, *arguments)
    lines = (out / "candidates.jsonl").read_text().splitlines()
    return sorted(map(json.loads, lines), key=lambda candidate: -candidate["stat"])


def verdict(passed: object, text: str) -> bool:
    print(f"{'ok    ' if passed else 'FAILED'} {text}", flush=True)
    return bool(passed)


def search_simulation(folder: Path) -> Candidate:
    """Leaves frames/ and out/. Vetoes cut H1's triggers into several files, one empty."""
    np.savetxt(folder / "psd.txt", np.column_stack([PSD.sample_frequencies, PSD])[40:-1])
    signal = ["--signal", "9,7", "--snr", 16, f"-spsd.file={folder / 'psd.txt'}"]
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
        events = statmap["foreground"]
        best = np.argmax(events["stat"][:])
        template, stat = events["template_id"][best], events["stat"][best]
        apart_s = max(
            abs(events[f"{ifo}/time"][best] - trigger["gps"])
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
                f"gwpy reads {len(triggers)} triggers from {len(files)} files, with the candidate's",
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
    best = search(folder / "out", *files)[0]
    match, header = localise(folder / "out/coinc" / best["followup"]["coinc_xml"], NGC_4993)
    return verdict(match.searched_prob < 0.9, f"GW170817 and NGC 4993: {describe(match, header)}")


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


def check_phase(folder: Path, args: argparse.Namespace) -> bool:
    """The maps must hold the signals, and cohere better than under the opposite convention."""
    signals = draw_signals(folder / "signals.txt", args.signals)
    (folder / "bank.txt").write_text("mass1 mass2\n6 5\n")
    noise = ["--simulate", 128 + 40 * args.signals, "--detectors", "H1,L1,V1"]
    files = ["--bank", folder / "bank.txt", f"-sinjections.file={folder / 'signals.txt'}"]
    candidates = search(folder / "out", *noise, *files)
    options = ["--waveform", "IMRPhenomD", "--f-low", "24"]
    inside, gain = 0, 0.0
    for signal in signals:
        found = next(c for c in candidates if abs(c["gps"] - signal["tc"]) < 0.1)
        coinc = folder / "out/coinc" / found["followup"]["coinc_xml"]
        opposite = coinc.with_name("opposite.xml")
        opposite.write_text(coinc.read_text().replace('"pycbc"', '"gstlal_inspiral"'))
        source = SkyCoord(signal["ra"], signal["dec"], unit="rad")
        match, header = localise(coinc, source, *options)
        wrong_match, wrong_header = localise(opposite, source, *options)
        inside += match.searched_prob < 0.99
        gain += header["log_bci"] - wrong_header["log_bci"]
        print(
            f"       SNR {found['network_snr']:.0f} at {signal['distance']:.0f} Mpc: "
            f"{describe(match, header)}; conjugated: {wrong_match.searched_prob:.3f}",
            flush=True,
        )
    return verdict(
        inside == len(signals) and gain > 0,
        f"{inside} of {len(signals)} signals are in their 99% regions; the log Bayes factor "
        f"for this phase convention against its conjugate is {gain:.1f}",
    )


CHECKS: dict[str, Callable[[Path, argparse.Namespace], bool]] = {
    "pycbc": check_pycbc,
    "gwpy": check_gwpy,
    "gw170817": check_gw170817,
    "phase": check_phase,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--strain", type=Path, default=Path(), help="folder of GWOSC files")
    parser.add_argument("--signals", type=int, default=4, help="injections in the phase check")
    args = parser.parse_args()
    passed = True
    for name in args.only:
        with tempfile.TemporaryDirectory() as folder:
            passed &= CHECKS[name](Path(folder), args)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
