! Algebra on whole arrays and on patches. Use it beside the module plenum, and link Plenum::fortran_algebra.
module plenum_algebra
  use plenum_c_algebra
  use plenum_patches
  implicit none
  private
  public :: plenum_fill, plenum_scale, plenum_copy, plenum_add, plenum_dot, plenum_transpose, plenum_symmetrize, &
            plenum_multiply, plenum_wrap

  ! The module plenum has these two names for boxes.
  interface plenum_fill
    module procedure fill
  end interface
  interface plenum_add
    module procedure add
  end interface
  interface plenum_wrap
    module procedure wrap_int32, wrap_int64
  end interface

contains

  ! Converts a call's arrays, and checks that its numbers have one type, which C then compares with theirs.
  integer(c_int) function prepare(plain, a, b, c, alpha, beta) result(status)
    type(c_patch), intent(out) :: plain(3)
    class(plenum_array), intent(in) :: a
    class(plenum_array), intent(in), optional :: b, c
    class(*), intent(in), optional :: alpha, beta
    status = PLENUM_OK
    call to_patch(a, plain(1), status)
    if (present(b)) call to_patch(b, plain(2), status)
    if (present(c)) call to_patch(c, plain(3), status)
    if (status /= PLENUM_OK .or. .not. present(alpha)) return
    if (type_of(alpha) == 0) status = refuse("a number must have the type and kind of the array's elements")
    if (.not. present(beta)) return
    if (type_of(beta) /= type_of(alpha)) status = refuse("alpha and beta must both have the type and kind of the arrays")
  end function

  subroutine fill(a, value, stat, errmsg)
    class(plenum_array), intent(in) :: a
    class(*), intent(in), target :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, a, alpha=value)
    if (status == PLENUM_OK) status = c_algebra_fill(plain(1), type_of(value), address_of(value))
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_scale(a, alpha, stat, errmsg)
    class(plenum_array), intent(in) :: a
    class(*), intent(in), target :: alpha
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, a, alpha=alpha)
    if (status == PLENUM_OK) status = c_algebra_scale(plain(1), type_of(alpha), address_of(alpha))
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_copy(from, to, stat, errmsg)
    class(plenum_array), intent(in) :: from, to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, from, to)
    if (status == PLENUM_OK) status = c_algebra_copy(plain(1), plain(2))
    call finish(status, stat, errmsg)
  end subroutine

  subroutine add(alpha, a, beta, b, c, stat, errmsg)
    class(*), intent(in), target :: alpha, beta
    class(plenum_array), intent(in) :: a, b, c
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, a, b, c, alpha, beta)
    if (status == PLENUM_OK) then
      status = c_algebra_add(type_of(alpha), address_of(alpha), plain(1), address_of(beta), plain(2), plain(3))
    end if
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_dot(a, b, result, stat, errmsg)
    class(plenum_array), intent(in) :: a, b
    class(*), intent(inout), target :: result
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, a, b, alpha=result)
    if (status == PLENUM_OK) status = c_algebra_dot(plain(1), plain(2), type_of(result), address_of(result))
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_transpose(from, to, stat, errmsg)
    class(plenum_array), intent(in) :: from, to
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, from, to)
    if (status == PLENUM_OK) status = c_algebra_transpose(plain(1), plain(2))
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_symmetrize(a, stat, errmsg)
    class(plenum_array), intent(in) :: a
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, a)
    if (status == PLENUM_OK) status = c_algebra_symmetrize(plain(1))
    call finish(status, stat, errmsg)
  end subroutine

  integer(c_int) function form_for(transposes)
    logical, intent(in), optional :: transposes
    form_for = PLENUM_AS_IS
    if (present(transposes)) form_for = merge(PLENUM_TRANSPOSED, PLENUM_AS_IS, transposes)
  end function

  subroutine plenum_multiply(alpha, a, b, beta, c, transpose_a, transpose_b, stat, errmsg)
    class(*), intent(in), target :: alpha, beta
    class(plenum_array), intent(in) :: a, b, c
    logical, intent(in), optional :: transpose_a, transpose_b
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, a, b, c, alpha, beta)
    if (status == PLENUM_OK) then
      status = c_algebra_multiply(type_of(alpha), address_of(alpha), plain(1), plain(2), address_of(beta), plain(3), &
                                  form_for(transpose_a), form_for(transpose_b))
    end if
    call finish(status, stat, errmsg)
  end subroutine

  subroutine wrap_int64(a, width, stat, errmsg)
    class(plenum_array), intent(in) :: a
    integer(int64), intent(in) :: width
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_patch) :: plain(3)
    integer(c_int) :: status
    status = prepare(plain, a)
    if (status == PLENUM_OK) status = c_algebra_wrap(plain(1), width)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine wrap_int32(a, width, stat, errmsg)
    class(plenum_array), intent(in) :: a
    integer(int32), intent(in) :: width
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call wrap_int64(a, int(width, int64), stat, errmsg)
  end subroutine

end module
