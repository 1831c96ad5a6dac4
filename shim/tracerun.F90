! Annotations for tracerun, in Fortran: the calls of tracerun.h, as subroutines.
!
! Compile this file with the program, since each compiler has its own format for modules. There is
! nothing else to link. With TRACERUN_DISABLE defined, the subroutines are empty. Any thread may
! call them. Trailing blanks of names are dropped.
module tracerun
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: tracerun_begin, tracerun_end, tracerun_instant, tracerun_counter, &
            tracerun_thread_name, tracerun_flow_begin, tracerun_flow_end, &
            tracerun_pause, tracerun_resume

  interface tracerun_counter
    module procedure counter_double, counter_float, counter_int32, counter_int64
  end interface
  interface tracerun_flow_begin
    module procedure flow_begin_int32, flow_begin_int64
  end interface
  interface tracerun_flow_end
    module procedure flow_end_int32, flow_end_int64
  end interface

  ! As in tracerun.h.
  integer(c_int), parameter :: do_begin = 0, do_end = 1, do_instant = 2, do_counter = 5, &
                               do_thread_name = 6, do_flow_begin = 7, do_flow_end = 8, &
                               do_pause = 9, do_resume = 10
  integer(c_int64_t), parameter :: no_id = 0
  real(c_double), parameter :: no_number = 0
  ! One more than the recorder keeps, so that it can cut between characters.
  integer, parameter :: longest = 1001

  abstract interface
    integer(c_int) function annotator(action, site, name, category, id, number) bind(c)
      import
      integer(c_int), value :: action
      type(c_ptr), value :: site
      character(kind=c_char), intent(in) :: name(*), category(*)
      integer(c_int64_t), value :: id
      real(c_double), value :: number
    end function
  end interface

  interface
    type(c_funptr) function dlsym(handle, symbol) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: symbol(*)
    end function
    type(c_ptr) function dlerror() bind(c)
      import
    end function
  end interface

  ! Threads that race at the first call store the same values.
  type(c_funptr), save :: recorder = c_null_funptr
#ifdef TRACERUN_DISABLE
  logical, parameter :: maybe_traced = .false.
#else
  logical, save :: maybe_traced = .true.
#endif

contains

  recursive subroutine search()
#ifndef TRACERUN_DISABLE
    type(c_ptr) :: discarded

    recorder = dlsym(c_null_ptr, 'tracerun_annotate_v1'//c_null_char)
    if (c_associated(recorder)) return
    discarded = dlerror()
    maybe_traced = .false.
#endif
  end subroutine

  recursive subroutine terminate(buffer, text)
    character(len=longest + 1, kind=c_char), intent(out) :: buffer
    character(len=*), intent(in), optional :: text
    integer :: length

    length = 0
    if (present(text)) then
      length = min(len_trim(text), longest)
      buffer(:length) = text(:length)
    end if
    buffer(length + 1:length + 1) = c_null_char
  end subroutine

  recursive subroutine annotate(action, id, number, name, category)
    integer(c_int), intent(in) :: action
    integer(c_int64_t), intent(in) :: id
    real(c_double), intent(in) :: number
    character(len=*), intent(in), optional :: name, category
    character(len=longest + 1, kind=c_char) :: c_name, c_category
    procedure(annotator), pointer :: record
    integer(c_int) :: recorded

    if (.not. c_associated(recorder)) call search()
    if (.not. c_associated(recorder)) return
    call terminate(c_name, name)
    call terminate(c_category, category)
    call c_f_procpointer(recorder, record)
    recorded = record(action, c_null_ptr, c_name, c_category, id, number)
  end subroutine

  recursive subroutine tracerun_begin(name, category)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: category
    if (maybe_traced) call annotate(do_begin, no_id, no_number, name, category)
  end subroutine

  recursive subroutine tracerun_end(name)
    character(len=*), intent(in) :: name
    if (maybe_traced) call annotate(do_end, no_id, no_number, name)
  end subroutine

  recursive subroutine tracerun_instant(name, category)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: category
    if (maybe_traced) call annotate(do_instant, no_id, no_number, name, category)
  end subroutine

  recursive subroutine counter_double(name, value)
    character(len=*), intent(in) :: name
    real(c_double), intent(in) :: value
    if (maybe_traced) call annotate(do_counter, no_id, value, name)
  end subroutine

  recursive subroutine counter_float(name, value)
    character(len=*), intent(in) :: name
    real(c_float), intent(in) :: value
    if (maybe_traced) call annotate(do_counter, no_id, real(value, c_double), name)
  end subroutine

  recursive subroutine counter_int32(name, value)
    character(len=*), intent(in) :: name
    integer(c_int32_t), intent(in) :: value
    if (maybe_traced) call annotate(do_counter, no_id, real(value, c_double), name)
  end subroutine

  recursive subroutine counter_int64(name, value)
    character(len=*), intent(in) :: name
    integer(c_int64_t), intent(in) :: value
    if (maybe_traced) call annotate(do_counter, no_id, real(value, c_double), name)
  end subroutine

  recursive subroutine tracerun_thread_name(name)
    character(len=*), intent(in) :: name
    if (maybe_traced) call annotate(do_thread_name, no_id, no_number, name)
  end subroutine

  recursive subroutine flow_begin_int32(id)
    integer(c_int32_t), intent(in) :: id
    if (maybe_traced) call annotate(do_flow_begin, int(id, c_int64_t), no_number)
  end subroutine

  recursive subroutine flow_begin_int64(id)
    integer(c_int64_t), intent(in) :: id
    if (maybe_traced) call annotate(do_flow_begin, id, no_number)
  end subroutine

  recursive subroutine flow_end_int32(id)
    integer(c_int32_t), intent(in) :: id
    if (maybe_traced) call annotate(do_flow_end, int(id, c_int64_t), no_number)
  end subroutine

  recursive subroutine flow_end_int64(id)
    integer(c_int64_t), intent(in) :: id
    if (maybe_traced) call annotate(do_flow_end, id, no_number)
  end subroutine

  recursive subroutine tracerun_pause()
    if (maybe_traced) call annotate(do_pause, no_id, no_number)
  end subroutine

  recursive subroutine tracerun_resume()
    if (maybe_traced) call annotate(do_resume, no_id, no_number)
  end subroutine
end module
