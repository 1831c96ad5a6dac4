program sum
  use omp_lib
  implicit none
  integer :: i, total
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest

  total = 0
  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  !$omp parallel do schedule(dynamic) num_threads(2)
  do i = 1, 10
    call omp_set_nest_lock(nest)
    call omp_set_nest_lock(nest)
    call omp_set_lock(lock)
    total = total + i
    call omp_unset_lock(lock)
    call omp_unset_nest_lock(nest)
    call omp_unset_nest_lock(nest)
  end do
  print '(i0)', total
end program
