! Turns Fortran's indices, which count from 1 and run fastest in the first dimension, into C's. It checks them too,
! so that a message shows them as the program wrote them. Each check returns a status.
module plenum_indices
  use plenum_c_arrays
  implicit none
  private
  public :: fail_at, check_rank, check_box, check_patch, check_indices, check_view, view_extents

  interface fail_at
    module procedure fail_at_int32, fail_at_int64
  end interface

contains

  function subject(array)
    type(plenum_array), intent(in) :: array
    character(len("array '' of shape ()") + len_trim(array%name) + listed_length(array%shape(:array%rank))) :: subject
    subject = "array '" // trim(array%name) // "' of shape (" // listed(array%shape(:array%rank)) // ")"
  end function

  integer(c_int) function check_rank(array, rank, what) result(status)
    type(plenum_array), intent(in) :: array
    integer, intent(in) :: rank
    character(*), intent(in) :: what
    status = PLENUM_OK
    if (array%rank == 0) then
      status = refuse('the array handle is null: it was never created, or it was freed')
    else if (rank /= array%rank) then
      status = refuse(subject(array) // ' cannot take ' // what // ' of rank ' // listed([int(rank, int64)]))
    end if
  end function

  integer(c_int) function refuse_index(array, index) result(status)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: index(:)
    status = check_rank(array, size(index), 'an index')
    if (status == PLENUM_OK) status = refuse('index (' // listed(index) // ') is out of bounds for ' // subject(array))
  end function

  ! Finishes an access to one element that C refused. If the index was the cause, it says so in Fortran's terms.
  subroutine fail_at_int64(array, index, status, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: index(:)
    integer(c_int), value :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (size(index) /= array%rank) then
      status = refuse_index(array, index)
    else if (any(index < 1) .or. any(index > array%shape(:array%rank))) then
      status = refuse_index(array, index)
    end if
    call finish(status, stat, errmsg)
  end subroutine

  subroutine fail_at_int32(array, index, status, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int32), intent(in) :: index(:)
    integer(c_int), value :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call fail_at_int64(array, int(index, int64), status, stat, errmsg)
  end subroutine

  ! As with a section, a box whose `hi` is below its `lo` is empty, wherever it lies.
  integer(c_int) function check_box(array, lo, hi, begin, end) result(status)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: lo(:), hi(:)
    integer(int64), intent(out) :: begin(4), end(4)
    begin = 0
    end = 0
    status = check_rank(array, size(lo), 'a corner')
    if (status == PLENUM_OK) status = check_rank(array, size(hi), 'a corner')
    if (status /= PLENUM_OK) return
    if (any(hi < lo)) return
    if (any(lo < 1) .or. any(hi > array%shape(:array%rank))) then
      status = refuse('the box from (' // listed(lo) // ') to (' // listed(hi) // ') is out of bounds for ' // &
                      subject(array))
    else
      begin(array%rank:1:-1) = lo - 1
      end(array%rank:1:-1) = hi
    end if
  end function

  ! A box and its values. They are a vector of its size, or have its shape but for extents of 1.
  integer(c_int) function check_patch(array, lo, hi, extents, begin, end) result(status)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: lo(:), hi(:), extents(:)
    integer(int64), intent(out) :: begin(4), end(4)
    integer(int64) :: box(4)
    status = check_box(array, lo, hi, begin, end)
    if (status /= PLENUM_OK) return
    box = 1
    box(:array%rank) = end(array%rank:1:-1) - begin(array%rank:1:-1)
    if (product(box) == product(extents)) then
      if (size(extents) == 1 .or. product(box) == 0 .or. all(box(:size(extents)) == extents)) return
      if (count(box /= 1) == count(extents /= 1)) then
        if (all(pack(box, box /= 1) == pack(extents, extents /= 1))) return
      end if
    end if
    status = refuse('the box has shape (' // listed(box(:array%rank)) // '), but the values have shape (' // &
                    listed(extents) // '), for ' // subject(array))
  end function

  ! Converts a column of `indices` for each value, in place.
  integer(c_int) function check_indices(array, indices, values) result(status)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(inout) :: indices(:, :)
    integer(int64), intent(in) :: values
    integer(int64) :: i, index(4)
    status = check_rank(array, size(indices, 1), 'indices')
    if (status /= PLENUM_OK) return
    if (size(indices, 2, int64) /= values) then
      status = refuse('there are ' // listed([size(indices, 2, int64)]) // ' indices, but ' // &
                      listed([values]) // ' values')
      return
    end if
    do i = 1, values
      if (any(indices(:, i) < 1) .or. any(indices(:, i) > array%shape(:array%rank))) then
        status = refuse_index(array, indices(:, i))
        return
      end if
      index(:array%rank) = indices(:, i) - 1
      indices(:, i) = index(array%rank:1:-1)
    end do
  end function

  integer(c_int) function check_view(array, lo, hi, rank, begin, end) result(status)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: lo(:), hi(:)
    integer, intent(in) :: rank
    integer(int64), intent(out) :: begin(4), end(4)
    status = check_box(array, lo, hi, begin, end)
    if (status == PLENUM_OK) status = check_rank(array, rank, 'a pointer')
  end function

  ! The shape of a contiguous array that begins where a view does, and has its strides.
  pure function view_extents(box, strides) result(extents)
    integer(int64), intent(in) :: box(:), strides(:)
    integer(int64) :: extents(size(box))
    integer :: rank
    rank = size(box)
    extents = box
    if (all(box > 0)) extents(:rank - 1) = strides(rank - 1:1:-1) / strides(rank:2:-1)
  end function

end module
