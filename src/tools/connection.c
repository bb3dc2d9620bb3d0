#include "tools/connection.h"

#include "tools/params.h"

const Tool tool_device_list = {
    .name = "device_list",
    .summary = "List devices. Pass an entry's `device` unchanged to other tools.",
    .group = "core",
    .command = "device list",
    .effect = EFFECT_READ,
    TAKES(DeviceListArgs, PARAM(DeviceListArgs, scan, "Also search the LAN for 3 s."),
          PARAM(DeviceListArgs, cloud_grpc, "A hub's address."),
          PARAM_MAX_BYTES(DeviceListArgs, "16384", 1)),
};

const Tool tool_device_connect = {
    .name = "device_connect",
    .summary = "Make a device current, and list its apps' and robots' tools.",
    .details = "It lasts for one MCP session. From the CLI or a stateless request, it only checks "
               "that the device answers.",
    .group = "core",
    .command = "device connect",
    .effect = EFFECT_WRITE,
    .idempotent = true,
    TAKES(ConnectArgs,
          PARAM(ConnectArgs, device,
                "local (this computer), host[:port], vm:NAME (boots it) or cloud://...",
                .required = true, .alias = "address", .positional = true)),
};

const Tool tool_device_disconnect = {
    .name = "device_disconnect",
    .summary = "Leave the current device. Its apps keep running.",
    .group = "core",
    .effect = EFFECT_WRITE,
    .idempotent = true,
    .closed_world = true,
    .instant = true,
};

const Tool tool_device_set_default = {
    .name = "device_set_default",
    .summary = "Save the device to use when none is named or connected.",
    .group = "setup",
    .command = "device set-default",
    .effect = EFFECT_DESTRUCTIVE,
    .idempotent = true,
    .closed_world = true,
    TAKES(AddressArgs, PARAM(AddressArgs, address, "A selector from device_list.", .required = true,
                             .alias = "device", .positional = true)),
};

const Tool tool_device_pair = {
    .name = "device_pair",
    .summary = "Pair this computer with a device on the LAN.",
    .details = "Run `reins-agent pair` on the device for a one-time code.",
    .group = "setup",
    .command = "device pair",
    .effect = EFFECT_WRITE,
    .grant = true,
    TAKES(PairArgs, PARAM(PairArgs, address, "host[:port]", .required = true, .positional = true),
          PARAM(PairArgs, code, "Pairing code", .required = true, .secret = true)),
};
