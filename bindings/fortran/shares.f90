! Which part of an array is whose.
module plenum_shares
  use plenum_c_arrays
  use plenum_indices
  implicit none
  private
  public :: plenum_local_range, plenum_local_box, plenum_box_of

  interface plenum_local_range
    module procedure range_int32, range_int64
  end interface
  interface plenum_local_box
    module procedure local_int32, local_int64
  end interface
  interface plenum_box_of
    module procedure box_int32, box_int64
  end interface

contains

  subroutine range_int64(array, first, last, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(out) :: first, last
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_array_info) :: info
    integer(c_int) :: status
    status = c_array_inquire(array%handle, info)
    first = merge(info%local_begin + 1, 1_int64, status == PLENUM_OK)
    last = merge(info%local_end, 0_int64, status == PLENUM_OK)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine range_int32(array, first, last, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int32), intent(out) :: first, last
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: wide(2)
    wide = [1, 0]
    if (array%shape(max(array%rank, 1)) < huge(first)) then
      call range_int64(array, wide(1), wide(2), stat, errmsg)
    else
      call finish(refuse('the range of so long an array needs integers of kind int64'), stat, errmsg)
    end if
    first = int(wide(1), int32)
    last = int(wide(2), int32)
  end subroutine

  ! Without `rank`, this rank's. The corners must hold no more than `largest`, and are an empty box after an error.
  integer(c_int) function share(array, lo, hi, largest, rank) result(status)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(out) :: lo(:), hi(:)
    integer(int64), intent(in) :: largest
    integer, intent(in), optional :: rank
    integer(int64) :: begin(4), end(4)
    lo = 1
    hi = 0
    status = check_box(array, lo, hi, begin, end)
    if (status /= PLENUM_OK) return
    if (any(array%shape >= largest)) then
      status = refuse('the corners of so long an array need integers of kind int64')
    else if (present(rank)) then
      status = c_box_of(array%handle, rank, begin, end)
    else
      status = c_local_box(array%handle, begin, end)
    end if
    lo = begin(array%rank:1:-1) + 1
    hi = end(array%rank:1:-1)
  end function

  integer(c_int) function narrow_share(array, lo, hi, rank) result(status)
    type(plenum_array), intent(in) :: array
    integer(int32), intent(out) :: lo(:), hi(:)
    integer, intent(in), optional :: rank
    integer(int64) :: wide_lo(size(lo)), wide_hi(size(hi))
    status = share(array, wide_lo, wide_hi, int(huge(lo), int64), rank)
    lo = int(wide_lo, int32)
    hi = int(wide_hi, int32)
  end function

  subroutine local_int64(array, lo, hi, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(out) :: lo(:), hi(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(share(array, lo, hi, huge(lo)), stat, errmsg)
  end subroutine

  subroutine local_int32(array, lo, hi, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int32), intent(out) :: lo(:), hi(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(narrow_share(array, lo, hi), stat, errmsg)
  end subroutine

  subroutine box_int64(array, rank, lo, hi, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer, intent(in) :: rank
    integer(int64), intent(out) :: lo(:), hi(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(share(array, lo, hi, huge(lo), rank), stat, errmsg)
  end subroutine

  subroutine box_int32(array, rank, lo, hi, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer, intent(in) :: rank
    integer(int32), intent(out) :: lo(:), hi(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(narrow_share(array, lo, hi, rank), stat, errmsg)
  end subroutine

end module
