#include "tools/session.h"

#include "tools/catalog.h"
#include "tools/params.h"

const Tool tool_wendy_status = {
    .name = "wendy_status",
    .summary = "Start here: the current device, sign-in, app workflows and the next step.",
    .group = "core",
    .command = "status",
    .effect = EFFECT_READ,
    .closed_world = true,
    .instant = true,
};

const Tool tool_wendy_tools = {
    .name = "wendy_tools",
    .summary = "List more tools by group. A selection replaces the last; core always stays. "
               "Omit groups to inspect.",
    .details = "Groups decide what is listed, not what is allowed. A stateless request changes "
               "nothing, and gets the groups' schemas instead.",
    .group = "core",
    .command = "tools",
    .effect = EFFECT_READ,
    .closed_world = true,
    .instant = true,
    TAKES(GroupsArgs,
          PARAM(GroupsArgs, groups,
                "setup: OS installs, updates, WiFi, enrolling, project checks. apps: new "
                "projects, images, rollback, disk. simulator: simulated robots, virtual "
                "devices. hardware: cameras, sound, Bluetooth. robotics: read ROS topics, "
                "LiDAR. ros2: ROS graph, writes. data: recordings. observability: "
                "app_inspect, metrics, traces, kernel log. cloud: hubs, tunnels, fleets. "
                "admin: reboot, clock, drivers.",
                .choices = tool_groups, .positional = true)),
};

const Tool tool_wendy_call = {
    .name = "wendy_call",
    .summary = "Call a tool that is not listed: one from wendy_tools, or an app's APP__tool.",
    .details = "Listed for stateless requests, and with --dispatcher.",
    .effect = EFFECT_DESTRUCTIVE,
    .instant = true,
    TAKES(DispatchArgs, PARAM(DispatchArgs, tool, "Its name.", .required = true),
          PARAM(DispatchArgs, arguments, "Its arguments.")),
};

const Tool tool_wendy_wait = {
    .name = "wendy_wait",
    .summary = "Get the result of a call that answered status \"running\", or cancel it.",
    .details = "Also listed while the session has such a call. The last 64 results are kept.",
    .group = "apps",
    .effect = EFFECT_WRITE,
    .idempotent = true,
    .closed_world = true,
    TAKES(WaitArgs, PARAM(WaitArgs, handle, "From that answer.", .required = true),
          PARAM(WaitArgs, timeout_seconds, "Longest wait.", .fallback = "45", .max = 3600),
          PARAM(WaitArgs, cancel, "End the call first.")),
};

const Tool tool_robot_stop = {
    .name = "robot_stop",
    .summary = "Stop every robot that this server has moved, on any device.",
    .details = "Each goes to its safe state; no e-stop is latched. Listed wherever wendy_call is.",
    .group = "robotics",
    .effect = EFFECT_WRITE,
    .idempotent = true,
    .urgent = true,
};

const Tool tool_open_workspace = {
    .name = "open_workspace",
    .summary = "Show the user a live page of a device: its robots with a stop button, apps, logs, "
               "metrics and cameras. Returns its robots. The current device does not change.",
    .details = "Also listed for any client that shows MCP Apps. `reins ui` has the same page.",
    .group = "observability",
    .effect = EFFECT_READ,
    TAKES(WorkspaceArgs, PARAM_DEVICE(WorkspaceArgs)),
};

const Tool tool_host_doctor = {
    .name = "host_doctor",
    .summary = "What `reins doctor` finds, for a client that has no shell.",
    .effect = EFFECT_READ,
    .hidden = true,
};
