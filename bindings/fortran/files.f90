! Array files and snapshots.
module plenum_files
  use plenum_c_arrays
  use plenum_datasets
  implicit none
  private
  public :: plenum_save, plenum_load, plenum_saved_shape, plenum_checkpoint_create, plenum_checkpoint_offer, plenum_free

  interface plenum_free
    module procedure free_checkpoint
  end interface

contains

  ! Says whose indices a message has.
  integer(c_int) function explained(given) result(status)
    integer(c_int), intent(in) :: given
    character(:), allocatable :: message
    status = given
    if (status /= PLENUM_ERROR_USAGE) return
    message = from_c(c_last_error())
    if (index(message, ' [') == 0) return
    status = refuse(message // ' (numbers in [] are in the order of C, not Fortran, and indices count from 0)')
  end function

  ! Saves if `existing` is given, and otherwise loads.
  integer(c_int) function on_file(group, file, datasets, existing) result(status)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: file
    type(plenum_dataset), intent(in), target :: datasets(:)
    integer, intent(in), optional :: existing
    type(plain_datasets), target :: plain
    status = to_plain(datasets, plain)
    if (status /= PLENUM_OK) return
    if (present(existing)) then
      status = c_save(group%handle, to_c(file), plain%parts, size(datasets), existing)
    else
      status = c_load(group%handle, to_c(file), plain%parts, size(datasets))
    end if
    status = explained(status)
  end function

  subroutine plenum_save(group, file, datasets, stat, errmsg, existing)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: file
    type(plenum_dataset), intent(in) :: datasets(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer, intent(in), optional :: existing
    call finish(on_file(group, file, datasets, or_else(existing, PLENUM_EXISTING_KEEP)), stat, errmsg)
  end subroutine

  subroutine plenum_load(group, file, datasets, stat, errmsg)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: file
    type(plenum_dataset), intent(in) :: datasets(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(on_file(group, file, datasets), stat, errmsg)
  end subroutine

  subroutine plenum_saved_shape(group, file, dataset, shape, stat, errmsg)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: file, dataset
    integer(int64), allocatable, intent(out) :: shape(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: extents(32)
    integer(c_int) :: status, rank
    status = c_saved_shape(group%handle, to_c(file), to_c(dataset), size(extents), rank, extents)
    if (status == PLENUM_OK) shape = extents(rank:1:-1)
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_checkpoint_create(world, state, checkpoint, restored, stat, errmsg)
    type(plenum_group), intent(in) :: world
    type(plenum_dataset), intent(in), target :: state(:)
    type(plenum_checkpoint), intent(out) :: checkpoint
    logical, intent(out), optional :: restored
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(plain_datasets), target :: plain
    integer(c_int) :: status, found
    found = 0
    status = to_plain(state, plain)
    if (status == PLENUM_OK) then
      status = c_checkpoint_create(world%handle, plain%parts, size(state), checkpoint%handle, found)
    end if
    if (present(restored)) restored = found /= 0
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_checkpoint_offer(checkpoint, stat, errmsg)
    type(plenum_checkpoint), intent(in) :: checkpoint
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_checkpoint_offer(checkpoint%handle), stat, errmsg)
  end subroutine

  subroutine free_checkpoint(checkpoint, stat, errmsg)
    type(plenum_checkpoint), intent(inout) :: checkpoint
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_checkpoint_free(checkpoint%handle), stat, errmsg)
  end subroutine

end module
