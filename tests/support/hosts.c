#include "tests/support/hosts.h"

struct outcome on_hosts(const char *script)
{
	struct outcome rights = shell_run("PATH=$PATH:/usr/sbin; unshare --pid --net --uts --time "
					  "--mount-proc --fork ip link add type veth");

	if (rights.status)
		cr_skip_test("hosts need the rights to make namespaces, and `ip`: %s", rights.err);

	bool hydra = g_str_has_suffix(g_getenv("MPIRUN") ?: "", "mpich");
	g_autofree char *across = g_strconcat(g_getenv("MPIRUN") ?: "", hydra ? " -hosts" : " -H",
					      " one,two -np 2", NULL);
	g_setenv("ACROSS", across, TRUE);
	g_setenv("SCRIPT", script, TRUE);
	if (g_getenv("MPICC"))
		must_run("$MPICC \"$PROGRAMS/mpi/exchange.c\" -o app");
	return must_run("PATH=$PATH:/usr/sbin \"$PROGRAMS/cluster/with-hosts\" \"$SCRIPT\"");
}
