! What arrays need that has no type.
module plenum_arrays
  use plenum_c_arrays
  use plenum_indices
  implicit none
  private
  public :: plenum_array_create, plenum_prefetch, plenum_free, plenum_array_open, plenum_view_close

  interface plenum_array_create
    module procedure create_int32, create_int64
  end interface
  interface plenum_prefetch
    module procedure prefetch_int32, prefetch_int64
  end interface
  interface plenum_free
    module procedure free_array
  end interface

contains

  subroutine describe(array, name, status)
    type(plenum_array), intent(inout) :: array
    character(*), intent(in) :: name
    integer(c_int), intent(inout) :: status
    type(c_array_info) :: info
    if (status == PLENUM_OK) status = c_array_inquire(array%handle, info)
    if (status /= PLENUM_OK) return
    array%name = name
    array%rank = info%dimensions
    array%shape(:array%rank) = info%shape(array%rank:1:-1)
  end subroutine

  type(c_cuts) function cuts_of(edges)
    integer(int64), intent(in), target, contiguous, optional :: edges(:)
    cuts_of = c_cuts()
    if (.not. present(edges)) return
    if (size(edges) > 0) cuts_of = c_cuts(c_loc(edges), size(edges))
  end function

  ! An absent argument leaves `wide` unallocated, which is absent in its turn.
  subroutine widen(narrow, wide)
    integer(int32), intent(in), optional :: narrow(:)
    integer(int64), allocatable, intent(out) :: wide(:)
    if (present(narrow)) wide = narrow
  end subroutine

  ! A cut is the last index of a share.
  subroutine create_int64(group, name, type, shape, array, block, home, stat, errmsg, cuts1, cuts2, cuts3, cuts4)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: name
    integer, intent(in) :: type
    integer(int64), intent(in) :: shape(:)
    type(plenum_array), intent(out) :: array
    integer(int64), intent(in), optional :: block(:)
    integer, intent(in), optional :: home
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64), intent(in), target, contiguous, optional :: cuts1(:), cuts2(:), cuts3(:), cuts4(:)
    type(c_layout) :: layout
    type(c_cuts) :: cuts(4)
    integer(c_int) :: status
    status = PLENUM_OK
    layout%home = or_else(home, PLENUM_HOME_BLOCKED)
    if (present(block) .and. size(shape) <= 4) then
      if (size(block) == size(shape)) then
        layout%block(size(shape):1:-1) = block
      else
        status = refuse('the block (' // listed(block) // ') and the shape (' // listed(shape) // ') differ in rank')
      end if
    end if
    cuts = [cuts_of(cuts1), cuts_of(cuts2), cuts_of(cuts3), cuts_of(cuts4)]
    if (any(cuts(size(shape) + 1:)%count > 0)) then
      status = refuse('there are cuts for a dimension that the shape (' // listed(shape) // ') lacks')
    end if
    if (status == PLENUM_OK) then
      status = c_array_create(group%handle, to_c(name), type, size(shape), shape(size(shape):1:-1), layout, &
                              cuts(min(size(shape), 4):1:-1), array%handle)
    end if
    call describe(array, name, status)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine create_int32(group, name, type, shape, array, block, home, stat, errmsg, cuts1, cuts2, cuts3, cuts4)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: name
    integer, intent(in) :: type
    integer(int32), intent(in) :: shape(:)
    type(plenum_array), intent(out) :: array
    integer(int32), intent(in), optional :: block(:)
    integer, intent(in), optional :: home
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int32), intent(in), optional :: cuts1(:), cuts2(:), cuts3(:), cuts4(:)
    integer(int64), allocatable :: wide_block(:), wide1(:), wide2(:), wide3(:), wide4(:)
    call widen(block, wide_block)
    call widen(cuts1, wide1)
    call widen(cuts2, wide2)
    call widen(cuts3, wide3)
    call widen(cuts4, wide4)
    call create_int64(group, name, type, int(shape, int64), array, wide_block, home, stat, errmsg, &
                      wide1, wide2, wide3, wide4)
  end subroutine

  subroutine plenum_array_open(runtime, path, type, rank, array, stat, errmsg)
    type(plenum_runtime), intent(in) :: runtime
    character(*), intent(in) :: path
    integer, intent(in) :: type, rank
    type(plenum_array), intent(out) :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status
    status = c_array_open(runtime, to_c(path), type, rank, array%handle)
    call describe(array, path, status)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine free_array(array, stat, errmsg)
    type(plenum_array), intent(inout) :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_array_free(array%handle), stat, errmsg)
    array = plenum_array(c_handle())
  end subroutine

  subroutine prefetch_int64(array, lo, hi, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: lo(:), hi(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: begin(4), end(4)
    integer(c_int) :: status
    status = check_box(array, lo, hi, begin, end)
    if (status == PLENUM_OK) status = c_prefetch(array%handle, begin, end)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine prefetch_int32(array, lo, hi, stat, errmsg)
    type(plenum_array), intent(in) :: array
    integer(int32), intent(in) :: lo(:), hi(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call prefetch_int64(array, int(lo, int64), int(hi, int64), stat, errmsg)
  end subroutine

  subroutine plenum_view_close(view, stat, errmsg)
    type(plenum_view), intent(inout) :: view
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_view_close(view%handle), stat, errmsg)
  end subroutine

end module
