#include "tools/convert/core/roles.h"

#define SAME(name) [ROLE_##name] = OTF2_REGION_ROLE_##name

static const OTF2_RegionRole roles[] = {
	SAME(FUNCTION),      SAME(WRAPPER),          SAME(CODE),         SAME(ARTIFICIAL),
	SAME(THREAD_CREATE), SAME(THREAD_WAIT),      SAME(FILE_IO),      SAME(FILE_IO_METADATA),
	SAME(POINT2POINT),   SAME(BARRIER),          SAME(COLL_ONE2ALL), SAME(COLL_ALL2ONE),
	SAME(COLL_ALL2ALL),  SAME(COLL_OTHER),       SAME(RMA),          SAME(ATOMIC),
	SAME(ALLOCATE),      SAME(DEALLOCATE),       SAME(PARALLEL),     SAME(LOOP),
	SAME(SECTIONS),      SAME(SINGLE),           SAME(CRITICAL),     SAME(CRITICAL_SBLOCK),
	SAME(ORDERED),       SAME(IMPLICIT_BARRIER), SAME(TASK_CREATE),  SAME(TASK),
	SAME(TASK_WAIT),
};

/* Scalasca knows MPI and pthread calls by these file names. */
static const struct {
	uint32_t interfaces;
	OTF2_Paradigm paradigm;
	const char *file;
} origins[] = {
#define CALL_GROUP(NAME, bit, words, paradigm, file, time) \
	{ INTERFACE_##NAME, OTF2_PARADIGM_##paradigm, file },
#include "shim/interfaces.def"
};

struct region_description describe_call(const struct call_definition *call)
{
	struct region_description region = {
		.name = call->name,
		.role = call->role < G_N_ELEMENTS(roles) ? roles[call->role]
							 : OTF2_REGION_ROLE_UNKNOWN,
		.paradigm = OTF2_PARADIGM_NONE,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(origins); i++) {
		if (call->interface & origins[i].interfaces) {
			region.paradigm = origins[i].paradigm;
			region.file = origins[i].file;
		}
	}
	return region;
}
