#include "oci/format.h"

#include "base/ros_domain.h"
#include "oci/manifest.h"

/* clang-format off */
#define ONE_OF(...) .type = FIELD_STRING, .choices = (const char *const[]){__VA_ARGS__, NULL}
#define TEXT(regex, words) .type = FIELD_STRING, .pattern = (regex), .wanted = (words)
#define NAME TEXT("^(?!\\.+$)[A-Za-z0-9._-]{1,253}$", NAME_RULE)
#define PORT .type = FIELD_INTEGER, .min = 1, .max = 65535, .wanted = "a port"
#define STRINGS .type = FIELD_ARRAY, EACH(.type = FIELD_STRING)
#define INSIDE TEXT("^(?!/)(?!(.*/)?\\.\\.(/|$)).+$", "a relative path inside the project")
#define SERVICE_NAME .pattern = "^[A-Za-z0-9]([A-Za-z0-9_-]{0,55}[A-Za-z0-9])?$", \
                     .wanted = "1 to 57 letters and digits, with dashes or underscores between"

#define NEEDS_CLOUD "it needs Wendy Cloud"
#define FOR_MACOS "it is for apps that run on macOS"

static const Field camera_options[] = {
    {"allowlist", "Only these devices.", .type = FIELD_ARRAY,
     EACH(TEXT("^/dev/(video|media|v4l-subdev)[0-9]+$", "a device such as /dev/video0"))},
    {"mode", .unapplied = "the app gets the cameras in allowlist, or else all"},
    {"user", .unapplied = "the app signs in to network cameras itself"},
    {"password", .unapplied = "the app signs in to network cameras itself"},
    {0},
};

const Field format_entitlement = {
    .type = FIELD_VARIANT, .wanted = "an object such as {\"type\": \"network\"}", MEMBERS(
    {"network", "A network. Without this the app has only its own loopback.", MEMBERS(
        {"mode", "Default: host.", ONE_OF("host", "host-admin", "bridge", "none", "mesh")},
        {"ports", "Ports that a bridge network publishes on the device.", .type = FIELD_ARRAY,
         .max = 64, EACH(.type = FIELD_OBJECT, MEMBERS(
            {"host", "The port on the device.", PORT, .required = "8080"},
            {"container", "The port in the app.", PORT, .required = "80"},
            {"protocol", "Default: tcp.", ONE_OF("tcp", "udp")},
            {"address", "The device's address to listen on. Default: all.",
             TEXT("^[0-9]{1,3}(\\.[0-9]{1,3}){3}$", "an IPv4 address")}))},
        {"serviceCIDR", .unapplied = NEEDS_CLOUD})},
    {"persist", "A folder that outlasts redeploys.", MEMBERS(
        {"name", "The app's services share volumes by name.", NAME, .required = "\"data\""},
        {"path", "Where the app sees it.", .required = "\"/data\"",
         TEXT("^(?!.*/\\.\\.(/|$))/.*[^/.].*$", "an absolute path below /, such as /data")})},
    {"mcp", "The app's MCP tools, offered as APP__tool.",
     MEMBERS({"port", "A TCP port in the app.", PORT, .required = "8090"})},
    {"http", "The port of the app's web page, for container_list.",
     MEMBERS({"port", "A TCP port in the app.", PORT, .required = "8080"})},
    {"gpu", .help = "GPUs, through CDI and their render devices."},
    {"npu", .help = "Neural accelerators."},
    {"camera", "Video capture devices.", .fields = camera_options},
    {"video", "The older name of camera.", .fields = camera_options},
    {"audio", .help = "ALSA devices."},
    {"usb", .help = "Raw USB devices."},
    {"input", .help = "Keyboards, game pads and other input devices."},
    {"display", .help = "Graphics cards, frame buffers and the X11 sockets."},
    {"spi", .help = "SPI buses."},
    {"i2c", "One I2C bus.", MEMBERS(
        {"device", "Its name in /dev.", TEXT("^(/dev/)?i2c-[0-9]+$", "a bus such as i2c-1"), .required = "\"i2c-1\""})},
    {"serial", "One serial port.", MEMBERS(
        {"device", "Its name in /dev.", .required = "\"ttyUSB0\"",
         TEXT("^(/dev/)?tty(ACM|USB|AMA|THS|S)[0-9]+$", "a port such as ttyUSB0 or ttyACM0")})},
    {"gpio", "GPIO chips.", MEMBERS(
        {"pins", .unapplied = "Linux grants whole chips, so the app gets every pin"})},
    {"bluetooth", "BlueZ, over D-Bus.", MEMBERS(
        {"mode", .unapplied = "Bluetooth always goes through BlueZ"})},
    {"avahi", .help = "Avahi, over D-Bus."},
    {"admin", .help = "The agent's socket. As strong as pairing."},
    {"build", .help = "Mounts and namespaces, to build containers. As strong as root."},
    {"notifications", .unapplied = NEEDS_CLOUD},
    {"episode-write", .unapplied = "apps cannot write to episodes"},
    {"nan", .unapplied = "the agent does not manage Wi-Fi Aware"},
    {"arduino-bridge", .unapplied = "it needs a service of WendyOS"})};

