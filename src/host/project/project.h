/* A project's folder, read into the services to build. Nothing of the project is run. */
#pragma once

#include "oci/manifest.h"

typedef struct {
    Manifest *manifest;
    const char *type; /* docker, python, swift or image */
    char *context;    /* absolute; NULL for a prebuilt image */
    char *dockerfile; /* absolute; NULL when the recipe is ours */
    char *recipe;     /* the text of the Dockerfile */
} Service;

typedef struct {
    char *folder;        /* absolute, with no link in it */
    json_t *document;    /* wendy.json and Compose together; NULL if they cannot be read */
    const char *type;    /* compose, services, or that of the only service; NULL if unknown */
    GPtrArray *services; /* each after those it depends on; whole only if the findings pass */
    json_t *findings;
    bool manifest_at_fault; /* the first error is in wendy.json itself */
} Project;

/* Each may be NULL. */
typedef struct {
    const char *build_type, *product;
    const char *service; /* only this one, and those it depends on */
} ProjectOptions;

/* Never fails: whatever is wrong is a finding. */
Project *project_read(const char *path, const ProjectOptions *options);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Fails with the first error among the findings. */
bool project_check(const Project *project, GError **error);

/* Adds an error if `platform` rules out this architecture. */
void project_check_architecture(const Project *project, const char *architecture, json_t *findings);

/* The real path of something that the project names in `field`, relative to `base`. NULL, with a
 * finding, if it is missing or a link leads out of the project. */
char *project_resolve(Project *project, const char *base, const char *path, const char *field);
