! Takes a snapshot and fails, unless it has restored one.
module steps_tasks
  use, intrinsic :: iso_fortran_env, only: int64
  use plenum
  implicit none
  type(plenum_array) :: squares
contains
  integer(int64) function square(i)
    integer(int64), intent(in) :: i
    square = i * i
  end function

  subroutine keep(i, outcome)
    integer(int64), intent(in) :: i, outcome
    call plenum_put(squares, [i], outcome)
  end subroutine
end module

program steps
  use mpi_f08
  use steps_tasks
  implicit none
  type(plenum_runtime) :: runtime
  type(plenum_pool) :: pool
  type(plenum_checkpoint) :: checkpoint
  logical :: restored
  integer(int64) :: last

  call MPI_Init()
  call plenum_open(MPI_COMM_WORLD, runtime)
  call plenum_array_create(runtime%world, 'squares', PLENUM_INT64, [9], squares)
  call plenum_pool_create(runtime%world, pool, options='resumable=true')
  call plenum_checkpoint_create(runtime%world, [plenum_dataset('squares', squares)], checkpoint, restored)
  if (.not. restored) then
    call plenum_stream(pool, 9, square, keep)
    call plenum_checkpoint_offer(checkpoint)
    stop 1
  end if
  call plenum_get(squares, [9], last)
  print '(i0)', last
  call plenum_free(checkpoint)
  call plenum_close(runtime)
  call MPI_Finalize()
end program
