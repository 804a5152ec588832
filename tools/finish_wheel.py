"""Makes a wheel that was built in a conda environment stand alone. scripts/build-wheels calls it there."""

import argparse
import email
import email.policy
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# conda-forge's Google Benchmark needs the libstdc++ of g++ 12, which came with glibc 2.35.
PLATFORMS = {"onetrip": "manylinux_2_28_x86_64", "cufft_bench": "manylinux_2_35_x86_64"}
LARGEST_ONETRIP_BYTES = 15 << 20
# The conda packages whose headers are compiled into the programs.
COMPILED_IN = ("cli11", "nlohmann_json", "libboost-headers")


@dataclass(frozen=True)
class NvidiaWheel:
    requirement: str
    folder: str


NVIDIA_WHEELS = {
    "cu12": {
        "libnvrtc": NvidiaWheel("nvidia-cuda-nvrtc-cu12>=12.2", "nvidia/cuda_nvrtc/lib"),
        "libcufft": NvidiaWheel("nvidia-cufft-cu12>=11.3", "nvidia/cufft/lib"),
    },
    "cu13": {
        "libnvrtc": NvidiaWheel("nvidia-cuda-nvrtc>=13,<14", "nvidia/cu13/lib"),
        "libcufft": NvidiaWheel("nvidia-cufft>=12,<13", "nvidia/cu13/lib"),
    },
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def repaired_tree(wheel: Path, platform: str, nvidia: dict[str, NvidiaWheel], scratch: Path) -> Path:
    excluded = [f"--exclude={library}.so.*" for library in nvidia]
    output_of("auditwheel", "repair", f"--plat={platform}", "--only-plat", *excluded, f"--wheel-dir={scratch}", wheel)
    (repaired,) = scratch.glob("*.whl")
    output_of("wheel", "unpack", f"--dest={scratch / 'tree'}", repaired)
    (tree,) = scratch.glob("tree/*")
    return tree


def set_search_paths(tree: Path, nvidia: dict[str, NvidiaWheel]) -> None:
    """No path of this machine stays. auditwheel's RPATH becomes a RUNPATH, which LD_LIBRARY_PATH can override."""
    for file in (*tree.glob("*/bin/*"), *tree.glob("*/lib/*")):
        if not file.is_file() or not file.read_bytes().startswith(b"\x7fELF"):
            continue
        needed = output_of("patchelf", "--print-needed", file)
        paths = [path for path in output_of("patchelf", "--print-rpath", file).split(":") if path.startswith("$ORIGIN")]
        paths += [f"$ORIGIN/../../{wheel.folder}" for library, wheel in nvidia.items() if library in needed]
        output_of("patchelf", "--remove-rpath", file)
        if paths:
            output_of("patchelf", "--set-rpath", ":".join(dict.fromkeys(paths)), file)


def add_licences(tree: Path, licences: Path, vkfft_licence: Path) -> set[str]:
    """Of all that the programs hold or bring along. Returns their names in SPDX."""
    packages = [json.loads(file.read_text()) for file in sorted(Path(sys.prefix).glob("conda-meta/*.json"))]
    owners = {file: package["name"] for package in packages for file in package["files"]}
    # auditwheel has put a hash into each name.
    bundled = {owners["lib/" + re.sub(r"-[0-9a-f]{8}\.", ".", file.name)] for file in tree.glob("*.libs/*")}
    names, lines = set(), []
    for package in packages:
        if package["name"] in {*bundled, *COMPILED_IN}:
            info = Path(package["extracted_package_dir"], "info")
            shutil.copytree(info / "licenses", licences / package["name"])
            home = json.loads((info / "about.json").read_text())["home"]
            lines.append(f"{package['name']} {package['version']}, {package['license']}, source at {home}\n")
            names.add(package["license"])
    shutil.copy(vkfft_licence, licences / "VkFFT.txt")
    (licences / "BUNDLED.txt").write_text("".join(lines))
    return names


def extend_metadata(info: Path, requirements: list[str], licence_names: set[str]) -> None:
    policy = email.policy.default.clone(max_line_length=None, utf8=True)
    headers, _, description = (info / "METADATA").read_text().partition("\n\n")
    metadata = email.message_from_string(headers, policy=policy)
    for requirement in requirements:
        metadata["Requires-Dist"] = requirement
    names = sorted({metadata["License-Expression"], *licence_names})
    metadata.replace_header("License-Expression", " AND ".join(f"({name})" if " " in name else name for name in names))
    del metadata["License-File"]
    for file in sorted(filter(Path.is_file, info.glob("licenses/**/*"))):
        metadata["License-File"] = str(file.relative_to(info / "licenses"))
    (info / "METADATA").write_text(metadata.as_string() + description)


def packed(tree: Path, cuda: str) -> Path:
    # `wheel pack` adds the mark to the name of the .dist-info folder, but not to this one's.
    for data in list(tree.glob("*.data")):
        data.rename(data.with_stem(f"{data.stem}+{cuda}"))
    output_of("wheel", "pack", f"--local-version={cuda}", f"--dest-dir={tree.parent}", tree)
    (wheel,) = tree.parent.glob("*.whl")
    return wheel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("cuda", choices=NVIDIA_WHEELS)
    parser.add_argument("destination", type=Path)
    parser.add_argument("vkfft_licence", type=Path)
    given = parser.parse_args()
    package, nvidia = given.wheel.name.partition("-")[0], NVIDIA_WHEELS[given.cuda]

    with tempfile.TemporaryDirectory() as scratch:
        tree = repaired_tree(given.wheel, PLATFORMS[package], nvidia, Path(scratch))
        set_search_paths(tree, nvidia)
        (info,) = tree.glob("*.dist-info")
        if package == "onetrip":
            extend_metadata(info, [nvidia["libnvrtc"].requirement], set())
        else:
            licence_names = add_licences(tree, info / "licenses", given.vkfft_licence)
            extend_metadata(info, [wheel.requirement for wheel in nvidia.values()], licence_names)
        wheel = packed(tree, given.cuda)
        if package == "onetrip" and wheel.stat().st_size >= LARGEST_ONETRIP_BYTES:
            sys.exit(f"{wheel.name} has {wheel.stat().st_size} bytes, and must stay under {LARGEST_ONETRIP_BYTES}")
        given.destination.mkdir(parents=True, exist_ok=True)
        print(shutil.move(wheel, given.destination / wheel.name))


if __name__ == "__main__":
    main()
