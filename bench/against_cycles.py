#!/usr/bin/python3
"""Measures a still of the example room against Blender Cycles with Open Image Denoise.

Usage: bench/against_cycles.py KILN OIDN_LIBRARY [--size WxH] [--stride N] [--truth SAMPLES]
                               [--times N] [--keep FOLDER]

It needs `blender`, and the path of libOpenImageDenoise.so in version 2. Both renderers get the same
flat, diffuse triangles, lit by the sun and the sky. Cycles runs with twice the samples each time,
until it has had --times Kiln's CPU time. Kiln's time is that of its whole command, with the solve
and no denoiser. That of Cycles leaves out loading the scene, and includes the denoiser.

Errors are taken at every --stride'th pixel, as bench/stills.py takes them, against twice --truth
samples of `--method path`. The detail is the twentieth of those pixels that other surfaces within
15 cm occlude the most. The exit status is 1 if Cycles ends with less error by either measure.
"""

import argparse
import ctypes
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from stills import Bench, Pixels, View, fixed_pixels, pixel_errors

ROOM = Path(__file__).resolve().parent.parent / "examples/room/room.obj"
CAMERA = "--eye 1.7,1.35,2 --look-at -0.5,1.05,-1.3 --fov 52"
LIGHT = "--sun 1,0.55,0.4 --sun-irradiance 7,6.2,5 --sky 1.5,1.9,2.5"
TEXTURE_COLOR = "0.5 0.35 0.2"
DETAIL_SHARE, FIRST_SAMPLES = 0.05, 4
OIDN_CPU, OIDN_FLOAT3 = 1, 3


def write_plain_room(path: Path) -> None:
    """Without the textures, smooth normals and lamps, which the two would treat differently."""
    lines = [f"mtllib {path.stem}.mtl"]
    for key, *words in map(str.split, filter(None, ROOM.read_text().splitlines())):
        if key in ("v", "usemtl"):
            lines.append(" ".join([key, *words]))
        elif key == "f":
            first, *others = (word.split("/")[0] for word in words)
            lines += [f"f {first} {a} {b}" for a, b in zip(others, others[1:])]
    path.write_text("\n".join(lines) + "\n")
    materials = ROOM.with_suffix(".mtl").read_text().splitlines()
    path.with_suffix(".mtl").write_text("".join(
        f"Kd {TEXTURE_COLOR}\n" if line.startswith("map_Kd") else f"{line}\n"
        for line in materials if not line.startswith("Ke")))


def denoise(library: Path, passes: dict[str, Pixels]) -> Pixels:
    oidn, handle, size = ctypes.CDLL(str(library)), ctypes.c_void_p, ctypes.c_size_t
    oidn.oidnNewDevice.restype = oidn.oidnNewFilter.restype = handle
    oidn.oidnSetSharedFilterImage.argtypes = [
        handle, ctypes.c_char_p, handle, ctypes.c_int, size, size, size, size, size]
    images = {name: np.ascontiguousarray(passes[name], np.float32)
              for name in ("color", "albedo", "normal")}
    images["output"] = np.empty_like(images["color"])
    height, width, _ = images["color"].shape
    device = handle(oidn.oidnNewDevice(OIDN_CPU))
    oidn.oidnCommitDevice(device)
    network = handle(oidn.oidnNewFilter(device, b"RT"))
    for name, image in images.items():
        oidn.oidnSetSharedFilterImage(
            network, name.encode(), image.ctypes.data, OIDN_FLOAT3, width, height, 0, 0, 0)
    oidn.oidnSetFilterBool(network, b"hdr", True)
    oidn.oidnCommitFilter(network)
    oidn.oidnExecuteFilter(network)
    message = ctypes.c_char_p()
    if oidn.oidnGetDeviceError(device, ctypes.byref(message)):
        sys.exit(f"Open Image Denoise failed: {message.value!r}")
    oidn.oidnReleaseFilter(network)
    oidn.oidnReleaseDevice(device)
    return images["output"].astype(np.float64)


def run_blender(bench: Bench, view: View, *options: str) -> dict[str, Pixels]:
    """The environment is bare, since Debian's Blender takes its Python from the PATH."""
    result = bench.folder / "blender.npz"
    subprocess.run(
        ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P",
         str(Path(__file__).with_name("cycles_still.py")), "--", str(bench.data / view.scene),
         str(result), "--size", bench.size, *view.camera.split(), *view.light.split(), *options],
        check=True, stdout=subprocess.DEVNULL, env={"PATH": "/usr/bin:/bin"})
    with np.load(result) as saved:
        return dict(saved)


def compare(bench: Bench, view: View, library: Path, times: float) -> bool:
    occlusion = run_blender(bench, view, "--stride", str(bench.stride))["occlusion"]
    is_detail = occlusion >= np.quantile(occlusion, 1 - DETAIL_SHARE)

    def report(name: str, errors: Pixels, cost: str) -> tuple[float, float]:
        overall, detail = float(np.nanmean(errors)), float(np.nanmean(errors[is_detail]))
        print(f"| {name} | {overall:.1f}% | {detail:.1f}% | {cost} |", flush=True)
        return overall, detail

    print(f"| {bench.size} | Error over {occlusion.size:,} pixels | Over {is_detail.sum():,} of "
          f"detail | CPU time |\n|---|---|---|---|", flush=True)
    truth, noise = bench.truth("room", view)
    report("The truth's own noise", noise, "")
    found, own_seconds = bench.still("room", view)
    ours = theirs = report("Kiln", pixel_errors(found, truth), f"{own_seconds:.1f} s")
    samples, seconds = FIRST_SAMPLES, 0.0
    while seconds < times * own_seconds:
        passes = run_blender(bench, view, "--samples", str(samples))
        start = time.process_time()
        found = fixed_pixels(denoise(library, passes), bench.stride)
        seconds = float(passes["seconds"]) + time.process_time() - start
        theirs = report(f"Cycles, {samples} samples, denoised", pixel_errors(found, truth),
                        f"{seconds:.1f} s, {seconds / own_seconds:.1f} times Kiln's")
        samples *= 2
    return all(own <= other for own, other in zip(ours, theirs))


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("oidn", type=Path)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--stride", type=int, default=14)
    parser.add_argument("--truth", type=int, default=8192)
    parser.add_argument("--times", type=float, default=5)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    if not arguments.oidn.is_file():
        parser.error(f"there is no library at {arguments.oidn}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        view = View("room.obj", CAMERA, LIGHT, arguments.truth)
        write_plain_room(folder / view.scene)
        bench = Bench(arguments.kiln.resolve(), folder, folder, arguments.stride, arguments.size)
        return 0 if compare(bench, view, arguments.oidn.resolve(), arguments.times) else 1


if __name__ == "__main__":
    sys.exit(main())
