/* The names that one track's annotations use, and their OTF2 definitions, made at first use. */
#pragma once

#include "shim/format/annotations.h"
#include "tools/convert/core/translator.h"

/* A name, whatever its category. */
struct label_name {
	char *text;
	OTF2_MetricRef metric;
	size_t open; /* Regions of this name that await their end. */
};

struct label {
	struct label_name *name;
	char *category;
	OTF2_RegionRef region, instant;
};

/* Keeps a DEFINE_LABEL in the process's state, which labels_forget() frees. */
void labels_define(struct process *process, const struct record *record);
void labels_forget(struct process *process);

struct labels;

struct labels *labels_new(const struct track *track);
void labels_free(struct labels *labels);

/* The label of an event, which lasts as long as `labels`; or NULL if the record is damaged. */
struct label *labels_find(struct labels *labels, const struct record *record);

OTF2_RegionRef label_region(struct label *label, struct registry *registry);
OTF2_RegionRef label_instant(struct label *label, struct registry *registry);
OTF2_MetricRef label_metric(struct label *label, struct registry *registry);
