VERSION := 0.1.0

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))
package_flags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wno-format-nonliteral -Wno-unused-parameter -Wno-missing-field-initializers
BASE_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD)/gen -DTRACERUN_VERSION='"$(VERSION)"' \
	$(WARNINGS) $(WERROR)

.PHONY: all test test-chunks lint layers scripts skips format strict tidy sanitize bench fuzz install clean shim \
	preloaded tool-objects bundle compat dist deb demo
.DELETE_ON_ERROR:
all:

# Every goal that builds the tools first says what they lack.
ifneq ($(filter-out clean dist format layers scripts skips shim preloaded,$(or $(MAKECMDGOALS),all)),)
$(if $(shell CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' tools/check-build.sh && echo ok),, \
	$(error nothing was built))
endif

$(BUILD)/obj/%.o: %
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(PART_FLAGS) -MMD -MP -c $< -o $@

# ---- libshim.so

SHIM_FLAGS := -fPIC -fvisibility=hidden -fno-plt -U_FORTIFY_SOURCE
# Bound at once: the loader's lazy binding needs more stack than a small thread has.
SHIM_LINK := -shared -Wl,-z,now,-z,nodelete,-z,defs,--as-needed
LINK_SHIM = $(CC) $(LDFLAGS) $(SHIM_LINK) -Wl,-soname,libshim.so,-Bsymbolic \
	-Wl,--version-script=shim/versions.map $(filter %.o,$^) -ldl -pthread -o $@
SHIM_SOURCES := $(sort $(wildcard shim/*.[cS] wrappers/*/*.[cS]))

# Alone, it needs only a C compiler: make shim CC=aarch64-linux-gnu-gcc BUILD=build/aarch64
all preloaded shim: $(BUILD)/lib/libshim.so
$(BUILD)/obj/shim/% $(BUILD)/tidy/shim/%: PART_FLAGS = $(SHIM_FLAGS)
$(BUILD)/obj/wrappers/% $(BUILD)/tidy/wrappers/%: PART_FLAGS = $(SHIM_FLAGS)
$(BUILD)/lib/libshim.so: $(call objects,$(SHIM_SOURCES)) shim/versions.map
	@mkdir -p $(@D)
	$(LINK_SHIM)

# ---- The allocator that --heap preloads

all preloaded: $(BUILD)/lib/tracerun/heap.so
$(BUILD)/lib/tracerun/heap.so: $(call objects,$(call sources,wrappers/heap/module)) $(BUILD)/lib/libshim.so
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(SHIM_LINK) -Wl,-rpath,'$$ORIGIN/..' $^ -o $@

# ---- What CUDA and NVTX open

all preloaded: $(BUILD)/lib/tracerun/gpu.so
$(BUILD)/lib/tracerun/gpu.so: $(call objects,wrappers/gpu/module/injection.c)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(SHIM_LINK) $^ -o $@

# ---- The return stubs of --functions

all preloaded: $(BUILD)/lib/tracerun/returns.so
$(BUILD)/lib/tracerun/returns.so: $(call objects,wrappers/patches/module/return_stubs.S)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(SHIM_LINK) -nostdlib -Wl,--eh-frame-hdr $^ -o $@
$(call objects,wrappers/patches/passage_quick.c): PART_FLAGS = $(SHIM_FLAGS) -O2 -mgeneral-regs-only -fno-stack-protector

# ---- MPI: the names that libshim.so redirects, and a module for each ABI

# The first compiler of each ABI counts. A site's own is remembered for `make install`.
MPI_GEN := $(BUILD)/gen/mpi
MPICC ?= $(shell cat $(MPI_GEN)/mpicc 2>/dev/null)
MPI_HEADER := wrappers/mpi/module/header.h
mpi_probe = $(shell $(1) -I. -E -dD -x c $(MPI_HEADER) 2>/dev/null | awk -f wrappers/mpi/generate/abi.awk)
MPI_SITE := $(if $(MPICC),$(or $(call mpi_probe,$(MPICC)), \
	$(error MPICC=$(MPICC) compiles neither for Open MPI nor for the MPICH family)))
MPI_COMPILERS := mpicc mpicc.openmpi mpicc.mpich
MPI_INSTALLED := $(MPI_SITE) $(foreach cc,$(MPI_COMPILERS),$(call mpi_probe,$(cc)))
abis_in = $(sort $(foreach found,$(1),$(firstword $(subst =, ,$(found)))))
MPI_NATIVE_ABIS := $(filter-out standard,$(call abis_in,$(MPI_INSTALLED)))
MPI_FOUND := $(MPI_INSTALLED) $(if $(MPI_NATIVE_ABIS),standard=$(MPI_GEN)/standard-abi)
mpi_compiler = $(firstword $(foreach cc,$(MPICC) $(MPI_COMPILERS),$(if $(filter $(1)=%,$(call mpi_probe,$(cc))),$(cc))))
MPI_ABIS := $(call abis_in,$(MPI_FOUND))
mpi_flags = -isystem $(firstword $(patsubst $(1)=%,%,$(filter $(1)=%,$(MPI_FOUND))))
MPI_MODULE_SOURCES := $(call sources,wrappers/mpi/module)
# Link-time optimisation lets the busiest wrappers take in all that they call. Clang would need a
# linker plugin for it.
MPI_LTO := $(if $(findstring clang,$(shell $(CC) --version)),,-flto -flto-partition=one)
MPI_MODULE_FLAGS := $(SHIM_FLAGS) $(MPI_LTO) -Wno-deprecated-declarations

.PHONY: always
$(MPI_GEN)/found: always
	@mkdir -p $(@D) && echo '$(MPICC)' >$(@D)/mpicc
	@echo '$(MPI_FOUND)' | cmp -s - $@ || echo '$(MPI_FOUND)' >$@
	@$(if $(MPI_ABIS),,echo 'No MPI was found, so MPI tracing is left out. Try make MPICC=PATH.' >&2)

$(MPI_GEN)/standard-abi/mpi.h: wrappers/mpi/generate/standard.awk \
		$(MPI_GEN)/$(firstword $(MPI_NATIVE_ABIS)).prototypes
	@mkdir -p $(@D)
	awk -f $^ >$@
$(MPI_GEN)/standard.prototypes: $(if $(MPI_NATIVE_ABIS),$(MPI_GEN)/standard-abi/mpi.h)

$(MPI_GEN)/%.prototypes: $(MPI_HEADER) wrappers/mpi/module/newer_calls.h wrappers/mpi/generate/prototypes.awk $(MPI_GEN)/found
	$(CC) -I. $(call mpi_flags,$*) -E -P -x c $< -o $@.i
	awk -f wrappers/mpi/generate/prototypes.awk $@.i >$@

$(MPI_GEN)/symbols.def: wrappers/mpi/generate/symbols.awk $(MPI_GEN)/found \
		$(MPI_ABIS:%=$(MPI_GEN)/%.prototypes)
	awk -f $< $(filter %.prototypes,$^) </dev/null | LC_ALL=C sort >$@

$(MPI_GEN)/%.c: wrappers/mpi/generate/wrappers.awk wrappers/mpi/calls.table $(MPI_GEN)/%.prototypes
	awk -f $^ >$@

$(call objects,wrappers/mpi/dispatch.c) $(BUILD)/tidy/wrappers/mpi/dispatch.c.ok: $(MPI_GEN)/symbols.def

define mpi_module
all preloaded: $(BUILD)/lib/tracerun/mpi-$(1).so
$(BUILD)/obj/$(1)/%.o: % $(MPI_GEN)/$(1).prototypes
	@mkdir -p $$(@D)
	$$(CC) $$(BASE_FLAGS) $$(CPPFLAGS) $$(CFLAGS) $(MPI_MODULE_FLAGS) $(call mpi_flags,$(1)) \
		-MMD -MP -c $$< -o $$@
$(BUILD)/lib/tracerun/mpi-$(1).so: $(patsubst %,$(BUILD)/obj/$(1)/%.o,$(MPI_MODULE_SOURCES) $(MPI_GEN)/$(1).c)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) $(MPI_LTO) -shared -Wl,-z,now $$^ -ldl -pthread -o $$@
.SECONDARY: $(MPI_GEN)/$(1).c
endef
$(foreach abi,$(MPI_ABIS),$(eval $(call mpi_module,$(abi))))

# What `tracerun convert` and `report` load to work on many ranks.
define ranks_driver
all: $(BUILD)/lib/tracerun/ranks-$(1).so
$(BUILD)/lib/tracerun/ranks-$(1).so: tools/mpi/driver.c tools/base/ranks_driver.h $(MPI_GEN)/found
	@mkdir -p $$(@D) $(BUILD)/obj/$(1)
	$$(CC) $$(BASE_FLAGS) $$(CPPFLAGS) $$(CFLAGS) -fPIC $$(call package_flags,otf2) \
		$(call mpi_flags,$(1)) -c $$< -o $(BUILD)/obj/$(1)/driver.o
	$$(call mpi_compiler,$(1)) $$(LDFLAGS) -shared $(BUILD)/obj/$(1)/driver.o \
		$$(shell $$(PKG_CONFIG) --libs otf2) -o $$@
endef
$(foreach abi,$(MPI_NATIVE_ABIS),$(eval $(call ranks_driver,$(abi))))
$(BUILD)/tidy/wrappers/mpi/module/% $(BUILD)/tidy/tests/programs/mpi/% $(BUILD)/tidy/docs/% \
		$(BUILD)/tidy/tests/programs/causes/% $(BUILD)/tidy/tests/programs/io/planted% \
		$(BUILD)/tidy/tests/programs/cases/mpi_% $(BUILD)/tidy/tests/programs/attach/stuck% $(BUILD)/tidy/tests/bench/programs/message%: \
	PART_FLAGS = $(call mpi_flags,$(firstword $(MPI_ABIS)))

# ---- Annotations

all: $(BUILD)/include/tracerun.h $(BUILD)/include/tracerun.F90
$(BUILD)/include/%: shim/%
	install -D -m 644 $< $@

# ---- The tracerun command

TOOL_PACKAGES := otf2 glib-2.0 json-c libdw libelf zlib libtraceevent
# The GLib of RHEL 8. Anything newer is a warning.
OLDEST_GLIB := -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56
TOOL_FLAGS := $(call package_flags,$(TOOL_PACKAGES)) $(OLDEST_GLIB) -pthread $(SANITIZE)
TOOL_LIBS := $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES) 2>/dev/null) -liberty -lZydis -ldl -lm -pthread $(SANITIZE)
TOOL_SOURCES := $(filter-out tools/mpi/% tools/package/%,$(call sources,tools))
TOOL_OBJECTS := $(call objects,$(filter-out tools/cli/main.c,$(TOOL_SOURCES)))

