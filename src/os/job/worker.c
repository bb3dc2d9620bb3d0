#include "os/job/worker.h"

#include <linux/fs.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "base/daemon.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "os/image/image.h"
#include "os/image/survey.h"
#include "os/job/drives.h"

/* The worker is born holding its lock, so there is no moment at which it looks dead. */
bool worker_start(Job *job, GError **error) {
    g_autofree char *program = path_of_program("reins-os");
    g_autofree char *lock_path = job_path(job, "worker.lock"), *log_path = job_path(job, "log");
    Context patience = context_within(NULL, 10);
    AUTO_CLOSE int life = file_lock(&patience, lock_path, error);
    AUTO_CLOSE int log = life < 0 ? -1 : file_open(log_path, O_WRONLY | O_APPEND, error);
    job_stamp(job, "erase_authorized_at");
    return log >= 0 && job_move(job, JOB_QUEUED, "queued", NULL, error) &&
           daemon_start(
               &(Daemon){ARGV(program, "work", job->folder), .log_fd = log, .lock_fd = life}, NULL,
               error);
}

bool work_cross_boundary(const Work *work, bool has_agent, GError **error) {
    g_autoptr(Job) job = job_open_folder(work->folder, error);
    if (!job)
        return false;
    job_stamp(job, "write_started_at");
    json_object_set_new(job->record, "has_agent", json_boolean(has_agent));
    return job_move(job, JOB_RUNNING, "writing", NULL, error);
}

static bool check_fit(const DiskImage *image, const Work *work, GError **error) {
    uint64_t capacity = (uint64_t)json_get_int(work->target, "capacity_bytes");
    if (image->bytes > capacity)
        return fail_with(
            error, ERR_INVALID_ARGUMENT,
            "the image is too large: it has %ju bytes and %s has %ju; use a larger drive",
            (uintmax_t)image->bytes, json_get_string(work->target, "id"), (uintmax_t)capacity);
    bool has_presets = json_object_get(work->seed, "name") || json_object_get(work->seed, "wifi");
    return image->seed || !has_presets ||
           fail_with(
               error, ERR_INVALID_ARGUMENT,
               "the image has no agent to apply WiFi, a name or enrollment; add it with `reins os build --file`");
}

bool write_media(Activity *activity, const Work *work, GError **error) {
    const char *device_type = json_get_string(json_object_get(work->job, "plan"), "device_type");
    g_autoptr(DiskImage) image = disk_image_open(activity, work->release, work->seed, error);
    if (!image || !survey_check_board(image->survey, device_type, error) ||
        !check_fit(image, work, error))
        return false;
    AUTO_CLOSE int fd = drive_claim(activity_context(activity), work->target, error);
    if (fd < 0 || !work_cross_boundary(work, image->seed != NULL, error) ||
        !disk_image_to_device(activity, image, fd,
                              (uint64_t)json_get_int(work->target, "capacity_bytes"), error))
        return false;
    ioctl(fd, BLKRRPART);
    return true;
}

typedef struct {
    char *path, *step;
} Reporter;

static void report(const char *step, uint64_t done, uint64_t total, void *data) {
    Reporter *reporter = data;
    if (!streq(step, reporter->step))
        log_line("%s", step);
    g_free(reporter->step);
    reporter->step = g_strdup(step);
    g_autoptr(json_t) progress =
        json_pack("{so sI sI}", "step", json_text(step, -1), "done_bytes",
                  (json_int_t)MIN(done, total), "total_bytes", (json_int_t)total);
    g_autofree char *text = json_to_text(progress);
    g_file_set_contents_full(reporter->path, text, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL);
}

/* Returns the job's record. */
static json_t *begin(const char *folder, GError **error) {
    g_autoptr(Job) job = job_open_folder(folder, error);
    if (job && !job_is(job, JOB_QUEUED))
        return fail_null(error, ERR_DENIED, "the job is not queued");
    return job && job_move(job, JOB_RUNNING, "preparing", NULL, error) ? json_incref(job->record)
                                                                       : NULL;
}

static json_t *work(Activity *activity, void *folder, GError **error) {
    g_autofree char *turn_path = g_build_filename(folder, "../write.lock", NULL);
    g_autofree char *seed_path = g_build_filename(folder, "seed.json", NULL);
    AUTO_CLOSE int turn = file_lock(NULL, turn_path, error);
    g_autoptr(json_t) record = turn < 0 ? NULL : begin(folder, error);
    g_autoptr(json_t) seed = record ? json_read_file(seed_path, error) : NULL;
    Work at_hand = {folder, record, json_object_get(record, "release"),
                    json_object_get(record, "target"), seed};
    bool is_recovery = json_get_string(at_hand.target, "usb_path");
    return seed && (is_recovery ? write_by_recovery : write_media)(activity, &at_hand, error)
               ? json_true()
               : NULL;
}

static bool finish(const char *folder, const GError *failure, GError **error) {
    g_autoptr(Job) job = job_open_folder(folder, error);
    if (!job || !(job_is(job, JOB_QUEUED) || job_is(job, JOB_RUNNING)))
        return job != NULL;
    if (failure)
        return job_abandon(job, failure->message, error);
    job_stamp(job, "write_completed_at");
    return job_move(job, JOB_WAITING_FOR_BOOT, "boot_device", NULL, error);
}

int worker_main(const char *folder) {
    signal(SIGPIPE, SIG_IGN);
    if (fcntl(DAEMON_LOCK_FD, F_SETFD, FD_CLOEXEC) < 0) {
        log_line("only os_install_resume starts a worker");
        return 2;
    }
    g_autofree char *progress_path = g_build_filename(folder, "progress.json", NULL);
    Reporter reporter = {progress_path, NULL};
    g_autoptr(GError) failure = NULL, error = NULL;
    activity_run_for(&(Audience){NULL, report, &reporter}, work, (void *)folder, &failure);
    g_free(reporter.step);
    log_line("%s", failure ? failure->message : "Written");
    if (!finish(folder, failure, &error))
        log_line("%s", error->message);
    return failure || error ? EXIT_FAILURE : EXIT_SUCCESS;
}
