/* The global definitions that translators share a series of ids for. Ids are dense and in order of
 * registration, and the registry writes them. Any thread may call in, but only calls outside the
 * track hooks give the same ids in every run. */
#pragma once

#include "tools/otf2/write/archive.h"

struct registry;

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

/* These give the same id for the same arguments. */
OTF2_RegionRef registry_region(struct registry *registry, struct region_description region);
OTF2_AttributeRef registry_attribute(struct registry *registry, const char *name, OTF2_Type type);
OTF2_ParameterRef registry_parameter(struct registry *registry, const char *name,
				     OTF2_ParameterType type);
OTF2_MetricRef registry_metric(struct registry *registry, struct metric_description metric);
/* That is an asynchronous class of one member; this is any other. */
OTF2_MetricRef registry_metric_class(struct registry *registry,
				     const struct metric_description *members, uint8_t count,
				     OTF2_MetricOccurrence occurrence);
/* Register a paradigm's COMM_LOCATIONS group before its others. It also defines the paradigm. */
OTF2_GroupRef registry_group(struct registry *registry, OTF2_GroupType type, OTF2_Paradigm paradigm,
			     const uint64_t *members, uint32_t count);

/* These give a new id each time. */
OTF2_CommRef registry_comm(struct registry *registry, const char *name, OTF2_GroupRef group,
			   OTF2_CommRef parent, OTF2_CommFlag flags);
OTF2_CommRef registry_inter_comm(struct registry *registry, const char *name, OTF2_GroupRef group_a,
				 OTF2_GroupRef group_b, OTF2_CommRef common, OTF2_CommFlag flags);

/* The string for a call site, kept so that the summary can show it. */
OTF2_StringRef registry_site(struct registry *registry, const char *text);
const char *registry_site_text(struct registry *registry, OTF2_StringRef site);

const char *registry_region_name(struct registry *registry, OTF2_RegionRef region);

/* A hash of all definitions and strings so far. No other thread may be calling in. */
uint64_t registry_fingerprint(const struct registry *registry);

/* Paradigms come before the system tree, the rest after the locations. */
void registry_write_paradigms(struct registry *registry, OTF2_GlobalDefWriter *writer);
void registry_write(struct registry *registry, OTF2_GlobalDefWriter *writer);
