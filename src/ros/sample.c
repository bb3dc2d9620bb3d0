#include "ros/sample.h"

#include <dds/ddsi/q_misc.h>
#include <dds/ddsi/q_protocol.h>
#include <dds/ddsi/q_radmin.h>

#define RTPS_LITTLE_ENDIAN_WITH_INLINE_QOS 0x03
#define PID_RELATED_SAMPLE_IDENTITY 0x0083
#define PID_EPROSIMA_RELATED_SAMPLE_IDENTITY 0x800f

/* Cyclone reads a payload in whole words, so it is padded with zeros. */
static Sample *allocate(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, size_t size) {
    size_t padded = (size + 3) & ~(size_t)3;
    Sample *sample = g_malloc(sizeof(Sample) + padded);
    *sample = (Sample){.size = padded};
    ddsi_serdata_init(&sample->base, type, kind);
    sample->base.hash = type->serdata_basehash;
    memset(sample->payload + size, 0, padded - size);
    return sample;
}

Sample *sample_new(const struct ddsi_sertype *type, const void *payload, size_t size) {
    Sample *sample = allocate(type, SDK_DATA, size);
    memcpy(sample->payload, payload, size);
    return sample;
}

Sample *sample_ref(const Sample *sample) {
    return (Sample *)ddsi_serdata_ref(&sample->base);
}

void sample_unref(Sample *sample) {
    if (sample)
        ddsi_serdata_unref(&sample->base);
}

static uint32_t little_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

/* Cyclone has no call for these two, but it hands over the whole DATA submessage (RTPS 9.4.5.3),
 * with the number in our byte order. */
static int64_t own_number(const struct nn_rdata *first) {
    const Data_DataFrag_common_t *data =
        (const void *)NN_RMSG_PAYLOADOFF(first->rmsg, NN_RDATA_SUBMSG_OFF(first));
    return NN_RDATA_SUBMSG_OFF(first) ? (int64_t)fromSN(data->writerSN) : 0;
}

/* The inline parameters end where the payload starts. */
static SampleId related_sample(const struct nn_rdata *first) {
    const uint8_t *packet = NN_RMSG_PAYLOAD(first->rmsg);
    size_t start = NN_RDATA_SUBMSG_OFF(first), end = NN_RDATA_PAYLOAD_OFF(first);
    SampleId id = {0};
    if (!start || (~packet[start + 1] & RTPS_LITTLE_ENDIAN_WITH_INLINE_QOS))
        return id;
    size_t at = start + 8 + little_endian(packet + start + 6, 2);
    for (; at + 28 <= end; at += 4 + little_endian(packet + at + 2, 2)) {
        uint32_t pid = little_endian(packet + at, 2);
        if (pid == PID_SENTINEL)
            break;
        if (pid == PID_RELATED_SAMPLE_IDENTITY || pid == PID_EPROSIMA_RELATED_SAMPLE_IDENTITY) {
            memcpy(&id.writer, packet + at + 4, sizeof id.writer);
            id.number = (int64_t)((uint64_t)little_endian(packet + at + 20, 4) << 32 |
                                  little_endian(packet + at + 24, 4));
        }
    }
    return id;
}

static struct ddsi_serdata *from_fragments(const struct ddsi_sertype *type,
                                           enum ddsi_serdata_kind kind,
                                           const struct nn_rdata *fragment, size_t size) {
    Sample *sample = allocate(type, kind, size);
    sample->number = own_number(fragment);
    sample->answers = related_sample(fragment);
    /* Fragments come in order and may overlap. */
    for (size_t done = 0; fragment; fragment = fragment->nextfrag) {
        size_t end = MIN(fragment->maxp1, size);
        if (end <= done)
            continue;
        const uint8_t *bytes = NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment));
        memcpy(sample->payload + done, bytes + done - fragment->min, end - done);
        done = end;
    }
    return &sample->base;
}

