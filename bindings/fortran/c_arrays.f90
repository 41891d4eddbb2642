! The C interface's calls on arrays and files.
module plenum_c_arrays
  use plenum_base
  implicit none

  type, bind(c) :: c_layout
    integer(c_int64_t) :: block(4) = 0
    integer(c_int) :: home = PLENUM_HOME_BLOCKED
  end type
  type, bind(c) :: c_cuts
    type(c_ptr) :: edges = c_null_ptr
    integer(c_int64_t) :: count = 0
  end type
  type, bind(c) :: c_array_info
    integer(c_int) :: type, dimensions
    integer(c_int64_t) :: shape(4), local_begin, local_end
  end type
  type, bind(c) :: c_patch
    type(c_handle) :: array
    integer(c_int64_t) :: begin(4) = 0, end(4) = 0
    integer(c_int) :: is_box = 0, is_reversed = 1
  end type
  type, bind(c) :: c_attribute
    type(c_ptr) :: name = c_null_ptr, text = c_null_ptr
    integer(c_int) :: type = 0
    type(c_ptr) :: number = c_null_ptr
  end type
  type, bind(c) :: c_part
    type(c_ptr) :: name = c_null_ptr
    type(c_patch) :: patch
    type(c_handle) :: variable
    type(c_ptr) :: at = c_null_ptr
    integer(c_int) :: at_count = 0
    type(c_ptr) :: attributes = c_null_ptr
    integer(c_int) :: attribute_count = 0
  end type

  interface
    integer(c_int) function c_array_create(group, name, type, dimensions, shape, layout, cuts, array) &
        bind(c, name='plenum_array_create_f')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: type, dimensions
      integer(c_int64_t), intent(in) :: shape(*)
      type(c_layout), intent(in) :: layout
      type(c_cuts), intent(in) :: cuts(*)
      type(c_handle), intent(inout) :: array
    end function
    integer(c_int) function c_array_open(runtime, path, type, dimensions, array) bind(c, name='plenum_array_open')
      import
      type(plenum_runtime), value :: runtime
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: type, dimensions
      type(c_handle), intent(inout) :: array
    end function
    integer(c_int) function c_array_inquire(array, info) bind(c, name='plenum_array_inquire')
      import
      type(c_handle), value :: array
      type(c_array_info), intent(out) :: info
    end function
    integer(c_int) function c_local_box(array, begin, end) bind(c, name='plenum_local_box')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(inout) :: begin(*), end(*)
    end function
    integer(c_int) function c_box_of(array, rank, begin, end) bind(c, name='plenum_box_of')
      import
      type(c_handle), value :: array
      integer(c_int), value :: rank
      integer(c_int64_t), intent(inout) :: begin(*), end(*)
    end function
    integer(c_int) function c_array_free(array) bind(c, name='plenum_array_free')
      import
      type(c_handle), intent(inout) :: array
    end function
    integer(c_int) function c_get(array, index, type, value) bind(c, name='plenum_get')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: index(*)
      integer(c_int), value :: type
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_put(array, index, type, value) bind(c, name='plenum_put')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: index(*)
      integer(c_int), value :: type
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_accumulate(array, index, type, value, op) bind(c, name='plenum_accumulate')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: index(*)
      integer(c_int), value :: type, op
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_fetch_add(array, index, type, value, old) bind(c, name='plenum_fetch_add')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: index(*)
      integer(c_int), value :: type
      type(c_ptr), value :: value, old
    end function
    integer(c_int) function c_compare_exchange(array, index, type, expected, desired, exchanged) &
        bind(c, name='plenum_compare_exchange')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: index(*)
      integer(c_int), value :: type
      type(c_ptr), value :: expected, desired
      integer(c_int), intent(out) :: exchanged
    end function
    integer(c_int) function c_get_box(array, begin, end, type, values, count) bind(c, name='plenum_get_box')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      integer(c_int), value :: type
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_put_box(array, begin, end, type, values, count) bind(c, name='plenum_put_box')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      integer(c_int), value :: type
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_accumulate_box(array, begin, end, type, values, count, op) &
        bind(c, name='plenum_accumulate_box')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      integer(c_int), value :: type, op
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_add_box(array, begin, end, type, alpha, values, count) bind(c, name='plenum_add_box')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      integer(c_int), value :: type
      type(c_ptr), value :: alpha, values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_fill(array, begin, end, type, value) bind(c, name='plenum_fill')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      integer(c_int), value :: type
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_prefetch(array, begin, end) bind(c, name='plenum_prefetch')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: begin(*), end(*)
    end function
    integer(c_int) function c_gather(array, indices, type, values, count) bind(c, name='plenum_gather')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: indices(*)
      integer(c_int), value :: type
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_scatter(array, indices, type, values, count) bind(c, name='plenum_scatter')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: indices(*)
      integer(c_int), value :: type
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_scatter_accumulate(array, indices, type, values, count, op) &
        bind(c, name='plenum_scatter_accumulate')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: indices(*)
      integer(c_int), value :: type, op
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_view_open(array, begin, end, mode, type, data, strides, view) &
        bind(c, name='plenum_view_open')
      import
      type(c_handle), value :: array
      integer(c_int64_t), intent(in) :: begin(*), end(*)
      integer(c_int), value :: mode, type
      type(c_ptr), intent(out) :: data
      integer(c_int64_t), intent(out) :: strides(*)
      type(c_handle), intent(inout) :: view
    end function
    integer(c_int) function c_view_close(view) bind(c, name='plenum_view_close')
      import
      type(c_handle), intent(inout) :: view
    end function
    integer(c_int) function c_save(group, file, datasets, count, existing) bind(c, name='plenum_save_parts')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: file(*)
      type(c_part), intent(in) :: datasets(*)
      integer(c_int), value :: count, existing
    end function
    integer(c_int) function c_load(group, file, datasets, count) bind(c, name='plenum_load_parts')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: file(*)
      type(c_part), intent(in) :: datasets(*)
      integer(c_int), value :: count
    end function
    integer(c_int) function c_checkpoint_create(world, state, count, checkpoint, restored) &
        bind(c, name='plenum_checkpoint_create_f')
      import
      type(c_handle), value :: world
      type(c_part), intent(in) :: state(*)
      integer(c_int), value :: count
      type(c_handle), intent(inout) :: checkpoint
      integer(c_int), intent(inout) :: restored
    end function
    integer(c_int) function c_checkpoint_offer(checkpoint) bind(c, name='plenum_checkpoint_offer')
      import
      type(c_handle), value :: checkpoint
    end function
    integer(c_int) function c_checkpoint_free(checkpoint) bind(c, name='plenum_checkpoint_free')
      import
      type(c_handle), intent(inout) :: checkpoint
    end function
    integer(c_int) function c_saved_shape(group, file, dataset, room, dimensions, shape) &
        bind(c, name='plenum_saved_extents')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: file(*), dataset(*)
      integer(c_int), value :: room
      integer(c_int), intent(out) :: dimensions
      integer(c_int64_t), intent(out) :: shape(*)
    end function
  end interface

end module
