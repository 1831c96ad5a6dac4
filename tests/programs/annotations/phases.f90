! Every annotation, from Fortran.
program phases
  use tracerun
  implicit none
  character(len=20) :: name = 'padded'

  call tracerun_thread_name('driver')
  call tracerun_begin('solve', 'numerics')
  call tracerun_begin(name)
  call tracerun_end('padded')
  call tracerun_counter('iterations', 12)
  call tracerun_counter('residual', 0.25d0)
  call tracerun_flow_begin(3)
  call tracerun_flow_end(3)
  call tracerun_pause()
  call tracerun_instant('hidden')
  call tracerun_resume()
  call tracerun_instant('done')
  call tracerun_end('solve')
end program
