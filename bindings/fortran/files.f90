! Array files and snapshots.
module plenum_files
  use plenum_c_arrays
  use plenum_indices
  implicit none
  private
  public :: plenum_dataset, plenum_save, plenum_load, plenum_saved_shape, plenum_checkpoint_create, &
            plenum_checkpoint_offer, plenum_free

  integer, parameter :: longest_name = 1024

  ! An array or a variable, and its name in a file.
  type :: plenum_dataset
    private
    character(longest_name + 1) :: name = ''
    logical :: name_fits = .true.
    type(c_handle) :: array, variable
  end type

  interface plenum_dataset
    module procedure array_dataset, variable_dataset
  end interface
  interface plenum_free
    module procedure free_checkpoint
  end interface

contains

  type(plenum_dataset) function array_dataset(name, array) result(dataset)
    character(*), intent(in) :: name
    type(plenum_array), intent(in) :: array
    dataset%name = to_c(name)
    dataset%name_fits = len_trim(name) <= longest_name
    dataset%array = array%handle
  end function

  type(plenum_dataset) function variable_dataset(name, variable) result(dataset)
    character(*), intent(in) :: name
    type(plenum_variable), intent(in) :: variable
    dataset%name = to_c(name)
    dataset%name_fits = len_trim(name) <= longest_name
    dataset%variable = variable%handle
  end function

  ! The names stay where they are.
  integer(c_int) function to_plain(datasets, plain) result(status)
    type(plenum_dataset), intent(in), target :: datasets(:)
    type(c_dataset), intent(out) :: plain(:)
    integer :: i
    do i = 1, size(datasets)
      plain(i) = c_dataset(c_loc(datasets(i)%name(1:1)), datasets(i)%array, datasets(i)%variable)
    end do
    status = PLENUM_OK
    if (all(datasets%name_fits)) return
    status = refuse("a dataset's name has at most " // listed([int(longest_name, int64)]) // ' characters')
  end function

  ! Saves if `existing` is given, and otherwise loads.
  integer(c_int) function on_file(group, file, datasets, existing) result(status)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: file
    type(plenum_dataset), intent(in), target :: datasets(:)
    integer, intent(in), optional :: existing
    type(c_dataset) :: plain(size(datasets))
    status = to_plain(datasets, plain)
    if (status /= PLENUM_OK) return
    if (present(existing)) then
      status = c_save(group%handle, to_c(file), plain, size(plain), existing)
    else
      status = c_load(group%handle, to_c(file), plain, size(plain))
    end if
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
    character(:), allocatable :: message
    integer(c_int) :: status
    status = on_file(group, file, datasets)
    if (status == PLENUM_ERROR_USAGE) then
      message = from_c(c_last_error())
      if (index(message, 'shape [') > 0) then
        status = refuse(message // ' (numbers in [] are in the order of C, not Fortran)')
      end if
    end if
    call finish(status, stat, errmsg)
  end subroutine

  subroutine plenum_saved_shape(group, file, dataset, shape, stat, errmsg)
    type(plenum_group), intent(in) :: group
    character(*), intent(in) :: file, dataset
    integer(int64), allocatable, intent(out) :: shape(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: extents(4)
    integer(c_int) :: status, rank
    status = c_saved_shape(group%handle, to_c(file), to_c(dataset), rank, extents)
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
    type(c_dataset) :: plain(size(state))
    integer(c_int) :: status, found
    found = 0
    status = to_plain(state, plain)
    if (status == PLENUM_OK) status = c_checkpoint_create(world%handle, plain, size(plain), checkpoint%handle, found)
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
