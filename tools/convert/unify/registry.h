/* The definitions that events refer to. Each converter numbers its own, densely and in order of
 * registration, and the same arguments give the same id. Any thread may register.
 *
 * Where only one process uses a definition, give it as `user`: the definition then stays out of the
 * mapping tables of all others. Else give NULL. */
#pragma once

#include "tools/convert/unify/definitions.h"

struct registry {
	struct archive *archive;
	GPtrArray *strings;
	GMutex lock;
	struct definitions definitions;
};

/* The ids of OTF2's I/O paradigms. The first two are those of enum io_layer. */
enum io_paradigm {
	IO_PARADIGM_POSIX,
	IO_PARADIGM_ISOC,
	IO_PARADIGM_MPI,
	IO_PARADIGM_HDF5,
};

struct region_description {
	const char *name;
	const char *canonical_name; /* NULL for the same. */
	const char *description;    /* Or NULL, as `file` may be. */
	const char *file;
	uint32_t line;
	OTF2_RegionRole role;
	OTF2_Paradigm paradigm;
};

/* A metric member, whose values times 10^exponent are in `unit`. */
struct metric_description {
	const char *name;
	const char *description; /* Or NULL, as `unit` may be. */
	const char *unit;
	OTF2_MetricMode mode;
	OTF2_Type value_type;
	int exponent;
};

struct registry *registry_new(struct archive *archive);
void registry_free(struct registry *registry);

/* A string that events use. One that only definitions use needs just archive_string(). */
OTF2_StringRef registry_string(struct registry *registry, const char *text, const void *user);

OTF2_RegionRef registry_region(struct registry *registry, struct region_description region);
OTF2_AttributeRef registry_attribute(struct registry *registry, const char *name, OTF2_Type type);
OTF2_ParameterRef registry_parameter(struct registry *registry, const char *name,
				     OTF2_ParameterType type);
OTF2_MetricRef registry_metric(struct registry *registry, struct metric_description metric);
/* That is an asynchronous class of one member; this is any other. */
OTF2_MetricRef registry_metric_class(struct registry *registry,
				     const struct metric_description *members, uint8_t count,
				     OTF2_MetricOccurrence occurrence);

OTF2_GroupRef registry_group(struct registry *registry, OTF2_GroupType type, OTF2_Paradigm paradigm,
			     const uint64_t *locations, uint32_t count, const void *user);
/* The `key` of a row tells apart communicators, or handles, that are otherwise alike. */
OTF2_CommRef registry_comm(struct registry *registry, const char *name, struct comm_row row,
			   const void *user);
/* A team or contingent of threads. */
OTF2_CommRef registry_thread_comm(struct registry *registry, OTF2_Paradigm paradigm,
				  const GArray *locations, const void *user);
OTF2_IoFileRef registry_file(struct registry *registry, const char *path, const void *user);
OTF2_IoHandleRef registry_handle(struct registry *registry, const char *name, struct handle_row row,
				 const void *user);
OTF2_CallingContextRef registry_context(struct registry *registry, struct context_row row);

/* These two are for when no thread registers any more. They outlast the archive. */
const char *registry_text(const struct registry *registry, OTF2_StringRef string);
const char *registry_region_name(const struct registry *registry, OTF2_RegionRef region);
