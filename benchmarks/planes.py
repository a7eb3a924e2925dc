"""`find_planes` beside Open3D, and a LAZ file from disk to result. Open3D must be importable."""

import json
import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec

import laspy
import numpy as np

from orthofit.data.examples.scans import BUILDING_FACES, simulate_building
from orthofit.data.readers.dispatch import read_file
from orthofit.fitting.planes import find_planes

from .processes import ROOT, create_temporary_directory
from .report import (
    Part,
    format_megabytes,
    format_number,
    format_samples,
    format_verdict,
    run_parts,
    time_call,
)

SCANS = ROOT.parent / "shared" / "reference" / "several_planes"
# Open3D needs a threshold, and is given that of the reference answers, or 3 SDs of the noise.
SCAN_THRESHOLDS = {"room_scan1.pcd": 0.04, "table_scene_mug_stereo_textured.pcd": 0.01}
BUILDING_THRESHOLD = 0.03
MIN_PLANE_FRACTION = 0.01  # at which the loop of `segment_plane` stops
MAX_PEER_SECONDS = 5  # of repeats, for each method
MIN_OVERLAP = 0.9
MAX_LAZ_SECONDS, MAX_LAZ_BYTES = 15, 2e9
MEASURE_COMMAND = """import sys
from orthofit.cli import main
main(sys.argv[1:])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)"""


def create_peer_cloud(points):
    import open3d

    open3d.utility.random.seed(0)
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(np.array(points, order="C")))


def run_segment_plane_loop(points, threshold):
    cloud = create_peer_cloud(points)
    while len(cloud.points) > 3:
        _, inliers = cloud.segment_plane(threshold, 3, 1000)
        if len(inliers) < MIN_PLANE_FRACTION * len(points):
            break
        cloud = cloud.select_by_index(inliers, invert=True)


def run_detect_planar_patches(points):
    cloud = create_peer_cloud(points)
    cloud.estimate_normals()
    cloud.detect_planar_patches()


def sample_peer(function):
    samples = []
    while len(samples) < 5 and sum(samples) < MAX_PEER_SECONDS:
        samples.append(time_call(function))
    return samples


def compute_worst_overlap(labels, faces):
    """Return the least intersection over union of a true face with its best plane."""
    counts = np.zeros((len(BUILDING_FACES) + 1, labels.max() + 2))
    np.add.at(counts, (faces + 1, labels + 1), 1)
    unions = counts.sum(axis=0) + counts.sum(axis=1, keepdims=True) - counts
    return (counts / unions.clip(1))[1:, 1:].max(axis=1).min()


def compare_search(work, points, threshold, target=None, faces=None):
    segmentation = find_planes(points)
    samples = [time_call(partial(find_planes, points)) for _ in range(7)]
    overlap = None if faces is None else compute_worst_overlap(segmentation.labels, faces)
    row = [work, len(segmentation.planes), f"{overlap:.3f}" if overlap else "–"]
    row.append(format_samples(samples))
    target_text = f"{target}×" if target else "–"
    if not find_spec("open3d"):
        return [*row, "not run: open3d is absent", "–", "–", target_text, "unknown"]
    create_peer_cloud(points[:3])  # so that its import is not timed
    peers = (
        sample_peer(partial(run_segment_plane_loop, points, threshold)),
        sample_peer(partial(run_detect_planar_patches, points)),
    )
    ratio = min(map(np.median, peers)) / np.median(samples)
    verdict = format_verdict(ratio >= target and overlap >= MIN_OVERLAP) if target else "–"
    return [*row, *map(format_samples, peers), f"{format_number(ratio)}×", target_text, verdict]


def compare_searches(is_quick):
    for point_count, target in ((100_000, 5), (1_000_000, 20))[: 1 if is_quick else 2]:
        points, faces = simulate_building(np.random.default_rng(0), point_count)
        work = f"Building, {point_count:,} points"
        yield compare_search(work, points, BUILDING_THRESHOLD, target, faces)


def compare_scans(is_quick):
    for name, threshold in list(SCAN_THRESHOLDS.items())[: 1 if is_quick else None]:
        if (SCANS / name).exists():
            points = read_file(SCANS / name, name).select("xyz").points
            yield compare_search(f"{name}, {len(points):,} points", points, threshold)
        else:
            yield [name, "not run: ../shared is absent", *["–"] * 7]


def write_building_laz(path, point_count):
    generator, header = np.random.default_rng(0), laspy.LasHeader(point_format=2)
    header.offsets, header.scales = [430_000, 5_400_000, 200], [0.001] * 3
    chunk_size = min(point_count, 1_000_000)
    with laspy.open(path, "w", header=header) as writer:
        for _ in range(point_count // chunk_size):
            points, faces = simulate_building(generator, chunk_size)
            records = laspy.ScaleAwarePointRecord.zeros(chunk_size, header=header)
            records.x, records.y, records.z = (points + header.offsets).T
            records.classification = np.where(faces < 0, 1, 6)
            records.intensity = generator.integers(0, 4096, chunk_size)
            records.red = records.green = records.blue = 5_000 * (faces + 1)
            writer.write_points(records)


def measure_laz(is_quick):
    point_count = 200_000 if is_quick else 10_000_000
    with create_temporary_directory() as directory:
        path = directory / "building.laz"
        write_building_laz(path, point_count)
        command = [sys.executable, "-c", MEASURE_COMMAND, "planes", str(path), "--json"]
        start_time = time.perf_counter()
        process = subprocess.run(command, cwd=ROOT, capture_output=True, check=True)
        seconds, file_size = time.perf_counter() - start_time, path.stat().st_size
    plane_count = len(json.loads(process.stdout)["planes"])
    peak_bytes = 1024 * int(process.stderr.split()[-1])
    is_met = seconds <= MAX_LAZ_SECONDS and peak_bytes <= MAX_LAZ_BYTES
    yield [
        f"`orthofit planes`, {point_count:,} coloured points, {format_megabytes(file_size)}",
        plane_count,
        format_samples([seconds]),
        format_megabytes(peak_bytes),
        "15 s and 2 GB",
        format_verdict(is_met and plane_count == len(BUILDING_FACES)),
    ]


HEADERS = (
    *("Work", "Planes", "Worst IoU", "Orthofit"),
    *("`segment_plane` loop", "`detect_planar_patches`", "Ratio", "Target", "Result"),
)
PARTS = {
    "building": Part("Finding planes: eight faces and 5% clutter", HEADERS, compare_searches),
    "scans": Part("Finding planes: real scans", HEADERS, compare_scans),
    "laz": Part(
        "Finding planes: LAZ file to result",
        ("Work", "Planes", "Time", "Peak memory", "Target", "Result"),
        measure_laz,
    ),
}

if __name__ == "__main__":
    run_parts(__doc__, PARTS)
