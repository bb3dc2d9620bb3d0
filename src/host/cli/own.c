#include "host/cli/own.h"

#include "base/text.h"
#include "host/cli/flags.h"
#include "host/cli/reword.h"
#include "mcp/args.h"

const OwnCommand *const own_commands[] = {
    &command_serve,  &command_gateway,    &command_setup_chatgpt, &command_setup, &command_ui,
    &command_doctor, &command_completion, &command_man,           NULL,
};

int own_command_run(const OwnCommand *command, char **words, json_t *devices, bool as_json) {
    const Tool *tool = &command->tool;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) arguments = flags_parse(tool, words, &error);
    const Param *device = tool_find_param(tool, "device");
    if (json_array_size(devices))
        json_object_set(arguments, "device",
                        device && device->type == PARAM_STRINGS
                            ? devices
                            : json_array_get(devices, json_array_size(devices) - 1));
    const void *args = arguments ? args_bind(tool, arguments, owned, &error) : NULL;
    int status = args ? command->main(args, as_json, &error) : EXIT_USAGE;
    g_autofree char *refusal = error ? reword(error->message, tool) : NULL;
    if (refusal)
        log_line("%s", refusal);
    return status;
}
