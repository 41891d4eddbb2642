! What a call on a file is given for each object, and its form in C.
module plenum_datasets
  use plenum_c_arrays
  use plenum_patches
  implicit none
  private
  public :: plenum_dataset, plenum_attribute, plain_datasets, to_plain

  integer, parameter :: longest_name = 1024, most_dimensions = 32

  ! A name, and a text or a number.
  type :: plenum_attribute
    private
    character(kind=c_char), allocatable :: name(:), text(:)
    integer(c_int) :: type = 0
    integer(int64) :: number(2) = 0  ! its bytes
  end type

  ! An array, a patch or a variable, and its name in a file.
  type :: plenum_dataset
    private
    character(longest_name + 1) :: name = ''
    logical :: name_fits = .true., is_patch = .false.
    type(plenum_patch) :: patch
    type(c_handle) :: variable
    integer :: corner_rank = -1
    integer(int64) :: corner(most_dimensions) = 0  ! as in C
    type(plenum_attribute), allocatable :: attributes(:)
  end type

  ! It points into the datasets that it was made from.
  type :: plain_datasets
    type(c_part), allocatable :: parts(:)
    type(c_attribute), allocatable :: attributes(:)
  end type

  interface plenum_attribute
    module procedure any_attribute
  end interface
  interface plenum_dataset
    module procedure array_dataset, array_at_int64, variable_dataset, variable_at_int64
  end interface

contains

  type(plenum_attribute) function any_attribute(name, value) result(attribute)
    character(*), intent(in) :: name
    class(*), intent(in), target :: value
    integer(int8), pointer :: bytes(:)
    integer(int8) :: padded(16)
    allocate (attribute%name, source=transfer(to_c(name), [c_null_char]))
    attribute%type = type_of(value)
    select type (value)
    type is (character(*))
      allocate (attribute%text, source=transfer(to_c(value), [c_null_char]))
    end select
    if (attribute%type == 0) return
    call c_f_pointer(address_of(value), bytes, [storage_size(value) / 8])
    padded = 0
    padded(:size(bytes)) = bytes
    attribute%number = transfer(padded, attribute%number)
  end function

  subroutine describe(dataset, name, at, attributes)
    type(plenum_dataset), intent(inout) :: dataset
    character(*), intent(in) :: name
    integer(int32), intent(in), optional :: at(:)
    type(plenum_attribute), intent(in), optional :: attributes(:)
    dataset%name = to_c(name)
    dataset%name_fits = len_trim(name) <= longest_name
    if (present(at)) call set_corner(dataset, int(at, int64))
    if (present(attributes)) dataset%attributes = attributes
  end subroutine

  subroutine set_corner(dataset, at)
    type(plenum_dataset), intent(inout) :: dataset
    integer(int64), intent(in) :: at(:)
    dataset%corner_rank = size(at)
    if (size(at) <= most_dimensions) dataset%corner(size(at):1:-1) = at - 1
  end subroutine

  type(plenum_dataset) function array_dataset(name, array, at, attributes) result(dataset)
    character(*), intent(in) :: name
    class(plenum_array), intent(in) :: array
    integer(int32), intent(in), optional :: at(:)
    type(plenum_attribute), intent(in), optional :: attributes(:)
    call describe(dataset, name, at, attributes)
    dataset%patch%handle = array%handle
    select type (array)
    type is (plenum_patch)
      dataset%patch = array
      dataset%is_patch = .true.
    end select
  end function

  type(plenum_dataset) function variable_dataset(name, variable, at, attributes) result(dataset)
    character(*), intent(in) :: name
    type(plenum_variable), intent(in) :: variable
    integer(int32), intent(in), optional :: at(:)
    type(plenum_attribute), intent(in), optional :: attributes(:)
    call describe(dataset, name, at, attributes)
    dataset%variable = variable%handle
  end function

  type(plenum_dataset) function array_at_int64(name, array, at, attributes) result(dataset)
    character(*), intent(in) :: name
    class(plenum_array), intent(in) :: array
    integer(int64), intent(in) :: at(:)
    type(plenum_attribute), intent(in), optional :: attributes(:)
    dataset = array_dataset(name, array, attributes=attributes)
    call set_corner(dataset, at)
  end function

  type(plenum_dataset) function variable_at_int64(name, variable, at, attributes) result(dataset)
    character(*), intent(in) :: name
    type(plenum_variable), intent(in) :: variable
    integer(int64), intent(in) :: at(:)
    type(plenum_attribute), intent(in), optional :: attributes(:)
    dataset = variable_dataset(name, variable, attributes=attributes)
    call set_corner(dataset, at)
  end function

  integer function attribute_count(dataset)
    type(plenum_dataset), intent(in) :: dataset
    attribute_count = 0
    if (allocated(dataset%attributes)) attribute_count = size(dataset%attributes)
  end function

  type(c_attribute) function plain_attribute(attribute) result(plain)
    type(plenum_attribute), intent(in), target :: attribute
    plain = c_attribute()
    if (allocated(attribute%name)) plain%name = c_loc(attribute%name)
    if (allocated(attribute%text)) plain%text = c_loc(attribute%text)
    plain%type = attribute%type
    if (attribute%type /= 0) plain%number = c_loc(attribute%number)
  end function

  integer(c_int) function to_plain(datasets, plain) result(status)
    type(plenum_dataset), intent(in), target :: datasets(:)
    type(plain_datasets), intent(out), target :: plain
    integer :: i, j, done
    status = PLENUM_OK
    allocate (plain%parts(size(datasets)))
    allocate (plain%attributes(sum([(attribute_count(datasets(i)), i = 1, size(datasets))])))
    done = 0
    do i = 1, size(datasets)
      associate (part => plain%parts(i))
        part%name = c_loc(datasets(i)%name(1:1))
        part%patch%array = datasets(i)%patch%handle
        if (datasets(i)%is_patch) call to_patch(datasets(i)%patch, part%patch, status)
        part%variable = datasets(i)%variable
        if (datasets(i)%corner_rank >= 0) part%at = c_loc(datasets(i)%corner)
        part%at_count = max(datasets(i)%corner_rank, 0)
        part%attribute_count = attribute_count(datasets(i))
        if (part%attribute_count > 0) part%attributes = c_loc(plain%attributes(done + 1))
        do j = 1, part%attribute_count
          plain%attributes(done + j) = plain_attribute(datasets(i)%attributes(j))
        end do
        done = done + part%attribute_count
      end associate
    end do
    if (any(datasets%corner_rank > most_dimensions)) then
      status = refuse("a dataset's corner has at most " // listed([int(most_dimensions, int64)]) // ' indices')
    end if
    if (all(datasets%name_fits)) return
    status = refuse("a dataset's name has at most " // listed([int(longest_name, int64)]) // ' characters')
  end function

end module
