#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/socket.h>

#include "agent/apps/apps.h"
#include "agent/bindings.h"
#include "agent/cloud/membership.h"
#include "agent/data/tools.h"
#include "agent/hardware/hardware.h"
#include "agent/link/clients.h"
#include "agent/link/listen.h"
#include "agent/link/seed.h"
#include "agent/robots/robots.h"
#include "agent/telemetry/senders.h"
#include "agent/update/keeper.h"
#include "agent/update/release.h"
#include "agent/update/slots.h"
#include "agent/update/tools.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/util.h"
#include "net/pairing.h"
#include "net/socket.h"

#define STOP_SECONDS 15

#define USUAL_PORT G_STRINGIFY(AGENT_PORT)

static const char usage[] =
    "Usage: reins-agent COMMAND\n"
    "\n"
    "  serve [--listen [HOST:]PORT]  Run the agent. With --listen, paired computers can reach it\n"
    "                                too; the usual port is " USUAL_PORT ".\n"
    "        [--seed FOLDER]         Apply what an installer left under this boot folder.\n"
    "  stop                          Stop the agent. Its apps keep running.\n"
    "  pair                          Show a one-time code for `reins device pair`.\n"
    "  trust KEY                     Pair a computer by its key, and show this device's.\n"
    "  clients                       List the paired computers.\n"
    "  unpair KEY                    Revoke one, and cut its connections.\n"
    "  enroll HUB                    Join a hub, with a token from `reins cloud token` on stdin.\n"
    "  unenroll [--force]            Leave it; with --force, even if it cannot be told.\n"
    "  judge-boot                    Keep an OS update that is on trial, if it works.\n"
    "  --version\n";

static void shut_down(G_GNUC_UNUSED void *data) {
    mcp_server_shut_down(&agent_server, EXIT_SUCCESS);
}

/* A bundle has the programs that the agent runs. */
static void prefer_own_programs(void) {
    g_autoptr(json_t) bundle = release_own_bundle();
    g_autofree char *folder = path_of_program(NULL);
    g_autofree char *path = g_strjoin(":", folder, g_getenv("PATH"), NULL);
    if (bundle)
        g_setenv("PATH", path, TRUE);
}

/* glibc would give the workers up to eight heaps for each core. Each keeps the most that it ever
 * held, since malloc_trim() shortens only the first. */
static void use_one_heap(void) {
    mallopt(M_ARENA_MAX, 1);
}

static _Noreturn void leave_with_usage(bool asked) {
    fputs(usage, asked ? stdout : stderr);
    exit(asked ? EXIT_SUCCESS : 2);
}

static bool serve(char **argv, GError **error) {
    const char *address = NULL, *boot_folder = NULL;
    for (char **flag = argv + 2; *flag; flag += 2)
        if (flag[1] && (streq(*flag, "--listen") || streq(*flag, "--seed")))
            *(streq(*flag, "--seed") ? &boot_folder : &address) = flag[1];
        else
            leave_with_usage(false);
    keeper_choose(argv);
    prefer_own_programs();
    if (!apps_prepare_process(argv, error))
        return false;
    g_autofree char *lock_path = path_of(PATH_RUNTIME, AGENT_LOCK);
    Context patience = context_within(NULL, 1);
    AUTO_CLOSE int lock = file_lock(&patience, lock_path, error);
    if (lock < 0)
        return fail_prefix(error, "an agent is running already; `reins-agent stop` ends it: ");
    use_one_heap();
    loop_init();
    loop_on_termination(shut_down, NULL);
    if (boot_folder)
        seed_adopt(boot_folder);
    robots_start();
    telemetry_start();
    hardware_start();
    if (!apps_start(error) || !agent_follow_grants(error) ||
        (address && !agent_listen_on_network(address, error)) || !agent_listen_locally(error))
        return false;
    data_start();
    keeper_confirm_soon();
    os_update_resume();
    int status = loop_run();
    agent_stop_advertising();
    /* Not a return: the lock must last until the workers have gone with the process. */
    if (status == EXIT_CHOOSE_AGAIN)
        keeper_restart(argv);
    exit(status);
}

