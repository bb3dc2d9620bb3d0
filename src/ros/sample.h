/* Teaches Cyclone DDS to carry payloads that it does not look into. Private to this layer. */
#pragma once

#include <dds/dds.h>
#include <dds/ddsi/ddsi_serdata.h>
#include <glib.h>

/* A DDS writer and the number of one of its samples. */
typedef struct {
    dds_guid_t writer;
    int64_t number;
} SampleId;

typedef struct {
    struct ddsi_serdata base;
    int64_t number;   /* its writer counts from 1; zero for a writer in this process */
    SampleId answers; /* the request that a Fast DDS reply names; otherwise zero */
    size_t size;
    uint8_t payload[];
} Sample;

/* For dds_create_topic_sertype(). `name` is as DDS spells it. */
struct ddsi_sertype *sample_type_new(const char *name);

/* For dds_writecdr(). */
Sample *sample_new(const struct ddsi_sertype *type, const void *payload, size_t size);

Sample *sample_ref(const Sample *sample);
void sample_unref(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_unref)
