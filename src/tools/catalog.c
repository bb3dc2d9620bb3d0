#include "tools/catalog.h"

#include "base/util.h"
#include "tools/admin.h"
#include "tools/audio.h"
#include "tools/auth.h"
#include "tools/bluetooth.h"
#include "tools/camera.h"
#include "tools/cloud.h"
#include "tools/connection.h"
#include "tools/containers.h"
#include "tools/data.h"
#include "tools/deploy.h"
#include "tools/device.h"
#include "tools/enrollment.h"
#include "tools/hub_admin.h"
#include "tools/name_set.h"
#include "tools/os.h"
#include "tools/project.h"
#include "tools/robot_arm.h"
#include "tools/robot_base.h"
#include "tools/robot_common.h"
#include "tools/robot_controller.h"
#include "tools/robot_drone.h"
#include "tools/robot_legged.h"
#include "tools/ros.h"
#include "tools/session.h"
#include "tools/simulator.h"
#include "tools/storage.h"
#include "tools/telemetry.h"
#include "tools/update.h"
#include "tools/vm.h"
#include "tools/wifi.h"

const char *const tool_groups[] = {"core",     "setup", "apps", "simulator",     "hardware",
                                   "robotics", "ros2",  "data", "observability", "cloud",
                                   "admin",    "all",   NULL};

const Tool *const tool_catalog[] = {
    /* core */
    &tool_wendy_status,
    &tool_wendy_tools,
    &tool_auth_login,
    &tool_device_list,
    &tool_device_connect,
    &tool_device_disconnect,
    &tool_device_info,
    &tool_run,
    &tool_container_list,
    &tool_container_start,
    &tool_container_stop,
    &tool_container_delete,
    &tool_container_stats,
    &tool_container_exec,
    &tool_telemetry_logs,
    &tool_hardware_capabilities,
    /* setup */
    &tool_device_set_default,
    &tool_project_validate,
    &tool_device_pair,
    &tool_cloud_enroll_device,
    &tool_cloud_token,
    &tool_provisioning_start,
    &tool_provisioning_status,
    &tool_device_rename,
    &tool_device_unenroll,
    &tool_os_install_plan,
    &tool_os_list_drives,
    &tool_os_install_start,
    &tool_os_install_status,
    &tool_os_install_resume,
    &tool_os_install_verify,
    &tool_os_image,
    &tool_os_update,
    &tool_os_update_status,
    &tool_device_update_agent,
    &tool_wifi_list,
    &tool_wifi_connect,
    &tool_wifi_disconnect,
    &tool_wifi_status,
    &tool_wifi_known_networks,
    /* apps */
    &tool_project_init,
    &tool_project_edit,
    &tool_project_build,
    &tool_image_import,
    &tool_container_create,
    &tool_container_publish,
    &tool_container_rollback,
    &tool_storage_list,
    &tool_storage_free,
    &tool_wendy_wait,
    /* simulator */
    &tool_simulator_list,
    &tool_simulator_create,
    &tool_simulator_stop,
    &tool_simulator_delete,
    &tool_simulator_logs,
    &tool_simulator_robot,
    &tool_robot_sim_start,
    &tool_robot_sim_stop,
    &tool_robot_sim_reset,
    &tool_robot_sim_list,
    &tool_robot_sim_fault,
    /* hardware */
    &tool_bluetooth_scan,
    &tool_bluetooth_connect,
    &tool_bluetooth_disconnect,
    &tool_camera_list,
    &tool_camera_controls,
    &tool_camera_set_control,
    &tool_camera_snapshot,
    &tool_camera_view,
    &tool_audio_list,
    &tool_audio_set,
    &tool_audio_record,
    &tool_audio_listen,
    /* robotics */
    &tool_robot_stop,
    &tool_ros2_topics,
    &tool_ros2_topic_info,
    &tool_ros2_topic_sample,
    &tool_ros2_topic_hz,
    &tool_ros2_topic_view,
    &tool_ros2_lidar_summary,
    /* ros2 */
    &tool_ros2_graph,
    &tool_ros2_publish,
    &tool_ros2_call,
    &tool_ros2_action_send,
    &tool_ros2_action_cancel,
    &tool_ros2_manage,
    /* data */
    &tool_ros2_bag_record,
    &tool_data_list,
    &tool_data_record,
    &tool_data_campaign_deploy,
    &tool_data_download,
    &tool_data_delete,
    /* observability */
    &tool_telemetry_metrics,
    &tool_telemetry_traces,
    &tool_telemetry_plot,
    &tool_app_inspect,
    &tool_device_os_logs,
    &tool_open_workspace,
    /* cloud */
    &tool_cloud_discover,
    &tool_cloud_connect,
    &tool_cloud_ping,
    &tool_cloud_tunnel,
    &tool_cloud_tunnel_list,
    &tool_cloud_tunnel_close,
    &tool_fleet_call,
    &tool_fleet_deploy,
    &tool_auth_manage,
    &tool_cloud_report,
    &tool_cloud_organization_add,
    &tool_cloud_member_set,
    &tool_cloud_password,

    /* admin */
    &tool_device_admin,
    &tool_device_admin_list,
    /* no group */
    &tool_os_install,
    &tool_device_install,
    &tool_simulator_start,
    &tool_wendy_call,
    &tool_host_doctor,
    &tool_container_attach,
    &tool_project_show,
    &tool_project_schema,
    NULL,
};

const RobotTools robot_catalog[] = {
    {"Every robot", robot_common_tools},
    {"Controllers", robot_controller_tools},
    {"Arms", robot_arm_tools},
    {"Wheeled bases", robot_base_tools},
    {"Drones", robot_drone_tools},
    {"Legged robots", robot_legged_tools},
    {0},
};

static GroupSet group_bit(const char *name) {
    for (size_t i = 0; tool_groups[i]; i++)
        if (streq(name, tool_groups[i]))
            return 1U << i;
    return 0;
}

GroupSet groups_from_names(const char *const *names) {
    return group_bit("core") | name_set_from(tool_groups, names);
}

json_t *groups_to_names(GroupSet groups) {
    return name_set_to_json(tool_groups, groups);
}

bool groups_list_tool(GroupSet groups, const Tool *tool) {
    return tool->group && !tool->hidden && !tool->grant &&
           groups & (group_bit(tool->group) | group_bit("all"));
}
