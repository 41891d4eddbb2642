! Finds the number up to n whose Collatz sequence is longest.
module collatz
  use, intrinsic :: iso_fortran_env, only: int64
  use plenum
  implicit none
  integer, parameter :: n = 100000
  integer :: table(n) = 0
  type(plenum_array) :: shared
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
    call plenum_put(shared, [i], steps)
  end subroutine
end module

program longest
  use mpi_f08
  use collatz
  implicit none
  integer :: provided, rank, ranks
  type(plenum_runtime) :: runtime
  type(plenum_pool) :: pool

  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  call plenum_open(MPI_COMM_WORLD, runtime, options='trace=traces')
  call plenum_array_create(runtime%world, 'steps', PLENUM_INT32, [n], shared)
  call plenum_pool_create(runtime%world, pool)
  call plenum_for_each(pool, n, tabulate)
  call plenum_get(shared, [1], [n], table)
  call plenum_close(runtime)

  if (rank == 0) print '(i0, " takes ", i0, " steps")', maxloc(table), maxval(table)
  call MPI_Finalize()
end program
