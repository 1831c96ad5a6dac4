/* tracerun removes and replaces only what it has made. */
#include "tests/support/expect.h"
#include "tests/support/facts.h"

#define LISTING "find out -printf '%%p %%y %%l\\n' | sort; find out -type f | sort | xargs -r cksum"

static const char *const writers[] = {
	"tracerun -f -o out touch ran",
	"tracerun convert -f -o out job",
	"tracerun snapshot -f -o out job",
	"tracerun import optrack -f -o out logs",
};

static void make_inputs(void)
{
	must_run("tracerun --keep-raw -o job sh -c 'echo >/dev/null' && "
		 "tracerun export --format optrack -o logs job");
}

static void assert_refused_untouched(const char *command)
{
	const char *before = must_run(LISTING).out;
	struct outcome outcome = shell_run("%s", command);

	cr_assert_neq(outcome.status, 0, "`%s` went on, with\n%s", command, before);
	assert_contains(outcome.err, "choose another");
	cr_assert_str_eq(must_run(LISTING "; test ! -e ran").out, before, "`%s`", command);
}

Test(user_files, what_is_in_an_archives_way_is_refused_even_by_force)
{
	static const char *const obstacles[] = {
		"mkdir traces; echo mine >traces/notes",
		"echo mine >traces",
		"echo mine >traces.def",
		"echo mine >traces.otf2",
		"ln -s ../job/traces traces",
		"ln -s ../job/traces.otf2 traces.otf2",
		"ln -s ../job .traces.partial",
		"cp -r ../job/traces* .; sed -i 's/tracerun /Score-P 8/' traces.otf2",
		"cp -r ../job/traces .",
		"cp -r ../job/traces* .; echo mine >traces/7.evt",
		"cp -r ../job/traces* .; echo mine >traces.def",
	};

	make_inputs();
	for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
		must_run("rm -rf out; mkdir out; cd out; %s", obstacles[i]);
		for (size_t j = 0; j < G_N_ELEMENTS(writers); j++)
			assert_refused_untouched(writers[j]);
	}
	must_be_sound("job");
}

Test(user_files, a_raw_folder_with_anything_else_in_it_is_refused)
{
	make_inputs();
	must_run("mkdir -p out/raw; echo secret >out/raw/key");
	assert_refused_untouched(writers[0]);
	must_run("rm -r out; tracerun --keep-raw -o out true; echo mine >out/raw/hosts/notes");
	assert_refused_untouched(writers[0]);
}

Test(user_files, those_beside_an_archive_outlast_its_replacement)
{
	make_inputs();
	must_run("tracerun -o out true; cd out; mkdir .raw-discarded snapshot-1; touch .lock\n"
		 "echo mine | tee traces/notes .raw-discarded/notes >snapshot-1/notes");
	for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
		must_run("%s", writers[i]);
		cr_assert_str_eq(
			must_run("cd out; cat .lock {traces,.raw-discarded,snapshot-1}/notes").out,
			"mine\nmine\nmine\n");
		must_run("otf2-print --silent out/traces.otf2");
	}
}

Test(user_files, what_the_program_writes_into_raw_and_traces_stays)
{
	must_run("echo mine >precious; tracerun -o out sh -c 'cd out; mkdir traces raw/sub\n"
		 "echo mine | tee raw/result raw/filter raw/keep.txt raw/sub/key >traces/result\n"
		 "touch raw/data.lock; ln -s ../../precious raw/link'");
	must_be_sound("out");
	cr_assert_str_eq(
		must_run("cd out/raw; find . | sort | xargs; cat link ../traces/result").out,
		". ./data.lock ./filter ./keep.txt ./link ./result ./sub ./sub/key\n"
		"mine\nmine\n");
}

Test(user_files, an_archive_that_the_program_writes_stays_and_so_do_the_spools)
{
	assert_contains(must_run("tracerun -o out sh -c 'echo mine >out/traces.def'").err,
			"The spools are kept");
	cr_assert_str_eq(must_run("cat out/traces.def").out, "mine\n");
	must_run("tracerun convert -o elsewhere out");
	must_be_sound("elsewhere");
}

