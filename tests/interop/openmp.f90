! interop-openmp-fortran: the Fortran module, called from OpenMP's threads.
module openmp_checks
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  use omp_lib
  use plenum
  implicit none
  integer, parameter :: threads = 4, rounds = 20, tasks = 12, row = 40
  type(plenum_runtime) :: runtime
  type(plenum_array) :: rows, visits

contains

  subroutine expect(truth, claim)
    logical, intent(in) :: truth
    character(*), intent(in) :: claim
    if (truth) return
    write (error_unit, '(2a)') 'not true: ', claim
    error stop 1
  end subroutine

  subroutine check_shared_objects()
    type(plenum_array) :: drawn, guarded, columns, own_handle
    type(plenum_variable) :: tickets
    type(plenum_mutex) :: mutex
    type(plenum_view) :: view
    integer, pointer :: part(:, :)
    integer, allocatable :: all_drawn(:), all_columns(:, :)
    integer :: ranks, turns, round, column, value
    ranks = plenum_group_size(runtime%world)
    turns = ranks * threads * rounds
    call plenum_array_create(runtime%world, 'drawn', PLENUM_INT32, [turns], drawn)
    call plenum_array_create(runtime%world, 'guarded', PLENUM_INT32, [1], guarded)
    call plenum_array_create(runtime%world, 'columns', PLENUM_INT32, [row, ranks * threads], columns)
    call plenum_variable_create(runtime%world, 'tickets', 1, tickets)
    call plenum_mutex_create(runtime%world, 'mutex', mutex)
    !$omp parallel private(own_handle, view, part, round, column, value)
    column = omp_get_thread_num() * ranks + plenum_group_rank(runtime%world) + 1
    do round = 1, rounds
      call plenum_region_begin(runtime, repeat('x', column))
      call plenum_array_open(runtime, 'drawn', PLENUM_INT32, 1, own_handle)
      call plenum_fetch_add(tickets, 1, value)
      call plenum_accumulate(own_handle, [value], 1)
      call plenum_free(own_handle)
      call plenum_lock(mutex)
      call plenum_get(guarded, [1], value)
      call plenum_put(guarded, [1], value + 1)
      call plenum_unlock(mutex)
      call plenum_view_open(columns, [1, column], [row, column], PLENUM_UPDATE, part, view)
      part = part + 1
      call plenum_view_close(view)
      call plenum_region_end(runtime)
    end do
    !$omp end parallel
    call plenum_barrier(runtime%world)
    allocate (all_drawn(turns), all_columns(row, ranks * threads))
    call plenum_get(drawn, [1], [turns], all_drawn)
    call plenum_get(columns, [1, 1], shape(all_columns), all_columns)
    call plenum_get(guarded, [1], value)
    call expect(all(all_drawn == 1), 'each ticket is drawn once')
    call expect(all(all_columns == rounds), 'views keep all stores')
    call expect(value == turns, 'the mutex excludes threads')
  end subroutine

  ! The threads' messages differ in length.
  subroutine check_messages()
    type(plenum_array) :: small
    character(100) :: message, expected
    integer :: round, index, value, stat
    call plenum_array_create(runtime%world, 'small', PLENUM_INT32, [3], small)
    !$omp parallel private(message, expected, round, index, value, stat)
    call expect(omp_get_num_threads() == threads, 'OpenMP gives the threads')
    index = 7 * 100**omp_get_thread_num()
    write (expected, '(a, i0, a)') 'index (', index, ") is out of bounds for array 'small' of shape (3)"
    do round = 1, 500
      call plenum_get(small, [index], value, stat=stat, errmsg=message)
      call expect(stat == PLENUM_ERROR_USAGE .and. message == expected, message)
    end do
    !$omp end parallel
  end subroutine

  subroutine fill_column(task)
    integer(int64), intent(in) :: task
    integer :: i
    !$omp parallel do schedule(static)
    do i = 1, row
      call plenum_put(rows, [i, int(task)], 5)
      if (i == row .and. mod(task, 3_int64) == 0) call plenum_fail_task('the last thread objects')
    end do
  end subroutine

  subroutine visit(item)
    integer(int64), intent(in) :: item(:)
    integer(int64) :: child
    if (item(1) > 0) then
      call plenum_accumulate(visits, item, 1)
      return
    end if
    !$omp parallel do
    do child = 1, row
      call plenum_push([child])
    end do
  end subroutine

  subroutine check_tasks()
    type(plenum_pool) :: pool
    character(100) :: message
    integer :: values(row, tasks), task, stat
    call plenum_array_create(runtime%world, 'rows', PLENUM_INT32, [row, tasks], rows)
    call plenum_array_create(runtime%world, 'visits', PLENUM_INT32, [row], visits)
    call plenum_pool_create(runtime%world, pool)
    call plenum_for_each(pool, tasks, fill_column, stat=stat, errmsg=message)
    call expect(stat == PLENUM_ERROR_TASKS_FAILED, 'any thread can fail its task')
    call expect(message == '4 task(s) failed; task 3: the last thread objects', message)
    call plenum_get(rows, [1, 1], [row, tasks], values)
    do task = 1, tasks
      call expect(all(values(:, task) == merge(0, 5, mod(task, 3) == 0)), "all threads' writes are the task's")
    end do
    call plenum_explore(pool, reshape([0_int64, 0_int64], [1, 2]), visit)
    call plenum_get(visits, [1], [row], values(:, 1))
    call expect(all(values(:, 1) == 2), "all threads' items are the task's")
  end subroutine

end module

program openmp
  use mpi_f08
  use openmp_checks
  implicit none
  integer :: provided
  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
  call omp_set_dynamic(.false.)
  call omp_set_num_threads(threads)
  call plenum_open(MPI_COMM_WORLD, runtime)
  call check_shared_objects()
  call check_messages()
  call check_tasks()
  call plenum_close(runtime)
  call MPI_Finalize()
end program
