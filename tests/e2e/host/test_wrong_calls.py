"""What a model that has never seen reins is told when it guesses wrong."""

import pytest
from support import ROOT
from support.rpc import ToolError


def test_a_wrong_name_leads_to_the_tool_that_was_meant(home):
    client = home.serve()
    for typed, hint in {
        "list_devices": "did you mean device_list",
        "container_logs": "did you mean telemetry_logs",
        "get_logs": "did you mean telemetry_logs",
        "deploy": "did you mean run",
        "sim_start": "did you mean robot_sim_start",
        "takeoff": "NAME__takeoff",
        "é" * 500: "wendy_tools lists more",
    }.items():
        assert hint in client.request("tools/call", {"name": typed})["error"]["message"]


def test_the_groups_are_explained_where_they_are_chosen(home):
    tools = {tool["name"]: tool for tool in home.serve().request("tools/list")["result"]["tools"]}
    groups = tools["wendy_tools"]["inputSchema"]["properties"]["groups"]
    for group in set(groups["items"]["enum"]) - {"core", "all"}:
        assert f"{group}: " in groups["description"]


def test_a_project_error_names_the_place_that_is_at_fault(home):
    client = home.serve()

    def refusal(path):
        with pytest.raises(ToolError) as caught:
            client.call("run", project_path=str(path))
        return str(caught.value)

    for path in ("~/robot", ROOT / "examples/hello/wendy.json"):
        assert "there is no such folder" in refusal(path)
    manifest = home.folder / "wendy.json"
    manifest.write_text('{"appId": "a"}')
    assert "no Dockerfile" in refusal(home.folder) and "wendy.json" not in refusal(home.folder)
    manifest.write_text('{"appId": "a", "debug": "x.stagefile.yaml"}')
    assert f"{manifest}: debug must be" in refusal(home.folder)
