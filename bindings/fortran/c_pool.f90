! The C interface's calls on the pool.
module plenum_c_pool
  use plenum_base
  implicit none

  type, bind(c) :: plenum_pool_stats
    integer(c_int64_t) :: tasks, failures, chunks, duplicates, workers_lost, workers_joined
  end type

  interface
    integer(c_int) function c_pool_create(group, options, pool) bind(c, name='plenum_pool_create')
      import
      type(c_handle), value :: group
      character(kind=c_char), intent(in) :: options(*)
      type(c_handle), intent(inout) :: pool
    end function
    integer(c_int) function c_for_each(pool, n, task, context) bind(c, name='plenum_for_each')
      import
      type(c_handle), value :: pool
      integer(c_int64_t), value :: n
      type(c_funptr), value :: task
      type(c_ptr), value :: context
    end function
    integer(c_int) function c_map(pool, n, task, context, type, results) bind(c, name='plenum_map')
      import
      type(c_handle), value :: pool
      integer(c_int64_t), value :: n
      type(c_funptr), value :: task
      type(c_ptr), value :: context, results
      integer(c_int), value :: type
    end function
    integer(c_int) function c_stream(pool, n, task, context, type, sink) bind(c, name='plenum_stream')
      import
      type(c_handle), value :: pool
      integer(c_int64_t), value :: n
      type(c_funptr), value :: task, sink
      type(c_ptr), value :: context
      integer(c_int), value :: type
    end function
    integer(c_int) function c_reduce(pool, n, task, context, type, total, op) bind(c, name='plenum_reduce')
      import
      type(c_handle), value :: pool
      integer(c_int64_t), value :: n
      type(c_funptr), value :: task
      type(c_ptr), value :: context, total
      integer(c_int), value :: type, op
    end function
    integer(c_int) function c_explore(pool, count, task, context, type, roots) bind(c, name='plenum_explore')
      import
      type(c_handle), value :: pool
      integer(c_int64_t), value :: count
      type(c_funptr), value :: task
      type(c_ptr), value :: context
      integer(c_int), value :: type
      integer(c_int64_t), intent(in) :: roots(*)
    end function
    integer(c_int) function c_push(type, item) bind(c, name='plenum_push')
      import
      integer(c_int), value :: type
      integer(c_int64_t), intent(in) :: item(*)
    end function
    integer(c_int) function c_pool_inquire(pool, stats) bind(c, name='plenum_pool_inquire')
      import
      type(c_handle), value :: pool
      type(plenum_pool_stats), intent(out) :: stats
    end function
    integer(c_int) function c_pool_failure(pool, failure, task, reason) bind(c, name='plenum_pool_failure')
      import
      type(c_handle), value :: pool
      integer(c_int64_t), value :: failure
      integer(c_int64_t), intent(out) :: task
      type(c_ptr), intent(out) :: reason
    end function
    integer(c_int) function c_pool_free(pool) bind(c, name='plenum_pool_free')
      import
      type(c_handle), intent(inout) :: pool
    end function
  end interface

end module
