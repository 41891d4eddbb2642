! The runtime, groups and mutexes, and what variables need that has no type.
module plenum_runtimes
  use plenum_c_runtime
  implicit none
  private
  public :: plenum_open, plenum_group_comm, plenum_group_split, plenum_free, plenum_close, plenum_computes, &
            plenum_release, plenum_acquire, plenum_region_begin, plenum_region_end, plenum_group_rank, &
            plenum_group_size, plenum_group_survivors, plenum_barrier, plenum_variable_open, plenum_mutex_create, &
            plenum_lock, plenum_try_lock, plenum_unlock

  ! Types with BIND(C) that have the same name and components are one type. So this is mpi_f08's, of any MPI.
  type, bind(c) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  interface plenum_open
    module procedure open_integer, open_f08
  end interface
  interface plenum_group_comm
    module procedure comm_integer, comm_f08
  end interface
  interface plenum_group_split
    module procedure split_by_name, split_by_locality
  end interface
  interface plenum_free
    module procedure free_group, free_variable, free_mutex
  end interface

contains

  subroutine open_integer(comm, runtime, options, stat, errmsg)
    integer, intent(in) :: comm
    type(plenum_runtime), intent(out) :: runtime
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(options)) then
      call finish(c_open_f(comm, to_c(options), runtime), stat, errmsg)
    else
      call finish(c_open_f(comm, c_null_char, runtime), stat, errmsg)
    end if
  end subroutine

  subroutine open_f08(comm, runtime, options, stat, errmsg)
    type(MPI_Comm), intent(in) :: comm
    type(plenum_runtime), intent(out) :: runtime
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call open_integer(comm%MPI_VAL, runtime, options, stat, errmsg)
  end subroutine

  subroutine plenum_close(runtime, stat, errmsg)
    type(plenum_runtime), intent(inout) :: runtime
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_close(runtime), stat, errmsg)
  end subroutine

  logical function plenum_computes(runtime)
    type(plenum_runtime), intent(in) :: runtime
    integer(c_int) :: answer
    answer = 0
    call finish(c_computes(runtime, answer))
    plenum_computes = answer /= 0
  end function

  subroutine plenum_release(runtime, stat, errmsg)
    type(plenum_runtime), intent(in) :: runtime
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_release(runtime), stat, errmsg)
  end subroutine

  subroutine plenum_acquire(runtime, stat, errmsg)
    type(plenum_runtime), intent(in) :: runtime
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_acquire(runtime), stat, errmsg)
  end subroutine

  subroutine plenum_region_begin(runtime, name, stat, errmsg)
    type(plenum_runtime), intent(in) :: runtime
    character(*), intent(in) :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_region_begin(runtime, to_c(name)), stat, errmsg)
  end subroutine

  subroutine plenum_region_end(runtime, stat, errmsg)
    type(plenum_runtime), intent(in) :: runtime
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_region_end(runtime), stat, errmsg)
  end subroutine

  integer function plenum_group_rank(group)
    type(plenum_group), intent(in) :: group
    integer(c_int) :: answer
    answer = 0
    call finish(c_group_rank(group%handle, answer))
    plenum_group_rank = answer
  end function

  integer function plenum_group_size(group)
    type(plenum_group), intent(in) :: group
    integer(c_int) :: answer
    answer = 0
    call finish(c_group_size(group%handle, answer))
    plenum_group_size = answer
  end function

  subroutine comm_integer(group, comm, stat, errmsg)
    type(plenum_group), intent(in) :: group
    integer, intent(out) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_group_comm_f(group%handle, comm), stat, errmsg)
  end subroutine

  subroutine comm_f08(group, comm, stat, errmsg)
    type(plenum_group), intent(in) :: group
    type(MPI_Comm), intent(out) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call comm_integer(group, comm%MPI_VAL, stat, errmsg)
  end subroutine

  subroutine split_by_name(group, name, subgroup, stat, errmsg)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: name
    type(plenum_group), intent(out) :: subgroup
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_group_split(group%handle, to_c(name), subgroup%handle), stat, errmsg)
  end subroutine

  subroutine split_by_locality(group, locality, subgroup, stat, errmsg)
    type(plenum_group), intent(in) :: group
    integer, intent(in) :: locality
    type(plenum_group), intent(out) :: subgroup
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_group_split_by(group%handle, locality, subgroup%handle), stat, errmsg)
  end subroutine

  subroutine plenum_group_survivors(group, survivors, stat, errmsg)
    type(plenum_group), intent(in) :: group
    type(plenum_group), intent(out) :: survivors
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_group_survivors(group%handle, survivors%handle), stat, errmsg)
  end subroutine

  subroutine plenum_barrier(group, stat, errmsg)
    type(plenum_group), intent(in) :: group
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_barrier(group%handle), stat, errmsg)
  end subroutine

  subroutine plenum_variable_open(runtime, path, type, variable, stat, errmsg)
    type(plenum_runtime), intent(in) :: runtime
    character(*), intent(in) :: path
    integer, intent(in) :: type
    type(plenum_variable), intent(out) :: variable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_variable_open(runtime, to_c(path), type, variable%handle), stat, errmsg)
  end subroutine

  subroutine plenum_mutex_create(group, name, mutex, stat, errmsg)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: name
    type(plenum_mutex), intent(out) :: mutex
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_mutex_create(group%handle, to_c(name), mutex%handle), stat, errmsg)
  end subroutine

  subroutine plenum_lock(mutex, mode, stat, errmsg)
    type(plenum_mutex), intent(in) :: mutex
    integer, intent(in), optional :: mode
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_lock(mutex%handle, or_else(mode, PLENUM_EXCLUSIVE)), stat, errmsg)
  end subroutine

  subroutine plenum_unlock(mutex, mode, stat, errmsg)
    type(plenum_mutex), intent(in) :: mutex
    integer, intent(in), optional :: mode
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_unlock(mutex%handle, or_else(mode, PLENUM_EXCLUSIVE)), stat, errmsg)
  end subroutine

  subroutine plenum_try_lock(mutex, locked, mode, stat, errmsg)
    type(plenum_mutex), intent(in) :: mutex
    logical, intent(out) :: locked
    integer, intent(in), optional :: mode
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status, outcome
    status = c_try_lock(mutex%handle, or_else(mode, PLENUM_EXCLUSIVE), outcome)
    locked = status == PLENUM_OK .and. outcome /= 0
    call finish(status, stat, errmsg)
  end subroutine

  subroutine free_group(group, stat, errmsg)
    type(plenum_group), intent(inout) :: group
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_group_free(group%handle), stat, errmsg)
  end subroutine

  subroutine free_variable(variable, stat, errmsg)
    type(plenum_variable), intent(inout) :: variable
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_variable_free(variable%handle), stat, errmsg)
  end subroutine

  subroutine free_mutex(mutex, stat, errmsg)
    type(plenum_mutex), intent(inout) :: mutex
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_mutex_free(mutex%handle), stat, errmsg)
  end subroutine

end module