#define FRAMEWORKS {"frameworks", .type = FIELD_OBJECT, MEMBERS(                                   \
    {"ros2", "Sets ROS 2's environment variables.", .type = FIELD_OBJECT, MEMBERS(                 \
        {"domainId", "Default: from the appId.", .type = FIELD_INTEGER, .max = MAX_ROS_DOMAIN},    \
        {"rmw", "Default: cyclonedds.",                                                            \
         ONE_OF("cyclonedds", "fastrtps", "fastdds", "connextdds", "gurumdds",                     \
                "rmw_cyclonedds_cpp", "rmw_fastrtps_cpp", "rmw_connextdds", "rmw_gurumdds_cpp")},  \
        {"distro", "Default: humble.", TEXT("^[a-z]{1,32}$", "a name such as jazzy")},             \
        {"discoveryScope", "app (default) keeps to loopback.", ONE_OF("app", "host")},             \
        {"scope", .unapplied = "discoveryScope and the network entitlement decide that"})})}

const Field format_frameworks = FRAMEWORKS;

/* What the app and each of its services can have. */
#define COMMON                                                                                     \
    {"image", "A prebuilt image to run, in place of a build.",                                     \
     TEXT("^[A-Za-z0-9][A-Za-z0-9._:/@-]{0,511}$", "an image such as nginx:1.27")},                \
    {"dockerfile", "Relative to the context.", INSIDE},                                            \
    {"target", "The Dockerfile's stage to build.", TEXT("^\\w[\\w.-]*$", "a stage's name")},       \
    {"buildArgs", "Values for the Dockerfile's ARGs.", .type = FIELD_MAP,                          \
     .pattern = "^\\w+$", .wanted = "letters, digits and underscores",                             \
     EACH(.type = FIELD_STRING)},                                                                  \
    {"restartPolicy", "Default: unless-stopped.", ONE_OF("unless-stopped", "on-failure", "no")},   \
    {"env", "${VAR} is filled in on your computer.", .type = FIELD_MAP,                            \
     .pattern = "^(?!WENDY_|LD_|DYLD_)[^=]+$",                                                     \
     .wanted = "not empty and without =, and WENDY_, LD_ and DYLD_ names are reserved",            \
     EACH(.type = FIELD_STRING)},                                                                  \
    {"run", .type = FIELD_OBJECT, MEMBERS(                                                         \
        {"command", "One program, for ENTRYPOINT and CMD.", TEXT(".", "a program in the image")},  \
        {"args", "Without command, they replace CMD.", STRINGS},                                   \
        {"cwd", "Relative to WORKDIR.", .type = FIELD_STRING})},                                   \
    {"resources", .type = FIELD_OBJECT, MEMBERS(                                                   \
        {"memory", .type = FIELD_AMOUNT, .wanted = "a size such as \"512Mi\" or \"1G\"",           \
         .pattern = "^(?=.*[1-9])([0-9]{1,15}|[0-9]{1,6}(\\.[0-9]+)?[kKmMgGtT]i?[bB]?)$"},         \
        {"cpus", .type = FIELD_AMOUNT, .wanted = "a number of cores such as \"1.5\"",              \
         .pattern = "^(?=.*[1-9])[0-9]{1,4}(\\.[0-9]+)?$"},                                        \
        {"pids", "Default: 4096.", .type = FIELD_INTEGER, .min = 1, .max = 4194304})},             \
    {"readiness", "A deploy is undone unless this port opens.", .type = FIELD_OBJECT, MEMBERS(     \
        {"tcpSocket", .type = FIELD_OBJECT, .required = "{\"port\": 8080}",                        \
         MEMBERS({"port", "A TCP port in the app.", PORT, .required = "8080"})},                                             \
        {"timeoutSeconds", "Default: 30.", .type = FIELD_INTEGER, .max = 3600})},                  \
    {"hooks", .type = FIELD_OBJECT, MEMBERS({"postStart", .type = FIELD_OBJECT, MEMBERS(           \
        {"openURL", "Opened on your computer.", TEXT("^https?://", "an http or https URL")},       \
        {"cli", "Run on your computer, never for an MCP call.", .type = FIELD_STRING},             \
        {"agent", "Run in the app's container.", .type = FIELD_STRING})})},                        \
    FRAMEWORKS,                                                                                    \
    {"entitlements", .type = FIELD_ARRAY, .max = 128, .each = &format_entitlement}

