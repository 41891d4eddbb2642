! Sums `count` elements of the 64 x 64 array "grid", in the order in which they lie, and round again.
function sum_in_fortran(runtime, count) bind(c) result(total)
  use, intrinsic :: iso_c_binding
  use plenum
  implicit none
  type(plenum_runtime), intent(in) :: runtime
  integer(c_int64_t), value :: count
  real(c_double) :: total, x
  type(plenum_array) :: grid
  integer(c_int64_t) :: k
  call plenum_array_open(runtime, 'grid', PLENUM_REAL64, 2, grid)
  total = 0
  do k = 0, count - 1
    call plenum_get(grid, [int(iand(k, 63_c_int64_t)) + 1, int(iand(shiftr(k, 6), 63_c_int64_t)) + 1], x)
    total = total + x
  end do
  call plenum_free(grid)
end function
