/* An archive laid out as Score-P writes a CUDA program's. None of Score-P's own was at hand. */
#include "tests/support/report.h"

#include <otf2/otf2.h>

enum {
	HOST,
	STREAM,
	STEPS = 10,
	MS = 1000000
};

enum region {
	MAIN,
	PREPARE,
	LAUNCH,
	SYNCHRONIZE,
	MEMCPY,
	KERNEL,
	IDLE,
	REGIONS
};

static void call(OTF2_EvtWriter *writer, enum region region, uint64_t begin, uint64_t end)
{
	OTF2_EvtWriter_Enter(writer, NULL, begin * MS, region);
	OTF2_EvtWriter_Leave(writer, NULL, end * MS, region);
}

/* Each step has 30 ms on the host and 50 on the device. */
static void write_events(OTF2_EvtWriter *host, OTF2_EvtWriter *stream)
{
	uint64_t time = 0;

	OTF2_EvtWriter_Enter(host, NULL, 0, MAIN);
	for (int step = 0; step < STEPS; step++, time += 82) {
		call(host, PREPARE, time, time + 30);
		call(host, LAUNCH, time + 30, time + 31);
		call(host, SYNCHRONIZE, time + 31, time + 82);
		call(stream, IDLE, time, time + 31);
		call(stream, KERNEL, time + 31, time + 81);
	}
	for (uint64_t bytes = 100; bytes <= 300; bytes += 100, time += 4) {
		call(host, MEMCPY, time, time + 4);
		(bytes == 200 ? OTF2_EvtWriter_RmaPut : OTF2_EvtWriter_RmaGet)(
			stream, NULL, (time + 1) * MS, 0, bytes == 300 ? STREAM : HOST, bytes, 42);
		OTF2_EvtWriter_RmaOpCompleteBlocking(stream, NULL, (time + 3) * MS, 0, 42);
	}
	OTF2_EvtWriter_Leave(host, NULL, time * MS, MAIN);
}

static OTF2_StringRef text(OTF2_GlobalDefWriter *writer, const char *string)
{
	static OTF2_StringRef next;

	OTF2_GlobalDefWriter_WriteString(writer, next, string);
	return next++;
}

static void write_definitions(OTF2_GlobalDefWriter *writer)
{
	static const char *const names[REGIONS] = {
		"main",       "prepare", "cudaLaunchKernel", "cudaDeviceSynchronize",
		"cudaMemcpy", "stencil", "COMPUTE IDLE"
	};
	const uint64_t members[] = { HOST, STREAM };
	OTF2_StringRef none = text(writer, "");

	OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, 832ULL * MS, 0);
	OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, none, none,
						 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	OTF2_GlobalDefWriter_WriteLocationGroup(writer, 0, text(writer, "Process"),
						OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
						OTF2_UNDEFINED_LOCATION_GROUP);
	OTF2_GlobalDefWriter_WriteLocationGroup(writer, 1, text(writer, "CUDA Context 1"),
						OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0, 0);
	OTF2_GlobalDefWriter_WriteLocation(writer, HOST, text(writer, "Master thread"),
					   OTF2_LOCATION_TYPE_CPU_THREAD, 68, 0);
	OTF2_GlobalDefWriter_WriteLocation(writer, STREAM, text(writer, "CUDA[0:7]"),
					   OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, 46, 1);
	for (enum region id = 0; id < REGIONS; id++) {
		OTF2_StringRef name = text(writer, names[id]);
		bool is_call = id >= LAUNCH && id <= MEMCPY;

		OTF2_GlobalDefWriter_WriteRegion(
			writer, id, name, name, none,
			is_call ? OTF2_REGION_ROLE_WRAPPER : OTF2_REGION_ROLE_FUNCTION,
			id < LAUNCH ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_CUDA,
			OTF2_REGION_FLAG_NONE,
			text(writer, id < LAUNCH ? "app.cu"
				     : is_call   ? "CUDART"
						 : "CUDA_KERNEL"),
			1, 1);
	}
	for (int id = 0; id < 2; id++)
		OTF2_GlobalDefWriter_WriteGroup(
			writer, id, none,
			id ? OTF2_GROUP_TYPE_COMM_GROUP : OTF2_GROUP_TYPE_COMM_LOCATIONS,
			OTF2_PARADIGM_CUDA, OTF2_GROUP_FLAG_NONE, 2, members);
	OTF2_GlobalDefWriter_WriteComm(writer, 0, none, 1, OTF2_UNDEFINED_COMM,
				       OTF2_COMM_FLAG_NONE);
	OTF2_GlobalDefWriter_WriteRmaWin(writer, 0, text(writer, "CUDA_WINDOW"), 0,
					 OTF2_RMA_WIN_FLAG_NONE);
}

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller,
			    bool is_final)
{
	return OTF2_FLUSH;
}

static void write_archive(void)
{
	static const OTF2_FlushCallbacks flushing = { flush };
	OTF2_Archive *archive = OTF2_Archive_Open(g_build_filename(shell_scratch(), "trace", NULL),
						  "traces", OTF2_FILEMODE_WRITE, 1 << 20, 1 << 22,
						  OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);

	OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
	OTF2_Archive_SetSerialCollectiveCallbacks(archive);
	OTF2_Archive_OpenEvtFiles(archive);
	write_events(OTF2_Archive_GetEvtWriter(archive, HOST),
		     OTF2_Archive_GetEvtWriter(archive, STREAM));
	write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
	OTF2_Archive_Close(archive);
}

Test(report_of_gpus, a_stream_is_no_host_and_a_runtime_call_is_no_work)
{
	write_archive();

	json_object *report = report_json("trace"), *summary = report_row(report, "summary", 0);
	assert_value(summary, "processes", 1);
	assert_value(summary, "threads", 1);
	assert_near(summary, "compute_share", 300.0 / 832, 1e-6);
	assert_near(summary, "gpu_share", 532.0 / 832, 1e-6);

	assert_count(report_rows(report, "kernels"), 1);
	assert_text(report_row(report, "kernels", 0), "device", "CUDA device 0");
	assert_value(report_row(report, "kernels", 0), "calls", STEPS);
	assert_value(report_row(report, "kernels", 0), "seconds", 0.5);
	assert_value(report_row(report, "devices", 0), "bytes_to_device", 100);
	assert_value(report_row(report, "devices", 0), "bytes_to_host", 200);
	assert_value(report_row(report, "devices", 0), "bytes_on_device", 300);

	json_object *finding = report_row(report, "findings", 0);
	assert_text(finding, "kind", "device_idle");
	assert_text(finding, "cause", "prepare");
	assert_near(finding, "saving_seconds", 0.3, 1e-6);
	assert_text(report_row(report, "critical_path", 0), "name", "stencil");
	assert_value(report_row(report, "critical_path", 0), "seconds", 0.5);
	assert_value(report_row(report, "wait_sites", 0), "seconds", 0.5);
	assert_text(report_row(report, "wait_sites", 0), "device_work", "stencil");
}
