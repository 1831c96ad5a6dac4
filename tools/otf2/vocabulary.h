/* What tracerun's archives say beyond standard OTF2: the names that writers and readers share.
 * Stored archives depend on them, so a name never changes. Foreign archives have none of them. */
#pragma once

/* ---- Attributes of events */

/* STRING on the Enter of a wrapped call: "FUNCTION at FILE:LINE", "FUNCTION" or "MODULE+0xN".
 * An instrumented function's Enter has it only where it differs from that region's last one on the
 * location; "" means unknown. The sample of a crash has it too. */
#define ATTRIBUTE_CALL_SITE "CallSite"
/* UINT8 on a Leave or an IoOperationComplete that was not recorded: an enum inferred_leave. */
#define ATTRIBUTE_INFERRED "Inferred"
/* LOCATION_GROUP on the Leave of a call that started (fork, posix_spawn) a process. */
#define ATTRIBUTE_STARTED_PROCESS "StartedProcess"
/* LOCATION_GROUP on the Leave of a call that waited (waitpid, system) until a process ended. */
#define ATTRIBUTE_AWAITED_PROCESS "AwaitedProcess"
/* UINT8 on the MeasurementOnOff records around time for which one thread lacks events: an enum
 * gap_cause. Without it, such a record pauses or resumes the whole process. */
#define ATTRIBUTE_GAP "Gap"
/* UINT64 on a CallingContextSample, in nanoseconds: the CPU time that it stands for, and all that
 * its thread has used since the sample before. */
#define ATTRIBUTE_SAMPLE_WEIGHT "SampleWeight"
#define ATTRIBUTE_CPU_TIME "CpuTime"
/* UINT8 on a CallingContextSample, unless it is 0: enum sample_state. */
#define ATTRIBUTE_SAMPLE_STATE "SampleState"
/* STRING on a CallingContextSample, where it has changed: the CPUs that the thread may run on, such
 * as "0-3,8". */
#define ATTRIBUTE_CPUS "AllowedCpus"
/* CALLING_CONTEXT on the Enter of a wrapped call that was long or was sampled: its caller. */
#define ATTRIBUTE_CALLER "Caller"
/* UINT64 on the Enter of an MPI call: the nanoseconds just before it that went on polls which were
 * only counted. */
#define ATTRIBUTE_POLLED "Polled"
/* UINT64 on a Leave: the condition variable, semaphore, barrier or futex that the call waited for,
 * or woke. It is an address, with OBJECT_SHARED_BIT if other processes may use it too. */
#define ATTRIBUTE_WAITS_FOR "WaitsFor"
#define ATTRIBUTE_WAKES "Wakes"
#define OBJECT_SHARED_BIT (UINT64_C(1) << 63)
/* UINT64 on a Leave: how many threads that barrier waits for. */
#define ATTRIBUTE_BARRIER_THREADS "BarrierThreads"
/* UINT64, always 1, on the Leave of a wait that timed out or found nothing. */
#define ATTRIBUTE_WAIT_FAILED "WaitFailed"
/* UINT64 on a Leave: the id of a lock that was taken as the call began. */
#define ATTRIBUTE_WAITS_FOR_LOCK "WaitsForLock"
/* UINT64 on an IoOperationBegin on a pipe or socket: a number that both of its ends have. */
#define ATTRIBUTE_CHANNEL "Channel"
/* IO_FILE on the Leave of a metadata call: what it was about, where it succeeded or failed. An open
 * that succeeded has an IoCreateHandle instead. */
#define ATTRIBUTE_PATH "Path"
#define ATTRIBUTE_FAILED_PATH "FailedPath"
/* UINT8, always 1, on an IoOperationBegin: the bytes lie with gaps, as an MPI file view has them.
 */
#define ATTRIBUTE_SCATTERED "Scattered"
/* UINT64 on ProgramBegin, ThreadBegin and IoOperationBegin, as Score-P names them. */
#define ATTRIBUTE_PROCESS_ID "ProcessId"
#define ATTRIBUTE_THREAD_ID "ThreadId"
#define ATTRIBUTE_OFFSET "Offset"

enum inferred_leave {
	INFERRED_UNWOUND = 1, /* By a jump, an exception or the thread's exit. */
	INFERRED_CUT_OFF = 2, /* Still open when the process or the recording ended. */
};

