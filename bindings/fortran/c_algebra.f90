! The C interface's calls on whole arrays.
module plenum_c_algebra
  use plenum_c_arrays
  implicit none

  integer(c_int), parameter :: PLENUM_AS_IS = 701, PLENUM_TRANSPOSED = 702

  interface
    integer(c_int) function c_algebra_fill(a, type, value) bind(c, name='plenum_algebra_fill')
      import
      type(c_patch), value :: a
      integer(c_int), value :: type
      type(c_ptr), value :: value
    end function
    integer(c_int) function c_algebra_scale(a, type, alpha) bind(c, name='plenum_algebra_scale')
      import
      type(c_patch), value :: a
      integer(c_int), value :: type
      type(c_ptr), value :: alpha
    end function
    integer(c_int) function c_algebra_copy(from, to) bind(c, name='plenum_algebra_copy')
      import
      type(c_patch), value :: from, to
    end function
    integer(c_int) function c_algebra_add(type, alpha, a, beta, b, c) bind(c, name='plenum_algebra_add')
      import
      type(c_patch), value :: a, b, c
      integer(c_int), value :: type
      type(c_ptr), value :: alpha, beta
    end function
    integer(c_int) function c_algebra_dot(a, b, type, result) bind(c, name='plenum_algebra_dot')
      import
      type(c_patch), value :: a, b
      integer(c_int), value :: type
      type(c_ptr), value :: result
    end function
    integer(c_int) function c_algebra_transpose(from, to) bind(c, name='plenum_algebra_transpose')
      import
      type(c_patch), value :: from, to
    end function
    integer(c_int) function c_algebra_symmetrize(a) bind(c, name='plenum_algebra_symmetrize')
      import
      type(c_patch), value :: a
    end function
    integer(c_int) function c_algebra_multiply(type, alpha, a, b, beta, c, form_of_a, form_of_b) &
        bind(c, name='plenum_algebra_multiply')
      import
      type(c_patch), value :: a, b, c
      integer(c_int), value :: type, form_of_a, form_of_b
      type(c_ptr), value :: alpha, beta
    end function
    integer(c_int) function c_algebra_wrap(a, width) bind(c, name='plenum_algebra_wrap')
      import
      type(c_patch), value :: a
      integer(c_int64_t), value :: width
    end function
  end interface

end module
