! The C interface's calls on the runtime, groups, variables and mutexes.
module plenum_c_runtime
  use plenum_base
  implicit none

  interface
    integer(c_int) function c_open_f(comm, options, runtime) bind(c, name='plenum_open_f')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: options(*)
      type(plenum_runtime), intent(inout) :: runtime
    end function
    integer(c_int) function c_close(runtime) bind(c, name='plenum_close')
      import
      type(plenum_runtime), intent(inout) :: runtime
    end function
    integer(c_int) function c_computes(runtime, computes) bind(c, name='plenum_computes')
      import
      type(plenum_runtime), value :: runtime
      integer(c_int), intent(out) :: computes
    end function
    integer(c_int) function c_release(runtime) bind(c, name='plenum_release')
      import
      type(plenum_runtime), value :: runtime
    end function
    integer(c_int) function c_acquire(runtime) bind(c, name='plenum_acquire')
      import
      type(plenum_runtime), value :: runtime
    end function
    integer(c_int) function c_region_begin(runtime, name) bind(c, name='plenum_region_begin')
      import
      type(plenum_runtime), value :: runtime
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function c_region_end(runtime) bind(c, name='plenum_region_end')
      import
      type(plenum_runtime), value :: runtime
    end function
    integer(c_int) function c_group_rank(group, rank) bind(c, name='plenum_group_rank')
      import
      type(c_handle), value :: group
      integer(c_int), intent(out) :: rank
    end function
    integer(c_int) function c_group_size(group, size) bind(c, name='plenum_group_size')
      import
      type(c_handle), value :: group
      integer(c_int), intent(out) :: size
    end function
    integer(c_int) function c_group_comm_f(group, comm) bind(c, name='plenum_group_comm_f')
      import
      type(c_handle), value :: group
      integer(c_int), intent(out) :: comm
    end function
    integer(c_int) function c_group_split(group, name, subgroup) bind(c, name='plenum_group_split')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: name(*)
      type(c_handle), intent(inout) :: subgroup
    end function
    integer(c_int) function c_group_split_by(group, locality, subgroup) bind(c, name='plenum_group_split_by')
      import
      type(c_handle), value :: group
      integer(c_int), value :: locality
      type(c_handle), intent(inout) :: subgroup
    end function
    integer(c_int) function c_group_survivors(group, survivors) bind(c, name='plenum_group_survivors')
      import
      type(c_handle), value :: group
      type(c_handle), intent(inout) :: survivors
    end function
    integer(c_int) function c_barrier(group) bind(c, name='plenum_barrier')
      import
      type(c_handle), value :: group
    end function
    integer(c_int) function c_allreduce(group, type, value, op) bind(c, name='plenum_allreduce')
      import
      type(c_handle), value :: group
      integer(c_int), value :: type, op
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_broadcast(group, type, value, root) bind(c, name='plenum_broadcast')
      import
      type(c_handle), value :: group
      integer(c_int), value :: type, root
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_allreduce_many(group, type, values, count, op) bind(c, name='plenum_allreduce_many')
      import
      type(c_handle), value :: group
      integer(c_int), value :: type, op
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_broadcast_many(group, type, values, count, root) bind(c, name='plenum_broadcast_many')
      import
      type(c_handle), value :: group
      integer(c_int), value :: type, root
      type(c_ptr), value :: values
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_group_free(group) bind(c, name='plenum_group_free')
      import
      type(c_handle), intent(inout) :: group
    end function
    integer(c_int) function c_variable_create(group, name, type, initial, variable) &
        bind(c, name='plenum_variable_create')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: type
      type(c_ptr), value :: initial
      type(c_handle), intent(inout) :: variable
    end function
    integer(c_int) function c_variable_open(runtime, path, type, variable) bind(c, name='plenum_variable_open')
      import
      type(plenum_runtime), value :: runtime
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: type
      type(c_handle), intent(inout) :: variable
    end function
    integer(c_int) function c_variable_load(variable, type, value) bind(c, name='plenum_variable_load')
      import
      type(c_handle), value :: variable
      integer(c_int), value :: type
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_variable_store(variable, type, value) bind(c, name='plenum_variable_store')
      import
      type(c_handle), value :: variable
      integer(c_int), value :: type
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_variable_fetch_add(variable, type, value, old) bind(c, name='plenum_variable_fetch_add')
      import
      type(c_handle), value :: variable
      integer(c_int), value :: type
      type(c_ptr), value :: value, old
    end function
    integer(c_int) function c_variable_compare_exchange(variable, type, expected, desired, exchanged) &
        bind(c, name='plenum_variable_compare_exchange')
      import
      type(c_handle), value :: variable
      integer(c_int), value :: type
      type(c_ptr), value :: expected, desired
      integer(c_int), intent(out) :: exchanged
    end function
    integer(c_int) function c_variable_wait(variable, type, value) bind(c, name='plenum_variable_wait')
      import
      type(c_handle), value :: variable
      integer(c_int), value :: type
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_variable_free(variable) bind(c, name='plenum_variable_free')
      import
      type(c_handle), intent(inout) :: variable
    end function
    integer(c_int) function c_mutex_create(group, name, mutex) bind(c, name='plenum_mutex_create')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: name(*)
      type(c_handle), intent(inout) :: mutex
    end function
    integer(c_int) function c_lock(mutex, mode) bind(c, name='plenum_lock')
      import
      type(c_handle), value :: mutex
      integer(c_int), value :: mode
    end function
    integer(c_int) function c_try_lock(mutex, mode, locked) bind(c, name='plenum_try_lock')
      import
      type(c_handle), value :: mutex
      integer(c_int), value :: mode
      integer(c_int), intent(out) :: locked
    end function
    integer(c_int) function c_unlock(mutex, mode) bind(c, name='plenum_unlock')
      import
      type(c_handle), value :: mutex
      integer(c_int), value :: mode
    end function
    integer(c_int) function c_mutex_free(mutex) bind(c, name='plenum_mutex_free')
      import
      type(c_handle), intent(inout) :: mutex
    end function
  end interface

end module
