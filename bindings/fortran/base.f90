! The handles and constants, and what all of the module's procedures do with strings and errors.
module plenum_base
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  implicit none

  integer, parameter :: PLENUM_OK = 0, PLENUM_ERROR = 1, PLENUM_ERROR_USAGE = 2, PLENUM_ERROR_RESOURCE = 3, &
                        PLENUM_ERROR_RANK_LOST = 4, PLENUM_ERROR_TASKS_FAILED = 5
  integer, parameter :: PLENUM_INT8 = 1, PLENUM_INT16 = 2, PLENUM_INT32 = 3, PLENUM_INT64 = 4, PLENUM_REAL32 = 9, &
                        PLENUM_REAL64 = 10, PLENUM_COMPLEX32 = 11, PLENUM_COMPLEX64 = 12
  integer, parameter :: PLENUM_SUM = 101, PLENUM_MIN = 102, PLENUM_MAX = 103, PLENUM_BIT_AND = 104, &
                        PLENUM_BIT_OR = 105, PLENUM_BIT_XOR = 106
  integer, parameter :: PLENUM_READ = 201, PLENUM_WRITE = 202, PLENUM_UPDATE = 203
  integer, parameter :: PLENUM_BY_NODE = 301, PLENUM_BY_NUMA = 302, PLENUM_BY_DOMAIN = 303
  integer, parameter :: PLENUM_EXCLUSIVE = 401, PLENUM_SHARED = 402
  integer, parameter :: PLENUM_HOME_BLOCKED = 0, PLENUM_HOME_CYCLIC = 501, PLENUM_HOME_FIRST = 502, &
                        PLENUM_HOME_TILED = 503
  integer, parameter :: PLENUM_EXISTING_KEEP = 601, PLENUM_EXISTING_REPLACE = 602

  ! Any handle of the C interface.
  type, bind(c) :: c_handle
    integer(c_int64_t) :: id = 0
  end type

  type, bind(c) :: plenum_group
    type(c_handle) :: handle
  end type
  type, bind(c) :: plenum_runtime
    type(c_handle) :: handle
    type(plenum_group) :: world
  end type
  type :: plenum_view
    type(c_handle) :: handle
  end type
  type :: plenum_variable
    type(c_handle) :: handle
  end type
  type :: plenum_mutex
    type(c_handle) :: handle
  end type
  type :: plenum_pool
    type(c_handle) :: handle
  end type
  type :: plenum_checkpoint
    type(c_handle) :: handle
  end type
  ! A program may read the rank and the shape, but not change them.
  type :: plenum_array
    type(c_handle) :: handle
    integer :: rank = 0
    integer(int64) :: shape(4) = 0
    character(64) :: name = ''  ! for messages
  end type

  interface
    integer(c_int) function c_set_error(status, message) bind(c, name='plenum_set_error')
      import
      integer(c_int), value :: status
      character(kind=c_char), intent(in) :: message(*)
    end function
    integer(c_int) function c_check(status) bind(c, name='plenum_check')
      import
      integer(c_int), value :: status
    end function
    type(c_ptr) function c_last_error() bind(c, name='plenum_last_error')
      import
    end function
    pure integer(c_size_t) function c_length(text) bind(c, name='strlen')
      import
      type(c_ptr), value, intent(in) :: text
    end function
  end interface

contains

  ! No function here or in the other modules returns character(:), since gfortran keeps the length of such a result in a
  ! static variable, which threads would share.

  ! Trailing blanks are padding.
  function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, c_char) :: to_c
    to_c = trim(text) // c_null_char
  end function

  function from_c(text)
    type(c_ptr), intent(in) :: text
    character(c_length(text)) :: from_c
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(text, letters, [len(from_c)])
    from_c = transfer(letters, from_c)
  end function

  pure function padded_list(numbers)
    integer(int64), intent(in) :: numbers(:)
    character(22 * size(numbers) + 1) :: padded_list
    write (padded_list, '(*(i0, :, ", "))') numbers
  end function

  pure integer function listed_length(numbers)
    integer(int64), intent(in) :: numbers(:)
    listed_length = len_trim(padded_list(numbers))
  end function

  ! Such as "3, 4".
  function listed(numbers)
    integer(int64), intent(in) :: numbers(:)
    character(listed_length(numbers)) :: listed
    listed = padded_list(numbers)
  end function

  ! Hands a call's outcome to the caller. Without `stat` an error ends the job or, in a task, fails the task.
  subroutine finish(status, stat, errmsg)
    integer(c_int), value :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = status
    if (status == PLENUM_OK) return
    if (present(errmsg)) errmsg = from_c(c_last_error())
    if (.not. present(stat)) status = c_check(status)
  end subroutine

  integer(c_int) function refuse(problem)
    character(*), intent(in) :: problem
    refuse = c_set_error(PLENUM_ERROR_USAGE, to_c(problem))
  end function

  pure integer(c_int) function or_else(given, default)
    integer, intent(in), optional :: given
    integer, intent(in) :: default
    or_else = default
    if (present(given)) or_else = given
  end function

end module