const Field format_manifest = {.help = "An app for reins.", .type = FIELD_OBJECT, MEMBERS(
    {"$schema", .type = FIELD_STRING},
    {"appId", "The app's name on the device.", NAME, .required = "\"com.example.app\""},
    {"version", "Shown by container_list.", TEXT("^.{0,128}$", "at most 128 characters")},
    {"language", "swift or python picks the build, without a Dockerfile.", .type = FIELD_STRING},
    {"debug", "Builds with WENDY_DEBUG=true.", .type = FIELD_BOOL},
    {"platform", "linux/ARCH refuses devices of other architectures.",
     TEXT("^(linux(/[a-z0-9]+(/v[0-9]+)?)?|wendyos|darwin|wendy-lite)$",
          "linux, linux/ARCH, wendyos, darwin or wendy-lite")},
    {"isolation", "What the services share.", ONE_OF("shared-ipc", "shared-network")},
    {"serviceName", "Runs as APPID_NAME.", .type = FIELD_STRING, SERVICE_NAME},
    COMMON,
    {"services", "Containers, each APPID_NAME.", .type = FIELD_MAP, .max = 32, SERVICE_NAME,
     EACH(.type = FIELD_OBJECT, MEMBERS(
        {"context", "The folder to build.", INSIDE},
        {"dependsOn", "Services to start first.", STRINGS},
        COMMON,
        {"simulation", .unapplied = "robot_sim_start runs simulators"}))},
    {"files", .unapplied = FOR_MACOS ", and a Dockerfile's COPY does the same", .type = FIELD_ARRAY,
     EACH(.type = FIELD_OBJECT, MEMBERS({"path", NULL, INSIDE}, {"to", NULL, INSIDE}))},
    {"python", .unapplied = "it maps paths for a debugger"},
    {"xcode", .unapplied = FOR_MACOS},
    {"brewfile", .unapplied = FOR_MACOS},
    {"hil", .unapplied = "reins has no hardware-in-the-loop runner"},
    {"mcu", .unapplied = "reins does not flash microcontrollers"})};
/* clang-format on */
