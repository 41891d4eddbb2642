! What the pool needs that has no type. Tasks count from 1.
module plenum_pools
  use plenum_c_pool
  implicit none
  private
  public :: plenum_for_each, plenum_free, plenum_pool_create, plenum_explore, plenum_push, plenum_fail_task, &
            plenum_pool_inquire, plenum_pool_failure, finish_run

  abstract interface
    subroutine index_task(i)
      import
      integer(int64), intent(in) :: i
    end subroutine
    subroutine item_task(item)
      import
      integer(int64), intent(in) :: item(:)
    end subroutine
  end interface

  ! What C hands back to a callback.
  type :: run
    procedure(index_task), pointer, nopass :: on_index => null()
    procedure(item_task), pointer, nopass :: on_item => null()
    integer :: item_size = 0
  end type

  interface plenum_for_each
    module procedure for_each_int32, for_each_int64
  end interface
  interface plenum_free
    module procedure free_pool
  end interface

contains

  subroutine plenum_pool_create(group, pool, options, stat, errmsg)
    type(plenum_group), intent(in) :: group
    type(plenum_pool), intent(out) :: pool
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(options)) then
      call finish(c_pool_create(group%handle, to_c(options), pool%handle), stat, errmsg)
    else
      call finish(c_pool_create(group%handle, c_null_char, pool%handle), stat, errmsg)
    end if
  end subroutine

  subroutine free_pool(pool, stat, errmsg)
    type(plenum_pool), intent(inout) :: pool
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_pool_free(pool%handle), stat, errmsg)
  end subroutine

  ! Like finish, but names failed tasks by their Fortran numbers.
  subroutine finish_run(pool, status, stat, errmsg)
    type(plenum_pool), intent(in) :: pool
    integer(c_int), value :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(plenum_pool_stats) :: stats
    character(:), allocatable :: reason
    integer(int64) :: task
    if (status == PLENUM_ERROR_TASKS_FAILED) then
      call plenum_pool_inquire(pool, stats)
      call plenum_pool_failure(pool, 1, task, reason)
      status = c_set_error(status, to_c(listed([stats%failures]) // ' task(s) failed; task ' // listed([task]) // &
                           ': ' // reason))
    end if
    call finish(status, stat, errmsg)
  end subroutine

  integer(c_int) function run_index(i, context) bind(c, name='')
    integer(c_int64_t), value :: i
    type(c_ptr), value :: context
    type(run), pointer :: this
    call c_f_pointer(context, this)
    call this%on_index(i + 1)
    run_index = PLENUM_OK
  end function

  integer(c_int) function run_item(item, context) bind(c, name='')
    integer(c_int64_t), intent(in) :: item(*)
    type(c_ptr), value :: context
    type(run), pointer :: this
    call c_f_pointer(context, this)
    call this%on_item(item(:this%item_size))
    run_item = PLENUM_OK
  end function

  ! PLENUM_BYTES of so many integers.
  pure integer(c_int) function item_type(item_size)
    integer, intent(in) :: item_size
    item_type = 1000 + 8 * item_size
  end function

  subroutine for_each_int64(pool, n, task, stat, errmsg)
    type(plenum_pool), intent(in) :: pool
    integer(int64), intent(in) :: n
    procedure(index_task) :: task
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(run), target :: this
    this%on_index => task
    call finish_run(pool, c_for_each(pool%handle, n, c_funloc(run_index), c_loc(this)), stat, errmsg)
  end subroutine

  subroutine for_each_int32(pool, n, task, stat, errmsg)
    type(plenum_pool), intent(in) :: pool
    integer(int32), intent(in) :: n
    procedure(index_task) :: task
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call for_each_int64(pool, int(n, int64), task, stat, errmsg)
  end subroutine

  subroutine plenum_explore(pool, roots, task, stat, errmsg)
    type(plenum_pool), intent(in) :: pool
    integer(int64), intent(in) :: roots(:, :)
    procedure(item_task) :: task
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(run), target :: this
    this%on_item => task
    this%item_size = size(roots, 1)
    call finish_run(pool, c_explore(pool%handle, size(roots, 2, int64), c_funloc(run_item), c_loc(this), &
                                    item_type(this%item_size), roots), stat, errmsg)
  end subroutine

  subroutine plenum_push(item, stat, errmsg)
    integer(int64), intent(in) :: item(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_push(item_type(size(item)), item), stat, errmsg)
  end subroutine

  subroutine plenum_fail_task(reason)
    character(*), intent(in) :: reason
    call finish(c_set_error(PLENUM_ERROR, to_c(reason)))
  end subroutine

  subroutine plenum_pool_inquire(pool, stats, stat, errmsg)
    type(plenum_pool), intent(in) :: pool
    type(plenum_pool_stats), intent(out) :: stats
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_pool_inquire(pool%handle, stats), stat, errmsg)
  end subroutine

  subroutine plenum_pool_failure(pool, failure, task, reason, stat, errmsg)
    type(plenum_pool), intent(in) :: pool
    integer, intent(in) :: failure
    integer(int64), intent(out) :: task
    character(:), allocatable, intent(out) :: reason
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: text
    integer(c_int) :: status
    reason = ''
    status = c_pool_failure(pool%handle, failure - 1_int64, task, text)
    if (status == PLENUM_OK) then
      task = task + 1
      reason = from_c(text)
    end if
    call finish(status, stat, errmsg)
  end subroutine

end module
