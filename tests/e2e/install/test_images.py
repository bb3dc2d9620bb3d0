"""Indexes, downloads and images, and the bad ones that must stop before any write."""

import gzip
import json
import lzma
import random
import zipfile

import pytest
from support.disks import MIB, hand_made_index, read_seed, run, seeded_image, vendor_image
from support.jobs import Job
from support.rpc import ToolError

PI = "raspberry-pi-5"


def zipped(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "first")
        archive.write(path, "Disk.IMG")
    return path.with_suffix(".zip").read_bytes()


PACKERS = {
    "gzip": lambda path: gzip.compress(path.read_bytes(), 1),
    "xz": lambda path: lzma.compress(path.read_bytes(), preset=0),
    "zstd": lambda path: run("zstd", "-c", path),
    "zip": zipped,
}


@pytest.mark.parametrize("packing", PACKERS)
def test_each_packing_from_a_server(home, client, card, server, tmp_path, packing):
    image = seeded_image(tmp_path / "pi.img", root_mib=4)
    hand_made_index(server.folder, PACKERS[packing](image))
    client.call("os_image", action="use_index", index=server.url)
    assert Job(client, device_type=PI, drive=card.device).write()["state"] == "waiting_for_boot"
    assert card.content()[4 * MIB : 8 * MIB] == image.read_bytes()[4 * MIB :]
    assert "installer" in read_seed(card.device)


@pytest.mark.parametrize("seed", range(3))
def test_only_mapped_blocks_are_written(home, client, card, image, tmp_path, seed):
    """bmaptool makes the map, from holes that are punched at random."""
    chance, source = random.Random(seed), bytearray(image.read_bytes())
    holes = sorted(chance.sample(range(5 * 16, 16 * 16), 40))
    source[6 * MIB : 7 * MIB] = bytes(MIB)
    image.write_bytes(source)
    for hole in holes:
        run("fallocate", "--punch-hole", "--offset", hole << 16, "--length", 1 << 16, image)
        source[hole << 16 : hole + 1 << 16] = card.FILL * (1 << 16)
    bmap = tmp_path / "pi.bmap"
    bmap.write_bytes(b"\xef\xbb\xbf" + run("bmaptool", "create", image).replace(b"\n", b"\r\n"))
    home.json("os", "import", PI, image, "--bmap", bmap)
    assert Job(client, device_type=PI, drive=card.device).write()["state"] == "waiting_for_boot"
    assert card.content()[4 * MIB : 16 * MIB] == source[4 * MIB :]


BAD_IMAGES = {
    "checksum": (lambda image: image, {"checksum": "ab" * 32}, "checksum"),
    "short download": (lambda image: image, {"size_bytes": 17 * MIB}, "truncated"),
    "long download": (lambda image: image, {"size_bytes": MIB}, "more than"),
    "cut raw": (lambda image: image[: 9 * MIB], {}, "truncated"),
    "cut gzip": (lambda image: gzip.compress(image, 1)[: 6 * MIB], {}, "truncated"),
    "too large": (lambda image: gzip.compress(image + bytes(9 * MIB), 1), {}, "too large"),
    "over the limit": (lambda image: image[:458] + b"\xff" * 4 + image[462:], {}, "1 TiB"),
    "another board": (lambda image: image.replace(b"-pi-5", b"-pi-3"), {}, "another board"),
    "no image": (lambda image: b"<html>Sign in</html>", {}, "no disk image"),
}


@pytest.mark.parametrize("fault", BAD_IMAGES)
def test_a_bad_image_stops_before_any_write(home, client, card, image, server, fault):
    spoil, changes, complaint = BAD_IMAGES[fault]
    hand_made_index(server.folder, spoil(image.read_bytes()), **changes)
    home.json("os", "index", server.url)
    result = Job(client, device_type=PI, drive=card.device).write()
    assert result["state"] == "waiting_for_target" and complaint in result["error"]
    assert "write_started_at" not in result and card.is_untouched()


