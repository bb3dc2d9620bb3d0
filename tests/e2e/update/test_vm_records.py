"""Virtual devices, as far as they go without a boot."""

import pytest
from support.disks import read_seed, seeded_image, vendor_image
from support.rpc import ToolError


@pytest.fixture
def image(tmp_path):
    return str(seeded_image(tmp_path / "vm.img", "vm-amd64"))


def test_create_list_and_delete(home, image):
    client = home.serve("--tool-groups", "simulator")
    created = client.call("simulator_create", name="a-1", image=image, disk_gib=2)
    assert (created["device"], created["simulator"]["state"]) == ("vm:a-1", "stopped")
    disk = home.path / "data/vms/a-1/disk.img"
    assert disk.stat().st_size == 2 << 30 and disk.stat().st_blocks * 512 < 20 << 20
    assert read_seed(disk)["name"] == "a-1"
    client.call("simulator_create", name="b", image=image, profile="go2")
    listed = client.call("simulator_list", max_results=1)
    assert [row["name"] for row in listed["simulators"]] == ["a-1"] and listed["omitted"] == 1
    assert client.call("simulator_stop", name="b")["simulator"]["profile"] == "go2"
    assert home.json("vm", "robot", "configure", "b", "g1")["profile"] == "g1"
    assert client.call("simulator_logs", name="b")["stdout"] == ""

    (home.path / "data/vms/b/vm.json").write_text("{")
    found = client.call("device_list")
    assert [(d["device"], d["type"]) for d in found["devices"]][1:] == [("vm:a-1", "vm")]
    assert found["warnings"][0]["source"] == "vm"

    client.call("device_set_default", address="vm:a-1")
    assert client.call("simulator_delete", name="a-1")["deleted"] == "a-1" and not disk.exists()
    assert client.call("device_list")["devices"][0]["device"] == "local"
    with pytest.raises(ToolError, match="no virtual device a-1"):
        client.call("device_connect", device="vm:a-1")


def test_a_refused_creation_leaves_nothing(home, image, tmp_path):
    client = home.serve()
    (home.path / "data/vms/.scratch-killed/part").mkdir(parents=True)
    client.call("simulator_create", name="taken", image=image)
    cases = [
        ({"name": "Up", "image": image}, "a-z"),
        ({"name": "../x", "image": image}, "a-z"),
        ({"name": "taken", "image": image}, "exists already"),
        ({"name": "x", "image": image, "version": "1"}, "excludes"),
        ({"name": "x", "version": "1"}, "reins os build vm-amd64"),
        ({"name": "x", "image": str(vendor_image(tmp_path / "plain.img"))}, "not for a virtual"),
        ({"name": "x", "image": str(seeded_image(tmp_path / "pi.img"))}, "not for a virtual"),
    ]
    for arguments, complaint in cases:
        with pytest.raises(ToolError, match=complaint):
            client.call("simulator_create", **arguments)
    assert [path.name for path in (home.path / "data/vms").iterdir()] == ["taken"]


def test_a_missing_qemu_gives_the_install_command(home, image):
    path, home.env["PATH"] = home.env["PATH"], "/nowhere"
    assert (
        "apt-get install qemu-system-x86"
        in home.json("vm", "create", "a", "--image", image)["next_step"]
    )
    with pytest.raises(ToolError, match="apt-get install qemu-system-x86 ovmf") as caught:
        home.json("device", "connect", "vm:a")
    assert caught.value.code == "UNSUPPORTED"
    home.env["PATH"] = path


def test_what_the_workspace_page_reads_boots_nothing(home, image):
    home.env["PATH"], path = "/nowhere", home.env["PATH"]
    client = home.serve("--dispatcher")
    home.env["PATH"] = path
    client.call("simulator_create", name="a", image=image)

    def from_page(tool, **arguments):
        params = {"name": "wendy_call", "arguments": {"tool": tool, "arguments": arguments}}
        return str(client.request("tools/call", params | {"_meta": {"reins/workspace": True}}))

    for tool in ("open_workspace", "container_list", "go2__get_status"):
        assert "it is stopped" in from_page(tool, device="vm:a")
    assert "qemu-system-x86_64 is not installed" in from_page("simulator_start", name="a")
