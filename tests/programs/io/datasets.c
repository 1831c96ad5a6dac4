/* datasets collective|rows: each rank writes its part of two datasets, and reads one back. With
 * `rows`, it does so in many independent calls. */
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())

enum {
	ROWS = 4000,
	COLUMNS = 16
};

static double values[ROWS][COLUMNS];

static hid_t select_rows(hid_t dataset, hsize_t first, hsize_t count, hsize_t column)
{
	hid_t space = H5Dget_space(dataset);

	H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){ first, column }, NULL,
			    (hsize_t[]){ count, COLUMNS }, NULL);
	return space;
}

static void write_field(hid_t dataset, hid_t transfer, hsize_t column, hsize_t rows_at_once)
{
	hid_t memory = H5Screate_simple(1, (hsize_t[]){ rows_at_once * COLUMNS }, NULL);

	for (hsize_t row = 0; row < ROWS; row += rows_at_once) {
		hid_t part = select_rows(dataset, row, rows_at_once, column);

		CHECK(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, part, transfer, values[row]) >=
		      0);
		H5Sclose(part);
	}
	H5Sclose(memory);
}

/* The library's account of the failure must be what the program then finds. */
static void fail_to_write(hid_t dataset)
{
	hid_t too_small = H5Screate_simple(1, (hsize_t[]){ 1 }, NULL),
	      whole = H5Dget_space(dataset);

	H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
	CHECK(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, too_small, whole, H5P_DEFAULT, values) < 0);
	CHECK(H5Eget_num(H5E_DEFAULT) > 0);
	CHECK(H5Dwrite(-1, H5T_NATIVE_DOUBLE, whole, whole, H5P_DEFAULT, values) < 0);
	H5Sclose(too_small);
	H5Sclose(whole);
}

int main(int argc, char **argv)
{
	int rank = 0, ranks = 1, by_rows = argc > 1 && !strcmp(argv[1], "rows");

#ifdef H5_HAVE_PARALLEL
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
	hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
#ifdef H5_HAVE_PARALLEL
	H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
	H5Pset_dxpl_mpio(transfer, by_rows ? H5FD_MPIO_INDEPENDENT : H5FD_MPIO_COLLECTIVE);
#endif
	hid_t file = H5Fcreate("data.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
	hid_t space = H5Screate_simple(2, (hsize_t[]){ ROWS, (hsize_t)ranks * COLUMNS }, NULL);
	hid_t group = H5Gcreate2(file, "fields", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
	hid_t heat = H5Dcreate2(group, "heat", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT,
				H5P_DEFAULT);
	hid_t mass = H5Dcreate2(file, "mass", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT,
				H5P_DEFAULT);
	void *all = malloc(sizeof values * ranks);

	CHECK(!chdir("/"));
	write_field(heat, transfer, (hsize_t)rank * COLUMNS, by_rows ? 1 : ROWS);
	CHECK(H5Dread(heat, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, transfer, all) >= 0);
	if (!rank)
		CHECK(H5Dwrite(mass, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, all) >= 0);
	fail_to_write(mass);
	free(all);
	CHECK(!H5Dclose(heat) && !H5Dclose(mass) && !H5Gclose(group) && !H5Fclose(file));
#ifdef H5_HAVE_PARALLEL
	MPI_Finalize();
#endif
	return 0;
}