def test_a_job_keeps_the_artifact_that_it_pinned(home, client, card, image, server):
    hand_made_index(server.folder, image.read_bytes())
    home.json("os", "index", server.url)
    job = Job(client, device_type=PI, drive=card.device)
    hand_made_index(server.folder, image.read_bytes()[:-1] + b"!")
    assert "replaced" in job.write()["error"] and card.is_untouched()


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"device_id": "raspberry-pi-3"}, "another board"),
        ({"checksum": "md5"}, "SHA-256"),
        ({"path": "file:///etc/hostname"}, "unusable path"),
    ],
)
def test_a_bad_index(home, server, changes, complaint):
    hand_made_index(server.folder, b"image", **changes)
    home.json("os", "index", server.url)
    with pytest.raises(ToolError, match=complaint):
        home.json("os", "install", "plan", PI)


def test_downloads_resume_and_are_cached(home, image, server):
    with pytest.raises(ToolError, match="master.json"):
        home.json("os", "index", server.url)
    home.json("os", "import", PI, image, "--index", server.folder, "--version", "1")
    assert home.json("os", "index", server.url.replace("//", "//me:secret@"))["index"] == server.url
    assert "secret" not in json.dumps(home.json("os", "install", "plan", PI))
    server.cut_after = 6 * MIB
    cached = home.folder / home.json("os", "download", PI)["path"]
    assert server.downloads == [0, 6 * MIB, 12 * MIB] and cached.read_bytes() == image.read_bytes()
    home.json("os", "download", PI)
    assert len(server.downloads) == 3

    # A damaged copy is fetched again, here from a server that cannot resume.
    cached.write_bytes(image.read_bytes()[:-1] + b"!")
    cached.with_suffix(".part").write_bytes(image.read_bytes()[:MIB])
    server.cut_after, server.honours_ranges = None, False
    home.json("os", "download", PI)
    assert cached.read_bytes() == image.read_bytes()


def test_import_checks_and_never_replaces(home, image, tmp_path):
    def refusal(*words):
        return home.cli("os", "import", *words, check=False).stderr

    assert "another board" in refusal("raspberry-pi-4", image)
    assert "version has letters" in refusal(PI, image, "--version", "../1")
    home.json("os", "import", PI, image, "--version", "1")
    home.json("os", "import", PI, image, "--version", "2", "--nightly")
    assert "never changes" in refusal(PI, image, "--version", "1")
    assert home.json("os", "install", "plan", PI)["version"] == "1"
    (tmp_path / "cut.img").write_bytes(image.read_bytes()[: 8 * MIB])
    assert "truncated" in refusal(PI, tmp_path / "cut.img")


def test_the_agent_is_added_to_a_vendors_image(home, tmp_path):
    root = tmp_path / "root"
    (root / "etc/systemd/system").mkdir(parents=True)
    (root / "etc/motd").write_text("theirs")
    (tmp_path / "overlay/etc").mkdir(parents=True)
    (tmp_path / "overlay/etc/motd").write_text("ours")
    small = vendor_image(tmp_path / "small.img", 16, root)
    assert "free space" in home.cli("os", "build", "pc-amd64", "--file", small, check=False).stderr

    vendor = vendor_image(tmp_path / "vendor.img", 200, root)
    built = home.json(
        "os", "build", "pc-amd64", "--file", vendor, "--overlay", tmp_path / "overlay"
    )
    disk = tmp_path / "disk.img"
    run("zstd", "-d", "-o", disk, f"{built['index']}/{built['release']['path']}")
    assert read_seed(disk) == {"reins_seed": 1, "device_type": "pc-amd64"}
    (tmp_path / "mnt").mkdir()
    script = """mount -o loop,ro,offset=4194304 "$0" "$1" && cat "$1/etc/motd" &&
        test -s "$1/etc/systemd/system/multi-user.target.wants/reins-agent.service" &&
        chroot "$1" /usr/local/bin/reins-agent --version"""
    said = run("unshare", "-m", "sh", "-c", script, disk, tmp_path / "mnt")
    assert said == b"oursreins-agent 0.1.0\n"
