! Finds the number up to n whose Collatz sequence is longest.
module collatz
  use, intrinsic :: iso_fortran_env, only: int64
  implicit none
  integer, parameter :: n = 100000
  integer :: table(n) = 0
contains
  subroutine tabulate(i)
    integer(int64), intent(in) :: i
    integer(int64) :: x
    integer :: steps
    x = i
    steps = 0
    do while (x /= 1)
      x = merge(x / 2, 3 * x + 1, mod(x, 2_int64) == 0)
      steps = steps + 1
    end do
    table(i) = steps
  end subroutine
end module

program longest
  use mpi_f08
  use collatz
  implicit none
  integer :: provided, rank, ranks
  integer(int64) :: i

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  do i = rank + 1, n, ranks
    call tabulate(i)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, table, n, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)

  if (rank == 0) print '(i0, " takes ", i0, " steps")', maxloc(table), maxval(table)
  call MPI_Finalize()
end program