/* The first two say why the thread was off its CPU since the sample before. */
enum sample_state {
	STATE_SLEPT = 1,
	STATE_PREEMPTED = 2,
	STATE_CRASHED = 4, /* It shows where a fatal signal struck. */
};

/* The names of the interrupt generator: as an option asked for it, and by default. */
#define SAMPLING_TIMER_NAME "CPU time of the thread"
#define DEFAULT_SAMPLING_TIMER_NAME "CPU time of the thread, by default"

enum gap_cause {
	GAP_LOST = 1,      /* Overwritten, damaged, or after the recording stopped. */
	GAP_KILLED = 2,    /* Its process died at some time in the gap. */
	GAP_SUSPENDED = 3, /* Other coroutines ran in its place. The time is theirs. */
};

/* ---- Properties of a location group, that is, of a process */

/* STRING: the command line. The group's creator is the parent process. */
#define PROPERTY_COMMAND "TRACERUN::COMMAND"
/* UINT64 */
#define PROPERTY_PID "TRACERUN::PID"
#define PROPERTY_PARENT_PID "TRACERUN::PARENT_PID"
/* STRING: how it ended, such as "exited with status 0" or "was killed by signal 9". */
#define PROPERTY_END "TRACERUN::END"
#define END_JOB_STARTER "became a job starter"
/* STRING, any number of them: a kind of call of which an option left some or all out. */
#define PROPERTY_LEFT_OUT "TRACERUN::LEFT_OUT"
#define LEFT_OUT_MPI "mpi"
#define LEFT_OUT_SYNC "sync"
#define LEFT_OUT_IO "io"
#define LEFT_OUT_SLEEP "sleep"
#define LEFT_OUT_GPU "gpu"
/* UINT64: the nanoseconds from its ProgramBegin until its libraries' constructors were over. */
#define PROPERTY_CONSTRUCTORS "TRACERUN::CONSTRUCTORS_NS"
/* UINT64, always 1: it was sampled from outside, so each of its calls is a stay that samples
 * showed. */
#define PROPERTY_ATTACHED "TRACERUN::ATTACHED"
/* In the name of a rank that is not of the first world, before that world's number. */
#define NAME_OF_WORLD " of world "
/* UINT64: events that could not be recorded. */
#define PROPERTY_LOST_EVENTS "TRACERUN::LOST_EVENTS"
/* UINT64, if the job had several clocks: how many nanoseconds its times may be from those of the
 * lowest rank. All ones if no messages bound that. */
#define PROPERTY_CLOCK_UNCERTAINTY "TRACERUN::CLOCK_UNCERTAINTY"
/* STRING, any number of them: a sentence on what the trace lacks, an abnormal end included. */
#define PROPERTY_NOTE "TRACERUN::NOTE"
/* Words of the notes by which a reader knows of a pause and, in an archive that does not define
 * ATTRIBUTE_GAP, of events that are missing at the start or at the end. */
#define NOTE_PAUSED "recording was paused"
#define NOTE_RING "--ring kept only"
#define NOTE_STOPPED "recording stopped"
/* Likewise, of samples that came less often than their interrupt generator says. */
#define NOTE_SAMPLED_BY_TIMER "no faster than the kernel's tick"
/* STRING, the name followed by a decimal lock id: the lock's symbol, where it has one. */
#define PROPERTY_LOCK_NAME "TRACERUN::LOCK_NAME::"
/* UINT64, named likewise: the lock's acquisitions that were counted but left no events. */
#define PROPERTY_COUNTED_ACQUISITIONS "TRACERUN::COUNTED_ACQUISITIONS::"
/* UINT64, named likewise: the first of the short-lived locks that are reported together with it. */
#define PROPERTY_LOCK_GROUP "TRACERUN::LOCK_GROUP::"
/* UINT64, named likewise: a number, above 0, that each process which shares the lock has for it. */
#define PROPERTY_SHARED_LOCK "TRACERUN::SHARED_LOCK::"
/* STRING, the name followed by a decimal ATTRIBUTE_WAITS_FOR: that object's symbol. */
#define PROPERTY_OBJECT_NAME "TRACERUN::OBJECT_NAME::"
/* STRING, any number of them: a receive or probe that never ended. Parted by tabs: the sender's
 * rank in the job and the tag, each -1 for any, and the communicator's name. */
#define PROPERTY_PENDING_RECEIVE "TRACERUN::PENDING_RECEIVE"