all: $(BUILD)/bin/tracerun
tool-objects: $(call objects,$(TOOL_SOURCES))
$(BUILD)/obj/tools/% $(BUILD)/tidy/tools/%: PART_FLAGS = $(TOOL_FLAGS)
$(BUILD)/tidy/tools/mpi/%: PART_FLAGS = $(TOOL_FLAGS) $(call mpi_flags,$(firstword $(MPI_ABIS)))
$(call objects,tools/report/html/page.c): $(wildcard tools/report/page/*)
$(call objects,tools/collect/groups.c) $(BUILD)/tidy/tools/collect/groups.c.ok: $(BUILD)/gen/syscalls.def
$(BUILD)/gen/syscalls.def:
	@mkdir -p $(@D)
	$(CC) -dM -E -include sys/syscall.h -x c /dev/null | \
		sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/SYSCALL(\1)/p' | sort >$@
$(BUILD)/bin/tracerun: $(call objects,tools/cli/main.c) $(TOOL_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

# ---- Tests and benchmarks

test_flags = $(filter-out $(OLDEST_GLIB),$(TOOL_FLAGS)) -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(1))"'
TEST_SUPPORT := $(call objects,$(call sources,tests/support))
SUITE_OBJECTS := $(call objects,$(call sources,tests/unit tests/e2e) shim/pack.c) $(TEST_SUPPORT) $(TOOL_OBJECTS)
LINK_SUITE = $(CC) $(LDFLAGS) $^ $(TOOL_LIBS) -lcriterion -o $@
TEST_JOBS ?= 2

$(BUILD)/obj/tests/% $(BUILD)/tidy/tests/%: PART_FLAGS = $(call test_flags,$(BUILD))
$(BUILD)/tidy/tests/programs/io/datasets%: PART_FLAGS = $(call package_flags,hdf5-openmpi) $(call mpi_flags,openmpi)
$(BUILD)/tests/suite: $(SUITE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK_SUITE)

# ONLY='suite/*' selects tests.
test: all $(BUILD)/tests/suite
	$(BUILD)/tests/suite --jobs $(TEST_JOBS) --tap=$(BUILD)/tests/results.tap $(if $(ONLY),--filter '$(ONLY)')

# After a whole `make test` as root: fails if a test was skipped that tests/expected.skip lacks.
skips:
	@grep -q '^ok' $(BUILD)/tests/results.tap
	@! grep '# SKIP' $(BUILD)/tests/results.tap | grep -vF "$$(grep '^[^#]' tests/expected.skip)"

# The same tests with a recorder that changes chunk at every record, and unmaps the old one. Only two
# files are compiled for it. The size limit bounds a test that is missing from tests/chunks.skip.
CHUNKS := $(BUILD)/chunks
NOT_IN_CHUNKS = $(shell sed -n 's/^\([^\#\t]\+\)\t.*/\1/p' tests/chunks.skip | paste -sd'|')
in_chunks = $(patsubst $(call objects,$(1)),$(CHUNKS)/$(notdir $(1)).o,$(2))

$(CHUNKS)/stream.c.o: shim/stream.c $(call objects,shim/stream.c)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(SHIM_FLAGS) -DCHUNK_PER_RECORD=true -c $< -o $@
$(CHUNKS)/shell.c.o: tests/support/shell.c $(call objects,tests/support/shell.c)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(call test_flags,$(CHUNKS)) -c $< -o $@
$(CHUNKS)/libshim.so: $(call in_chunks,shim/stream.c,$(call objects,$(SHIM_SOURCES)))
	$(LINK_SHIM)
$(CHUNKS)/suite: $(call in_chunks,tests/support/shell.c,$(SUITE_OBJECTS))
	$(LINK_SUITE)

test-chunks: all $(CHUNKS)/libshim.so $(CHUNKS)/suite
	cp -r $(addprefix $(BUILD)/,bin include lib share) $(CHUNKS)
	cp $(CHUNKS)/libshim.so $(CHUNKS)/lib
	TRACERUN_MAX_SIZE=2G $(CHUNKS)/suite --jobs $(TEST_JOBS) --filter '$(or $(ONLY),!($(NOT_IN_CHUNKS)))'

# The tests of the tools, which are built under ASan, LSan and UBSan for it.
# A finding aborts, so that no test takes it for a refusal.
SANITIZED_TESTS := @(archive*|damage|export*|filter*|import|io|packing|reading|report*|stored*|hangs|text|opencl|scaling)/*

sanitize:
	G_SLICE=always-malloc ASAN_OPTIONS=abort_on_error=1 \
		UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 $(MAKE) BUILD=$(BUILD)/sanitize test \
		ONLY='$(or $(ONLY),$(SANITIZED_TESTS))' \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all'

$(BUILD)/tests/bench: $(call objects,$(wildcard tests/bench/*.c) tests/support/shell.c \
		tests/support/script.c tests/support/spools/builder.c tests/support/spools/cluster.c) $(TOOL_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

# ONLY='name ...' selects benchmarks.
bench: all $(BUILD)/tests/bench
	$(BUILD)/tests/bench $(ONLY)

# Each file in tests/fuzz is a libFuzzer target, and ONLY='name ...' selects among them. The inputs
# that a target has found, and any that crashed it, are kept beside it.
FUZZ_SECONDS ?= 60
FUZZERS = $(addprefix $(BUILD)/fuzz/fuzzers/,$(or $(ONLY),$(basename $(notdir $(call sources,tests/fuzz)))))

.PRECIOUS: $(BUILD)/obj/%.o
$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.c.o $(TOOL_OBJECTS) \
		$(call objects,tests/support/shell.c $(call sources,tests/support/facts tests/support/spools))
	@mkdir -p $@.corpus
	$(CC) $(LDFLAGS) -fsanitize=fuzzer $^ $(TOOL_LIBS) -o $@

fuzz:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang $(FUZZERS) \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	for fuzzer in $(FUZZERS); do \
		G_SLICE=always-malloc $$fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 -len_control=0 \
			-artifact_prefix=$$fuzzer- $$fuzzer.corpus || exit; \
	done

# ---- Checks

ALL_CODE := $(shell find shim wrappers tools tests docs -name '*.[ch]' -o -name '*.cpp')

SHELL_SCRIPTS = .ci/run tools/package/completion.bash $(shell grep -rlI '^\#!.*sh$$' tools tests docs)
PAGE_SCRIPTS := $(wildcard tools/report/page/*.js)

lint: layers scripts strict tidy
	clang-format --dry-run --Werror $(ALL_CODE)

layers:
	python3 tools/check-layers.py

# The page's scripts share their names, so it is tsc that finds the undefined ones.
scripts:
	shellcheck $(SHELL_SCRIPTS)
	flake8 --max-line-length 100 tools tests
	mypy --strict --cache-dir $(BUILD)/mypy tools/check-layers.py
	NODE_PATH=/usr/share/nodejs eslint --format unix $(PAGE_SCRIPTS)
	tsc --allowJs --checkJs --noEmit --target es2022 --lib esnext,dom,dom.iterable \
		$(PAGE_SCRIPTS) tools/report/page/types.d.ts

format:
	clang-format -i $(ALL_CODE)

strict:
	$(MAKE) BUILD=$(BUILD)/strict WERROR=-Werror all
	$(MAKE) BUILD=$(BUILD)/strict-clang WERROR=-Werror CC=clang CFLAGS=-O0 all

# With its default budget, the analyser spends seconds on the inlined fast path of each wrapper.
TIDY_FLAGS := -w -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=10000
# `make compat` checks those that need NVIDIA's headers.
NEED_NVIDIA := $(wildcard tests/programs/gpu/nvidia/*.c)
tidy: $(patsubst %,$(BUILD)/tidy/%.ok,$(filter-out $(NEED_NVIDIA),$(filter %.c,$(ALL_CODE))))
$(BUILD)/tidy/tests/programs/gpu/nvidia/%: PART_FLAGS = -isystem $(CONDA)/cuda13/targets/x86_64-linux/include
$(BUILD)/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(BASE_FLAGS) $(TIDY_FLAGS) $(PART_FLAGS)
	@touch $@

# ---- Installing

ROOT = $(DESTDIR)$(PREFIX)

all: $(BUILD)/lib/pkgconfig/tracerun.pc $(BUILD)/share/man/man1/tracerun.1
$(BUILD)/lib/pkgconfig/tracerun.pc: tools/package/tracerun.pc.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/share/man/man1/tracerun.1: tools/package/manual.awk tools/cli/commands.def \
		tools/job/options/options.def tools/package/tracerun.1.in Makefile
	@mkdir -p $(@D)
	awk -v version=$(VERSION) -f $(filter-out Makefile,$^) >$@

# `install` replaces a file rather than rewriting it, so running jobs keep their libraries.
install: all
	install -D -m 755 -t '$(ROOT)/bin' $(BUILD)/bin/*
	cd $(BUILD) && find include lib share -type f -exec install -D -m 644 {} '$(abspath $(ROOT))/{}' \;
	install -D -m 644 tools/package/completion.bash '$(ROOT)/share/bash-completion/completions/tracerun'
	install -d '$(ROOT)/share/modulefiles/tracerun'
	sed 's/@VERSION@/$(VERSION)/' tools/package/modulefile.in >'$(ROOT)/share/modulefiles/tracerun/$(VERSION)'
	for page in README.md $$(find docs -type f); do \
		install -D -m 644 $$page '$(ROOT)/share/doc/tracerun/'$$page || exit; \
	done

dist:
	@mkdir -p $(BUILD)
	tar czf $(BUILD)/tracerun-$(VERSION).tar.gz --owner=0 --group=0 --numeric-owner --sort=name \
		--transform 's|^|tracerun-$(VERSION)/|' Makefile README.md .ci .clang-format .clang-tidy \
		shim wrappers tools tests docs

deb: all
	rm -rf $(BUILD)/tracerun-deb
	$(MAKE) install DESTDIR=$(BUILD)/tracerun-deb PREFIX=/usr
	tools/package/deb.sh $(BUILD)/tracerun-deb $(VERSION) $(BUILD)

# What enters a traced program is built on glibc 2.28, with conda-forge's packages in $(CONDA).
CONDA ?= $(abspath $(BUILD))/conda
OLD_GCC = $(CONDA)/old-glibc/bin/x86_64-conda-linux-gnu-gcc
OLD_BUILD = $(BUILD)/old-glibc
BUNDLE := $(abspath $(BUILD))/tracerun-$(VERSION)-x86_64.tar.gz

bundle: all
	tools/package/conda.sh $(CONDA) old-glibc
	$(MAKE) BUILD=$(OLD_BUILD) CC=$(OLD_GCC) WERROR=$(WERROR) preloaded \
		CPPFLAGS='-isystem $(CONDA)/old-glibc/include -DUNWINDER=\"\$$$$ORIGIN/tracerun/unwinder.so\"'
	rm -rf $(BUILD)/tracerun-bundle
	$(MAKE) install DESTDIR=$(BUILD)/tracerun-bundle PREFIX=/tracerun-$(VERSION)
	CC='$(CC)' tools/package/bundle.sh $(BUILD)/tracerun-bundle/tracerun-$(VERSION) $(OLD_BUILD) \
		$(CONDA)/old-glibc $(BUNDLE)

# The oldest and the newest gcc build it all. Then the bundle runs on the old glibc, and on other MPIs,
# Pythons and HDF5s, and with NVIDIA's headers.
COMPAT := $(abspath $(BUILD))/compat
PYTHONS := $(shell grep -o '^python[0-9]*' tools/package/conda-packages.txt)
HDF5S := $(shell grep -o '^hdf[0-9]*' tools/package/conda-packages.txt)
CUDAS := $(shell grep -o '^cuda[0-9]*' tools/package/conda-packages.txt)
COMPAT_TESTS := cases io_libraries python named_functions attach
NEW_GCC = $(CONDA)/new-gcc/bin/x86_64-conda-linux-gnu-gcc
with_gcc = $(MAKE) BUILD=$(COMPAT)/$(1) CC=$(2) CFLAGS=-O0 WERROR=-Werror \
	CPPFLAGS='-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu'

$(COMPAT)/shell.c.o: tests/support/shell.c $(call objects,tests/support/shell.c)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(call test_flags,$(COMPAT)/tracerun-$(VERSION)) -c $< -o $@
$(COMPAT)/suite: $(COMPAT)/shell.c.o $(call objects,$(COMPAT_TESTS:%=tests/e2e/%.c) $(call sources,tests/compat)) \
		$(filter-out %/shell.c.o,$(TEST_SUPPORT)) $(TOOL_OBJECTS)
	$(LINK_SUITE)

compat: bundle $(COMPAT)/suite
	tools/package/conda.sh $(CONDA) new-gcc openmpi mpich mvapich intel $(PYTHONS) $(HDF5S) $(CUDAS)
	$(MAKE) $(NEED_NVIDIA:%=$(BUILD)/tidy/%.ok)
	+$(call with_gcc,old-gcc,$(OLD_GCC)) tool-objects
	+$(call with_gcc,new-gcc,$(NEW_GCC)) tool-objects preloaded
	tar xzf $(BUNDLE) -C $(COMPAT)
	ln -sf $(CURDIR)/tests/compat/old-cc $(COMPAT)/old-c++
	CONDA=$(CONDA) BUNDLE=$(BUNDLE) CASES_CC=$(CURDIR)/tests/compat/old-cc CASES_CXX=$(COMPAT)/old-c++ \
		PYTHONS='$(PYTHONS:%=$(CONDA)/%/bin/python)' HDF5_PREFIXES='$(HDF5S:%=$(CONDA)/%)' \
		CUDA_PREFIXES='$(CUDAS:%=$(CONDA)/%)' $(COMPAT)/suite --jobs $(TEST_JOBS) $(if $(ONLY),--filter '$(ONLY)')

# ---- The example

demo: all
	@command -v mpicc >/dev/null || { echo 'The example needs MPI: run tools/setup.sh demo.' >&2; exit 1; }
	@mkdir -p $(BUILD)/demo
	mpicc -O2 -g docs/example/heat.c -lm -o $(BUILD)/demo/heat
	cd $(BUILD)/demo && OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
		OMPI_MCA_rmaps_base_oversubscribe=1 ../bin/tracerun --force -o trace mpirun -np 2 ./heat
	$(BUILD)/bin/tracerun report --format html -o $(BUILD)/demo/report.html $(BUILD)/demo/trace
	$(BUILD)/bin/tracerun report --top 5 $(BUILD)/demo/trace

# Any other folder may hold more than the build.
clean:
	@case '$(abspath $(BUILD))/' in '$(CURDIR)'/build/*) ;; \
		*) echo 'make clean removes only what is in build/; remove $(BUILD) yourself.' >&2; exit 1 ;; esac
	rm -rf '$(BUILD)'

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
