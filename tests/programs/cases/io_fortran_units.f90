! Writes and reads back a formatted unit and a stream of raw bytes.
! build:
! status: 0
! io: formatted.txt 1100 1100
! io: raw.dat 4000 4000
program units
  implicit none
  integer :: unit, i, values(1000)

  values = 7
  open (newunit=unit, file='formatted.txt')
  write (unit, '(i10)') (i, i=1, 100)
  close (unit)
  open (newunit=unit, file='formatted.txt')
  read (unit, '(i10)') (values(i), i=1, 100)
  close (unit)
  open (newunit=unit, file='raw.dat', access='stream')
  write (unit) values
  close (unit)
  open (newunit=unit, file='raw.dat', access='stream')
  read (unit) values
  close (unit)
  print *, sum(values)
end program units
