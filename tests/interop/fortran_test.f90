! interop-fortran FILE: checks the module on every rank. With --fail, one rank makes an error that it does not handle.
module checks
  use, intrinsic :: iso_fortran_env
  use plenum
  implicit none
  type(plenum_runtime) :: runtime
  type(plenum_group) :: world
  type(plenum_array) :: grid, counts
  integer :: rank, ranks, stat
  character(300) :: message

contains

  subroutine expect(truth, claim)
    logical, intent(in) :: truth
    character(*), intent(in) :: claim
    if (truth) return
    write (error_unit, '("rank ", i0, ": not true: ", a)') rank, claim
    error stop 1
  end subroutine

  subroutine expect_refused(words)
    character(*), intent(in) :: words
    call expect(stat == PLENUM_ERROR_USAGE .and. index(message, words) > 0, trim(message) // ' says ' // words)
  end subroutine

  subroutine check_elements_and_sections()
    real(real64) :: x, local(8, 8), picked(2), row(5)
    integer :: i, j, first, last
    call plenum_local_range(grid, first, last)
    do j = first, last
      call plenum_put(grid, [1, j], [6, j], [(10.0_real64 * i + j, i = 1, 6)])
    end do
    call plenum_barrier(world)
    call plenum_get(grid, [6, 2], x, stat=stat)
    call expect(x == 62 .and. stat == PLENUM_OK, 'an element')
    call plenum_get(grid, [2_int64, 5_int64], x)
    call expect(x == 25, 'an element at a 64-bit index')
    local = 0
    call plenum_get(grid, [2, 3], [4, 4], local(1:5:2, 8:7:-1))
    call expect(local(1, 8) == 23 .and. local(5, 7) == 44 .and. count(local /= 0) == 6, 'a strided section')
    call plenum_get(grid, [3, 1], [3, 5], row)
    call expect(all(row == [31, 32, 33, 34, 35]), 'a row as a vector')
    call plenum_get(grid, [9, 1], [8, 5], row(:0))
    call plenum_gather(grid, reshape([1, 5, 6, 1], [2, 2]), picked)
    call expect(all(picked == [15, 61]), 'a gather')
    call plenum_barrier(world)
    call plenum_accumulate(grid, [2, 3], [4, 4], local(1:5:2, 8:7:-1))
    call plenum_barrier(world)
    call plenum_get(grid, [4, 4], x)
    call expect(x == 44 * (ranks + 1), 'an accumulate')
  end subroutine

  subroutine check_shares()
    type(plenum_array) :: cube
    integer :: lo(3), hi(3), i, sizes(2, 3), corner(2), far(2)
    integer(int64) :: wide_lo(3), wide_hi(3)
    real(real64) :: whole(7 * ranks, 2, 3)
    call plenum_array_create(world, 'cube', PLENUM_REAL64, shape(whole), cube, cuts1=[(5 * i, i = 1, ranks - 1)])
    call plenum_local_box(cube, lo, hi)
    call expect(all(lo == [5 * rank + 1, 1, 1]) .and. all(hi(2:) == [2, 3]), 'a share begins after a cut')
    call plenum_box_of(cube, ranks - 1, wide_lo, wide_hi)
    call expect(all(wide_hi == shape(whole)), 'the last share')
    whole = 2
    call plenum_add(cube, [1, 1, 1], shape(whole), 0.25_real64, whole)
    call plenum_put(cube, [1, 1, 1], [0, 0, 0], whole(:0, :, :))
    sizes = hi(1) - lo(1) + 1
    call plenum_allreduce(world, sizes)
    call expect(all(sizes == 7 * ranks), 'an allreduce of an array')
    call plenum_get(cube, [1, 1, 1], shape(whole), whole)
    call expect(all(whole == 0.5_real64 * ranks), 'an add')
    whole = rank
    call plenum_broadcast(world, whole(:, 2, :), ranks - 1)
    call expect(all(whole(:, 1, :) == rank) .and. all(whole(:, 2, :) == ranks - 1), 'a broadcast of a section')
    call plenum_array_create(world, 'square', PLENUM_REAL64, [120, 120], cube, home=PLENUM_HOME_TILED)
    call plenum_box_of(cube, min(1, ranks - 1), corner, far)
    if (ranks == 2 .or. ranks == 3) call expect(all(corner == [120 / ranks + 1, 1]), 'the first dimension is cut first')
    if (ranks == 4) call expect(all(corner == [1, 61]), 'the last dimension counts fastest')
    call plenum_array_create(world, 'bad', PLENUM_REAL64, [9, 9], cube, cuts2=[4, 3], stat=stat, errmsg=message)
    call expect_refused('[4, 3] of dimension 2 must rise')
    call plenum_array_create(world, 'bad', PLENUM_REAL64, [9], cube, cuts2=[4], stat=stat, errmsg=message)
    call expect_refused('lacks')
  end subroutine

  subroutine check_views()
    type(plenum_array) :: waves
    type(plenum_view) :: view
    complex(real32), pointer :: p(:, :, :)
    complex(real32) :: z(2)
    call plenum_array_create(world, 'waves', PLENUM_COMPLEX32, [4, 5, 6], waves, block=[2, 0, 1], &
                             home=PLENUM_HOME_CYCLIC)
    if (rank == ranks - 1) then
      call plenum_view_open(waves, [2, 3, 2], [3, 5, 6], PLENUM_WRITE, p, view)
      call expect(all(lbound(p) == [2, 3, 2]) .and. all(ubound(p) == [3, 5, 6]), "a view has the array's indices")
      p = (1, 1)
      p(3, 4, 5) = (2, -3)
      call plenum_view_close(view)
    end if
    call plenum_barrier(world)
    call plenum_get(waves, [3, 4, 5], [4, 4, 5], z)
    call expect(all(z == [(2, -3), (0, 0)]), 'a view writes its box alone')
    call plenum_view_open(waves, [1, 1, 1], [4, 5, 6], PLENUM_READ, p, view)
    call expect(sum(p) == (31, 26), 'a view of it all')
    call plenum_view_close(view)
    call plenum_view_open(waves, [1, 1, 3], [4, 5, 2], PLENUM_READ, p, view)
    call expect(size(p) == 0, 'an empty view')
    call plenum_view_close(view)
  end subroutine

  subroutine check_synchronisation()
    type(plenum_variable) :: tickets
    type(plenum_mutex) :: mutex
    type(plenum_group) :: alone
    integer(int16) :: ticket
    integer :: number, two(2)
    call plenum_variable_create(world, 'tickets   ', 1_int16, tickets)
    call plenum_fetch_add(tickets, 1_int16, ticket)
    call plenum_allreduce(world, ticket)
    call expect(ticket == ranks * (ranks + 1) / 2, 'each ticket is drawn once')
    call plenum_mutex_create(world, 'mutex', mutex)
    call plenum_lock(mutex)
    call plenum_get(counts, [8], number)
    call plenum_put(counts, [8], number + 1)
    call plenum_unlock(mutex)
    call plenum_scatter(counts, [7, 7], [1, 2], op=PLENUM_SUM)
    number = rank
    call plenum_broadcast(world, number, root=ranks - 1)
    call plenum_gather(counts, [8, 7], two)
    call expect(number == ranks - 1 .and. all(two == [ranks, 3 * ranks]), 'a mutex, a scatter and a broadcast')
    call plenum_group_split(world, achar(iachar('a') + rank), alone)
    call expect(plenum_group_size(alone) == 1, 'a split by name')
    call plenum_free(alone)
  end subroutine

  real(real64) function square(i)
    integer(int64), intent(in) :: i
    square = real(i * i, real64)
  end function

  subroutine fail_twice(i)
    integer(int64), intent(in) :: i
    call plenum_put(counts, [i], int(i))
    if (i == 2) call plenum_fail_task('two is odd')
    if (i == 3) call plenum_put(counts, [0], 1)
  end subroutine

  subroutine branch(item)
    integer(int64), intent(in) :: item(:)
    call plenum_accumulate(counts, [5], 1)
    if (item(1) == item(2)) return
    call plenum_push([item(1) + 1, item(2)])
    call plenum_push([item(1) + 1, item(2)])
  end subroutine

  subroutine check_pool()
    type(plenum_pool) :: pool
    real(real64) :: squares(8), total
    integer :: five(5)
    integer(int64) :: task
    character(:), allocatable :: reason
    call plenum_pool_create(world, pool, options='min_chunk=1')
    call plenum_barrier(world)
    squares = 0
    call plenum_map(pool, square, squares(::2))
    total = 0.5
    call plenum_reduce(pool, 100, square, total)
    call expect(all(squares == [1, 0, 4, 0, 9, 0, 16, 0]) .and. total == 338350.5, 'a map and a reduce')
    call plenum_for_each(pool, 4, fail_twice, stat=stat, errmsg=message)
    call expect(stat == PLENUM_ERROR_TASKS_FAILED .and. message == '2 task(s) failed; task 2: two is odd', message)
    call plenum_pool_failure(pool, 2, task, reason)
    call expect(task == 3 .and. index(reason, 'index (0)') > 0, 'an error in a task fails the task')
    call plenum_explore(pool, reshape([1_int64, 5_int64], [2, 1]), branch)
    call plenum_get(counts, [1], [5], five)
    call expect(all(five == [1, 0, 0, 4, 31]), 'failed tasks have no effect, and a tree is explored')
  end subroutine

  subroutine check_files(file)
    character(*), intent(in) :: file
    type(plenum_array) :: copy
    type(plenum_variable) :: step
    integer(int64), allocatable :: extents(:)
    integer(int8) :: number
    real(real32) :: x
    call plenum_variable_create(world, 'step', 12_int8, step)
    call plenum_save(world, file, [plenum_dataset('fields/grid', grid)], existing=PLENUM_EXISTING_REPLACE)
    call plenum_saved_shape(world, file, 'step', extents, stat, message)
    call expect_refused("no dataset 'step'")
    call plenum_save(world, file, [plenum_dataset('step', step)])
    call plenum_saved_shape(world, file, 'fields/grid', extents)
    call plenum_array_create(world, 'copy', PLENUM_REAL32, extents, copy)
    call plenum_put(step, 0_int8)
    call plenum_load(world, file, [plenum_dataset('fields/grid', copy), plenum_dataset('step', step)])
    call plenum_get(copy, [6, 2], x)
    call plenum_get(step, number)
    call expect(all(extents == [6, 5]) .and. x == 62 .and. number == 12, 'a save and a load')
    call plenum_load(world, file, [plenum_dataset('fields/grid', counts)], stat, message)
    call expect_refused('shapes differ')
    call plenum_save(world, file, [plenum_dataset('step', step)], existing=PLENUM_EXISTING_REPLACE)
    call plenum_saved_shape(world, file, 'fields/grid', extents, stat, message)
    call expect_refused("no dataset 'fields/grid'")
  end subroutine

  subroutine check_parts_of_files(file)
    character(*), intent(in) :: file
    type(plenum_array) :: column
    type(plenum_variable) :: one
    type(plenum_checkpoint) :: checkpoint
    integer(int64), allocatable :: extents(:)
    real(real64) :: whole(6, 5), found(4), x
    call plenum_barrier(world)
    call plenum_get(grid, [1, 1], [6, 5], whole)
    ! A load applies the scale, which shows that it was saved as a number.
    call plenum_save(world, file, [plenum_dataset('part', plenum_patch(grid, [2, 1], [6, 4]), &
                                                  attributes=[plenum_attribute('units', 'm'), &
                                                              plenum_attribute('scale_factor', 2.0_real64)])])
    call plenum_saved_shape(world, file, 'part', extents)
    call plenum_array_create(world, 'column', PLENUM_REAL64, [4], column)
    call plenum_variable_create(world, 'one', 0.0_real64, one)
    call plenum_load(world, file, [plenum_dataset('part', plenum_patch(column, [2], [4]), at=[3, 2]), &
                                   plenum_dataset('part', one, at=[5_int64, 1_int64])])
    call plenum_get(column, [1], [4], found)
    call plenum_get(one, x)
    call expect(all(extents == [5, 4]) .and. all(found == [0.0_real64, 2 * whole(4:6, 2)]) .and. x == 2 * whole(6, 1), &
                'a patch, a corner and an attribute')
    call plenum_save(world, file, [plenum_dataset('odd', grid, attributes=[plenum_attribute('add_offset', 'some')])], &
                     stat, message)
    call expect_refused('not as text')
    call plenum_load(world, file, [plenum_dataset('part', column, at=[1, 5])], stat, message)
    call expect_refused('reach outside')
    call plenum_save(world, file, [plenum_dataset('part', grid, attributes=[plenum_attribute('a', .true.)])], stat, message)
    call expect_refused('either a text or a number')
    call plenum_checkpoint_create(world, [plenum_dataset('part', grid, at=[1, 1])], checkpoint, stat=stat, errmsg=message)
    call expect_refused('whole objects')
    call plenum_checkpoint_create(world, [plenum_dataset('grid', grid), plenum_dataset('one', one)], checkpoint)
    call plenum_free(checkpoint)
  end subroutine

  subroutine check_errors()
    type(plenum_array) :: copy
    type(plenum_view) :: view
    real(real64), pointer :: p(:)
    real(real64) :: x, patch(2, 3)
    call plenum_get(grid, [0, 1], x, stat, message)
    call expect_refused("index (0, 1) is out of bounds for array 'grid' of shape (6, 5)")
    call plenum_get(grid, [1], x, stat, message)
    call expect_refused('an index of rank 1')
    call plenum_put(grid, [1, 1], 1.0_real32, stat, message)
    call expect_refused('is double, but the call gives float')
    call plenum_get(grid, [1, 1], [3, 2], patch, stat, message)
    call expect_refused('the box has shape (3, 2), but the values have shape (2, 3)')
    call plenum_fill(grid, [1, 1], [5, 6], 0.0_real64, stat, message)
    call expect_refused('to (5, 6) is out of bounds')
    call plenum_view_open(grid, [1, 1], [6, 5], PLENUM_READ, p, view, stat, message)
    call expect_refused('a pointer of rank 1')
    call plenum_get(copy, [1, 1], x, stat, message)
    call expect_refused('null')
    copy = grid
    call plenum_free(grid)
    call plenum_get(copy, [1, 1], x, stat, message)
    call expect_refused('stale')
  end subroutine

  subroutine check_f08_communicator()
    use mpi_f08
    type(MPI_Comm) :: comm
    integer :: members
    call plenum_group_comm(world, comm)
    call MPI_Comm_size(comm, members)
    call expect(members == ranks, "the group's communicator")
  end subroutine

end module

program fortran_test
  use mpi
  use checks
  implicit none
  character(1000) :: file, options
  integer :: provided, error
  call get_command_argument(1, file)
  call get_environment_variable('PLENUM_OPTIONS', options)
  call plenum_open(MPI_COMM_WORLD, runtime, stat=stat, errmsg=message)
  call expect_refused('MPI is not running')
  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided, error)
  call plenum_open(MPI_COMM_WORLD, runtime, options)
  if (plenum_computes(runtime)) then
    world = runtime%world
    rank = plenum_group_rank(world)
    ranks = plenum_group_size(world)
    call plenum_array_create(world, 'grid', PLENUM_REAL64, [6, 5], grid)
    call plenum_array_create(world, 'counts', PLENUM_INT32, [8], counts)
    if (file == '--fail' .and. rank == 1) call plenum_put(grid, [7, 1], 0.0_real64)
    call plenum_region_begin(runtime, 'checks')
    call check_elements_and_sections()
    call check_shares()
    call check_views()
    call check_synchronisation()
    call check_pool()
    call check_files(file)
    call check_parts_of_files(file)
    call check_errors()
    call check_f08_communicator()
    call plenum_region_end(runtime)
  end if
  call plenum_close(runtime)
  call MPI_Finalize(error)
end program
