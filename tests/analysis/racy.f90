! Two ranks race on one element, and MPI orders them on another.
program racy
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use plenum
  implicit none
  integer :: provided, rank
  real(real64) :: value
  type(plenum_runtime) :: runtime
  type(plenum_array) :: grid

  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call plenum_open(MPI_COMM_WORLD, runtime)
  call plenum_array_create(runtime%world, 'grid', PLENUM_REAL64, [6, 4], grid)
  call plenum_put(grid, [3, 2], 1.0_real64) ! races
  if (rank == 0) call plenum_put(grid, [1, 1], 1.0_real64)
  call plenum_release(runtime)
  call MPI_Barrier(MPI_COMM_WORLD)
  call plenum_acquire(runtime)
  call plenum_get(grid, [1, 1], value)
  call plenum_close(runtime)
  call MPI_Finalize()
end program