Test(user_files, those_in_local_storage_stay)
{
	must_run("mkdir local; echo mine >local/notes\n"
		 "tracerun -o out --spool-dir local sh -c 'cd local/*/raw; echo mine >notes'");
	must_be_sound("out");
	cr_assert_str_eq(must_run("find local -type f | xargs cat").out, "mine\nmine\n");
}

Test(user_files, an_empty_folder_outlasts_a_run_that_traced_nothing)
{
	must_run("printf '#!/no/shell\\n' >app; chmod +x app; mkdir out\n"
		 "tracerun -o out ./app; tracerun -o new ./app; test -d out -a ! -e new");
}

Test(user_files, an_archive_that_was_killed_on_its_way_into_place_is_replaced)
{
	make_inputs();
	must_run("cd job; mkdir .traces.partial; mv traces.otf2 .traces.partial; tracerun convert "
		 ".");
	must_be_sound("job");
	cr_assert_str_eq(must_run("ls -A job").out, "raw\ntraces\ntraces.def\ntraces.otf2\n");
}

Test(user_files, spools_that_were_half_removed_do_not_replace_the_archive)
{
	must_run("tracerun --keep-raw -o job sh -c '/bin/true; /bin/true'; cd job/raw\n"
		 "touch .tracerun-discarded; rm $(ls -v *.spool | tail -n 1)");

	guint processes = must_be_sound("job")->processes->len;
	assert_contains(must_run("tracerun convert job && test ! -e job/raw").err,
			"already complete");
	assert_count(must_be_sound("job")->processes->len, processes);
}

Test(user_files, an_output_replaces_nothing_but_the_file_that_was_named)
{
	make_inputs();
	must_run("echo mine | tee a.json.partial >log; ln -s job/traces.def link\n"
		 "tracerun export -o a.json job && tracerun report -o a.json job &&\n"
		 "tracerun report -o /dev/stdout job >>log");
	cr_assert_str_eq(must_run("head -qn 1 a.json.partial log").out, "mine\nmine\n");
	assert_count(shell_run("tracerun report -o link job").status, 1);
	assert_count(shell_run("tracerun export -o link job").status, 1);
	assert_count(shell_run("tracerun report -o $(ls job/raw/*.spool | head -n 1) job").status,
		     1);
	must_run("tracerun convert job");
	must_be_sound("job");
}

Test(user_files, names_that_tracerun_chooses_replace_only_their_like)
{
	static const char csv[] = "tracerun report --format csv --table all -o out job";
	static const char text[] = "tracerun import optrack --text -o out logs";

	make_inputs();
	must_run("%s && %s && echo path,owner >out/files.csv", csv, csv);
	assert_refused_untouched(csv);

	must_run("rm -r out; cp -r logs out; printf x | dd of=$(ls out/optrack.* | head -n 1) bs=1 "
		 "seek=16 conv=notrunc");
	assert_refused_untouched("tracerun export --format optrack --force -o out job");

	must_run("rm -r out; %s && %s && echo mine | tee out/*.txt", text, text);
	assert_count(shell_run("%s", text).status, 1);
	cr_assert_str_eq(must_run("cat out/*.txt | uniq").out, "mine\n");
}

Test(user_files, only_one_module_of_the_tools_can_remove_or_replace_a_file)
{
	/* The spool writer only lengthens a file that it has just created. */
	cr_assert_str_eq(
		must_run("cd \"$SOURCE\"; grep -rlE --include=*.c "
			 "'\\b(g_)?(unlink(at)?|remove|rmdir|rename(at2?)?|f?truncate|creat|"
			 "file_set_contents(_full)?)\\(|\\| O_TRUNC|f(re)?open\\([^\"]*, \"w[^x]' "
			 "tools | sort")
			.out,
		"tools/base/own_files.c\ntools/spool/writer.c\n");
}
