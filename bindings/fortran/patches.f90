! Patches, and numbers of any type, as the calls on whole arrays take them.
module plenum_patches
  use plenum_c_arrays
  use plenum_indices
  implicit none
  private
  public :: plenum_patch, to_patch, type_of, address_of

  ! A box of an array. A dummy argument of class(plenum_array) takes either.
  type, extends(plenum_array) :: plenum_patch
    private
    integer(int64) :: begin(4) = 0, end(4) = 0  ! as in C
    integer :: corner_ranks(2) = 0
  end type

  interface plenum_patch
    module procedure patch_int32, patch_int64
  end interface

contains

  ! Where `hi` is below `lo` it is empty, and keeps its other extents.
  type(plenum_patch) function patch_int64(array, lo, hi) result(patch)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: lo(:), hi(:)
    patch%plenum_array = array
    patch%corner_ranks = [size(lo), size(hi)]
    if (any(patch%corner_ranks /= array%rank)) return
    patch%begin(array%rank:1:-1) = merge(lo - 1, 0_int64, hi >= lo)
    patch%end(array%rank:1:-1) = merge(hi, 0_int64, hi >= lo)
  end function

  type(plenum_patch) function patch_int32(array, lo, hi) result(patch)
    type(plenum_array), intent(in) :: array
    integer(int32), intent(in) :: lo(:), hi(:)
    patch = patch_int64(array, int(lo, int64), int(hi, int64))
  end function

  ! It leaves the bounds to the collective call, so that all members learn of a mistake. It changes only a good status.
  subroutine to_patch(given, plain, status)
    class(plenum_array), intent(in) :: given
    type(c_patch), intent(out) :: plain
    integer(c_int), intent(inout) :: status
    integer :: i
    plain%array = given%handle
    select type (given)
    type is (plenum_patch)
      plain = c_patch(given%handle, given%begin, given%end, 1)
      do i = 1, 2
        if (status == PLENUM_OK) status = check_rank(given%plenum_array, given%corner_ranks(i), 'a corner')
      end do
    end select
  end subroutine

  ! 0 if it is no number that Plenum knows.
  integer(c_int) function type_of(number)
    class(*), intent(in) :: number
    type_of = 0
    select type (number)
    type is (integer(int8)); type_of = PLENUM_INT8
    type is (integer(int16)); type_of = PLENUM_INT16
    type is (integer(int32)); type_of = PLENUM_INT32
    type is (integer(int64)); type_of = PLENUM_INT64
    type is (real(real32)); type_of = PLENUM_REAL32
    type is (real(real64)); type_of = PLENUM_REAL64
    type is (complex(real32)); type_of = PLENUM_COMPLEX32
    type is (complex(real64)); type_of = PLENUM_COMPLEX64
    end select
  end function

  ! It has no intent, since C may write there.
  type(c_ptr) function address_of(number)
    class(*), target :: number
    address_of = c_null_ptr
    select type (number)
    type is (integer(int8)); address_of = c_loc(number)
    type is (integer(int16)); address_of = c_loc(number)
    type is (integer(int32)); address_of = c_loc(number)
    type is (integer(int64)); address_of = c_loc(number)
    type is (real(real32)); address_of = c_loc(number)
    type is (real(real64)); address_of = c_loc(number)
    type is (complex(real32)); address_of = c_loc(number)
    type is (complex(real64)); address_of = c_loc(number)
    end select
  end function

end module