/* ---- Properties of a location */

/* UINT64, always 1: the MPI library started this thread. */
#define PROPERTY_MPI_THREAD "TRACERUN::MPI_THREAD"
/* Likewise, a GPU's driver did. */
#define PROPERTY_DRIVER_THREAD "TRACERUN::DRIVER_THREAD"
/* STRING on a GPU's stream: the device's name, where its API gives one. */
#define PROPERTY_DEVICE "TRACERUN::DEVICE"
/* UINT64, the name followed by a decimal region id: calls that were counted but left no events. */
#define PROPERTY_COUNTED_CALLS "TRACERUN::COUNTED_CALLS::"

/* ---- Kernel events and sensors
 * What concerns no thread lies on locations of the type METRIC, in a process for each host. */

/* A metric of each thread, from its start on: an enum cpu_state. */
#define METRIC_CPU_STATE "CPU state"
#define METRIC_CPU_STATE_MEANING "0 running, 1 sleeping, 2 preempted, 3 woken and waiting for a CPU"

enum cpu_state {
	CPU_RUNNING,
	CPU_SLEEPING,
	CPU_PREEMPTED,
	CPU_WOKEN,
	CPU_STATES
};

/* On that metric: UINT32, the CPU that a thread gets; and STRING, the task that it leaves it to. */
#define ATTRIBUTE_CPU "Cpu"
#define ATTRIBUTE_SUCCESSOR "NextTask"
/* Starts the name of a ParameterUnsignedInt, which goes on "GROUP: WHAT". It stands at the end of
 * what the kernel did, and its value is the nanoseconds that this took; 0 for an instant. */
#define PARAMETER_KERNEL "TRACERUN::KERNEL::"
/* Descriptions of a sensor's metric member. Those in the total, in J or W, do not overlap. */
#define METRIC_SENSOR "A sensor"
#define METRIC_SENSOR_IN_TOTAL "A sensor, part of the host's energy"
/* UINT64, on one location group of each host: the collector's CPU time in nanoseconds, and the
 * records for which the kernel found no room. */
#define PROPERTY_COLLECTOR_CPU "TRACERUN::COLLECTOR_CPU_NS"
#define PROPERTY_LOST_KERNEL_RECORDS "TRACERUN::LOST_KERNEL_RECORDS"

/* ---- Annotations
 * A named region has paradigm USER and role CODE, and its description is its category. An instant
 * is an Enter and a Leave at one time, of a USER region with role ARTIFICIAL. A counter is an
 * asynchronous metric. A flow is two ParameterUnsignedInt events in one process with one value. */
#define PARAMETER_FLOW_BEGIN "TRACERUN::FLOW_BEGIN"
#define PARAMETER_FLOW_END "TRACERUN::FLOW_END"
/* The description of a counter's metric member. Its values, from any thread, are the process's. */
#define METRIC_ANNOTATED "Set by the program"

/* ---- GPUs
 * Two ParameterUnsignedInt events of one process with one value: the first in a call that launches
 * work, and the second at the start of each kernel or copy that it launched. */
#define PARAMETER_LAUNCH "TRACERUN::LAUNCH"
#define PARAMETER_LAUNCHED "TRACERUN::LAUNCHED"

/* ---- Sampled functions
 * Their paradigm is SAMPLING. Unless it is the user's own code, the description is the name of the
 * file that holds it. */

/* ---- Counters and the heap */

/* The description of a counter of --counters, which rises from 0 in each thread. */
#define METRIC_PERF_EVENT "A perf event, counted for one thread"
/* The description of the three below. Their values, from any thread, are the process's. */
#define METRIC_OF_PROCESS "Measured for the whole process"
#define METRIC_CPU_TIME "CPU time"
#define METRIC_RESIDENT "Resident memory"
#define METRIC_HEAP "Heap in use"
/* STRING on a location group, any number of them. Parted by tabs: allocations, frees, bytes
 * allocated, bytes at the process's peak, blocks leaked, bytes leaked, the site and its caller. */
#define PROPERTY_HEAP_SITE "TRACERUN::HEAP_SITE"
/* UINT64 on a location group: the most bytes that were allocated at once. */
#define PROPERTY_HEAP_PEAK "TRACERUN::HEAP_PEAK"

/* The description of a region that --functions recorded. What it calls was not instrumented. */
#define DESCRIPTION_PATCHED "patched"
