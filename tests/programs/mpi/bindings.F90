! Two ranks make the same calls through mpif.h, or the module that BINDING names. The bindings make
! calls of their own for the strided send and for MPI_Gatherv, and none for the attribute.
program bindings
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
  integer :: rank, error, data(8), gathered(2)
  integer(kind=MPI_ADDRESS_KIND) :: limit
  logical :: found
  double precision :: time

  data = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  time = MPI_Wtime()
  if (rank == 0) call MPI_Send(data(1:8:2), 4, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  if (rank == 1) call MPI_Recv(data, 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Gatherv(data, 1, MPI_INTEGER, gathered, [1, 1], [0, 1], MPI_INTEGER, 0, &
                   MPI_COMM_WORLD, error)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, limit, found, error)
  if (.not. found .or. limit < 32767) error stop 2
  if (MPI_Wtime() < time .or. MPI_Wtime() > time + 600) error stop 3
  call MPI_Finalize(error)
end program bindings