static bool stop(GError **error) {
    g_autofree char *path = path_of(PATH_RUNTIME, AGENT_SOCKET);
    AUTO_CLOSE int fd = dial_unix(path, NULL);
    if (fd < 0) {
        puts("No agent is running.");
        return true;
    }
    struct ucred agent = {0};
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &agent, &(socklen_t){sizeof agent});
    AUTO_CLOSE int process = pidfd_open(agent.pid, 0);
    if (process < 0 || pidfd_send_signal(process, SIGTERM, NULL, 0) < 0)
        return fail_errno(error, "cannot stop process %d", agent.pid);
    Context patience = context_within(NULL, STOP_SECONDS);
    return context_poll(&patience, &(struct pollfd){.fd = process, .events = POLLIN}, 1, error);
}

static bool pair(GError **error) {
    g_autoptr(SSL_CTX) identity = clients_device_identity(error);
    g_autofree char *code = identity ? clients_offer_code(error) : NULL;
    if (!code)
        return false;
    g_autofree char *key = tls_identity_key(identity);
    printf("%s\n", code);
    fflush(stdout);
    fprintf(stderr,
            "\nOn your computer, run `reins device pair %s.local` and enter this code.\n"
            "It works once, for %d minutes. This device's key is %s.\n",
            g_get_host_name(), PAIRING_CODE_MINUTES, key);
    return true;
}

static bool trust(const char *client, GError **error) {
    g_autoptr(SSL_CTX) identity = clients_device_identity(error);
    if (!identity || !clients_add(client, "installer", error))
        return false;
    g_autofree char *key = tls_identity_key(identity);
    printf("%s %s\n", key, g_get_host_name());
    return true;
}

static bool list_clients(GError **error) {
    g_autoptr(json_t) clients = clients_load(error);
    const char *key;
    json_t *client;
    json_object_foreach (clients, key, client) {
        const char *name = json_get_string(client, "name");
        g_autofree char *safe = text_printable(name ? name : "");
        printf("%s  %s\n", key, safe);
    }
    return clients != NULL;
}

static bool enroll(const char *hub, GError **error) {
    g_autofree char *token = text_read_secret("Token: ");
    if (!membership_join(NULL, &(ProvisionArgs){token ? token : "", hub, 0, 0}, error))
        return false;
    puts("Enrolled. The agent connects to the hub whenever it runs.");
    return true;
}

static bool run_command(int argc, char **argv, GError **error) {
    const char *command = argv[1];
    if (streq(command, "serve"))
        return serve(argv, error);
    if (streq(command, "stop") && argc == 2)
        return stop(error);
    if (streq(command, "pair") && argc == 2)
        return pair(error);
    if (streq(command, "trust") && argc == 3)
        return trust(argv[2], error);
    if (streq(command, "judge-boot") && argc == 2)
        return judge_boot(error);
    if (streq(command, "clients") && argc == 2)
        return list_clients(error);
    if (streq(command, "unpair") && argc == 3)
        return clients_remove(argv[2], error);
    if (streq(command, "enroll") && argc == 3)
        return enroll(argv[2], error);
    if (streq(command, "unenroll") && (argc == 2 || (argc == 3 && streq(argv[2], "--force"))))
        return membership_leave(NULL, argc == 3, error);
    if (streq(command, "--version")) {
        puts("reins-agent " REINS_VERSION);
        return true;
    }
    leave_with_usage(streq(command, "--help") || streq(command, "-h"));
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(GError) error = NULL;
    if (run_command(argc, argv, &error))
        return EXIT_SUCCESS;
    log_line("%s", error->message);
    return EXIT_FAILURE;
}