static struct ddsi_serdata *from_vectors(const struct ddsi_sertype *type,
                                         enum ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                                         const ddsrt_iovec_t *vectors, size_t size) {
    Sample *sample = allocate(type, kind, size);
    for (size_t i = 0, done = 0; i < count; done += vectors[i++].iov_len)
        memcpy(sample->payload + done, vectors[i].iov_base, vectors[i].iov_len);
    return &sample->base;
}

/* ROS topics have no keys, so all samples share the one empty key. */
static struct ddsi_serdata *from_key(const struct ddsi_sertype *type,
                                     G_GNUC_UNUSED const struct ddsi_keyhash *hash) {
    return &allocate(type, SDK_KEY, 0)->base;
}

static struct ddsi_serdata *to_key(const struct ddsi_serdata *data) {
    struct ddsi_serdata *key = from_key(data->type, NULL);
    key->type = NULL;
    return key;
}

static bool keys_equal(G_GNUC_UNUSED const struct ddsi_serdata *a,
                       G_GNUC_UNUSED const struct ddsi_serdata *b) {
    return true;
}

static void hash_key(G_GNUC_UNUSED const struct ddsi_serdata *data, struct ddsi_keyhash *hash,
                     G_GNUC_UNUSED bool force_md5) {
    memset(hash, 0, sizeof *hash);
}

static uint32_t size_of(const struct ddsi_serdata *data) {
    return ((const Sample *)data)->size;
}

static void copy_out(const struct ddsi_serdata *data, size_t offset, size_t size, void *buffer) {
    memcpy(buffer, ((const Sample *)data)->payload + offset, size);
}

static struct ddsi_serdata *lend(const struct ddsi_serdata *data, size_t offset, size_t size,
                                 ddsrt_iovec_t *loan) {
    *loan = (ddsrt_iovec_t){((Sample *)data)->payload + offset, size};
    return ddsi_serdata_ref(data);
}

static void take_back(struct ddsi_serdata *data, G_GNUC_UNUSED const ddsrt_iovec_t *loan) {
    ddsi_serdata_unref(data);
}

static void free_sample(struct ddsi_serdata *data) {
    g_free(data);
}

static size_t print_for_trace(G_GNUC_UNUSED const struct ddsi_sertype *type,
                              const struct ddsi_serdata *data, char *text, size_t size) {
    return g_snprintf(text, size, "%u bytes", size_of(data));
}

static void free_type(struct ddsi_sertype *type) {
    ddsi_sertype_fini(type);
    g_free(type);
}

/* Cyclone compares the names itself, and there is nothing else to a type. */
static bool types_equal(G_GNUC_UNUSED const struct ddsi_sertype *a,
                        G_GNUC_UNUSED const struct ddsi_sertype *b) {
    return true;
}

static uint32_t hash_type(G_GNUC_UNUSED const struct ddsi_sertype *type) {
    return 0;
}

/* The operations on native samples are left out: only dds_writecdr() and dds_takecdr() are used. */
struct ddsi_sertype *sample_type_new(const char *name) {
    static const struct ddsi_sertype_ops type_ops = {
        .version = ddsi_sertype_v0,
        .free = free_type,
        .equal = types_equal,
        .hash = hash_type,
    };
    static const struct ddsi_serdata_ops sample_ops = {
        .eqkey = keys_equal,
        .get_size = size_of,
        .from_ser = from_fragments,
        .from_ser_iov = from_vectors,
        .from_keyhash = from_key,
        .to_ser = copy_out,
        .to_ser_ref = lend,
        .to_ser_unref = take_back,
        .to_untyped = to_key,
        .free = free_sample,
        .print = print_for_trace,
        .get_keyhash = hash_key,
    };
    struct ddsi_sertype *type = g_new0(struct ddsi_sertype, 1);
    ddsi_sertype_init_flags(type, name, &type_ops, &sample_ops, DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
    type->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
    return type;
}
