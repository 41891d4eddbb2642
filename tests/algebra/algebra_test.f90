! Compares the module plenum_algebra with Fortran's own intrinsics, on every rank.
program algebra_test
  use, intrinsic :: iso_fortran_env
  use mpi_f08
  use plenum
  use plenum_algebra
  implicit none
  type(plenum_runtime) :: runtime
  integer :: provided, stat, i
  character(400) :: message

  call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided)
  call plenum_open(MPI_COMM_WORLD, runtime)
  if (plenum_computes(runtime)) then
    call check_elementwise()
    call check_products()
    call check_other_types()
    call check_errors()
  end if
  call plenum_close(runtime)
  call MPI_Finalize()

contains

  subroutine expect(truth, claim)
    logical, intent(in) :: truth
    character(*), intent(in) :: claim
    if (truth) return
    write (error_unit, '("not true: ", a)') claim
    error stop 1
  end subroutine

  subroutine expect_refused(words)
    character(*), intent(in) :: words
    call expect(stat == PLENUM_ERROR_USAGE .and. index(message, words) > 0, trim(message) // ' says ' // words)
  end subroutine

  ! An array with no symmetry, and its values.
  subroutine make(name, rows, columns, array, values)
    character(*), intent(in) :: name
    integer, intent(in) :: rows, columns
    type(plenum_array), intent(out) :: array
    real(real64), allocatable, intent(out) :: values(:, :)
    allocate (values(rows, columns))
    values(:, :) = reshape([(mod(i * i + ichar(name(1:1)), 17), i = 1, rows * columns)], [rows, columns])
    call plenum_array_create(runtime%world, name, PLENUM_REAL64, [rows, columns], array, &
                             home=merge(PLENUM_HOME_TILED, PLENUM_HOME_BLOCKED, name == 'b'))
    if (plenum_group_rank(runtime%world) == 0) call plenum_put(array, [1, 1], [rows, columns], values)
  end subroutine

  subroutine expect_values(array, values, claim)
    type(plenum_array), intent(in) :: array
    real(real64), intent(in) :: values(:, :)
    character(*), intent(in) :: claim
    real(real64) :: found(size(values, 1), size(values, 2))
    call plenum_get(array, [1, 1], shape(values), found)
    call expect(all(found == values), claim)
  end subroutine

  subroutine check_elementwise()
    type(plenum_array) :: a, b
    real(real64), allocatable :: x(:, :), y(:, :)
    real(real64) :: total
    call make('a', 5, 7, a, x)
    call make('b', 7, 5, b, y)
    call plenum_fill(plenum_patch(a, [2, 3], [3, 7]), 4.0_real64)
    x(2:3, 3:7) = 4
    call plenum_scale(a, -2.0_real64)
    x = -2 * x
    call plenum_copy(plenum_patch(b, [5, 1], [7, 2]), plenum_patch(a, [1_int64, 2_int64], [3_int64, 3_int64]))
    x(1:3, 2:3) = y(5:7, 1:2)
    call plenum_add(2.0_real64, plenum_patch(a, [1, 3], [5, 7]), 3.0_real64, plenum_patch(b, [2, 1], [6, 5]), &
                    plenum_patch(a, [1, 3], [5, 7]))
    x(:, 3:7) = 2 * x(:, 3:7) + 3 * y(2:6, :)
    call plenum_symmetrize(plenum_patch(a, [1, 2], [5, 6]))
    x(:, 2:6) = (x(:, 2:6) + transpose(x(:, 2:6))) / 2
    call expect_values(a, x, 'fill, scale, copy, add and symmetrize')
    total = 0
    call plenum_dot(plenum_patch(a, [1, 1], [4, 5]), plenum_patch(b, [4, 1], [7, 5]), total)
    call expect(total == sum(x(1:4, 1:5) * y(4:7, :)), 'dot')
    call plenum_transpose(a, b)
    call plenum_wrap(b, 1)
    call expect_values(b, transpose(x([4, 2, 3, 4, 2], [6, 2, 3, 4, 5, 6, 2])), 'transpose and wrap')
  end subroutine

  subroutine check_products()
    type(plenum_array) :: a, b, c, v, w
    real(real64), allocatable :: x(:, :), y(:, :), z(:, :)
    real(real64) :: column(5)
    real(real64), parameter :: one = 1, zero = 0
    call make('a', 5, 7, a, x)
    call make('b', 7, 4, b, y)
    call make('c', 5, 4, c, z)
    call plenum_multiply(2 * one, a, b, -one, c)
    z = 2 * matmul(x, y) - z
    call expect_values(c, z, 'a product')
    call plenum_multiply(one, a, c, zero, b, transpose_a=.true.)
    y = matmul(transpose(x), z)
    call plenum_multiply(one, c, b, zero, a, transpose_b=.true.)
    x = matmul(z, transpose(y))
    call expect_values(a, x, 'products with a transposed factor')
    call plenum_multiply(one, plenum_patch(a, [1, 1], [5, 0]), plenum_patch(b, [3, 1], [2, 4]), 2 * one, c)
    call expect_values(c, 2 * z, 'a product of empty patches')

    call plenum_array_create(runtime%world, 'v', PLENUM_REAL64, [7], v)
    call plenum_array_create(runtime%world, 'w', PLENUM_REAL64, [5], w)
    call plenum_fill(plenum_patch(v, [2], [3]), one)
    call plenum_multiply(one, a, v, zero, w)
    call plenum_get(w, [1], [5], column)
    call expect(all(column == x(:, 2) + x(:, 3)), 'a matrix times a vector')
    call plenum_multiply(one, w, v, zero, a, transpose_b=.true.)
    x = 0
    x(:, 2:3) = spread(column, 2, 2)
    call expect_values(a, x, 'an outer product')
  end subroutine

  subroutine check_other_types()
    type(plenum_array) :: counts, waves
    integer(int16) :: count
    complex(real32) :: total
    call plenum_array_create(runtime%world, 'counts', PLENUM_INT16, [2, 3, 4], counts)
    call plenum_fill(counts, 3_int16)
    if (plenum_group_rank(runtime%world) == 0) call plenum_fill(counts, [1, 1, 1], [2, 3, 1], 1_int16)
    count = 0
    call plenum_dot(counts, counts, count)
    call expect(count == 6 + 18 * 9, 'integers, beside the fill of the module plenum')
    call plenum_array_create(runtime%world, 'waves', PLENUM_COMPLEX32, [6], waves)
    call plenum_fill(plenum_patch(waves, [1], [3]), (1.0_real32, 2.0_real32))
    call plenum_fill(plenum_patch(waves, [4], [6]), (0.0_real32, 1.0_real32))
    total = 0
    call plenum_dot(plenum_patch(waves, [1], [3]), plenum_patch(waves, [4], [6]), total)
    call expect(total == (6.0_real32, 3.0_real32), 'dot conjugates its first argument')
  end subroutine

  subroutine check_errors()
    type(plenum_array) :: a, b
    real(real64), allocatable :: x(:, :), y(:, :)
    call make('a', 5, 7, a, x)
    call make('b', 7, 4, b, y)
    call plenum_copy(a, b, stat, message)
    call expect_refused("array 'a' of shape (5, 7) does not fit array 'b' of shape (7, 4)")
    call plenum_multiply(1.0_real64, b, a, 0.0_real64, a, stat=stat, errmsg=message)
    call expect_refused("(7, 4) has 4 columns, but array 'a' of shape (5, 7) has 5 rows")
    call plenum_fill(plenum_patch(a, [0, 1], [5, 2]), 1.0_real64, stat, message)
    call expect_refused("from (0, 1) to (5, 2) of array 'a' is out of bounds for its shape (5, 7)")
    call plenum_fill(plenum_patch(a, [1, 1], [5 + plenum_group_rank(runtime%world), 2]), 1.0_real64, stat, message)
    call expect_refused('mismatched')
    call plenum_scale(plenum_patch(a, [1], [5]), 2.0_real64, stat, message)
    call expect_refused('a corner of rank 1')
    call plenum_scale(a, 2.0_real32, stat, message)
    call expect_refused('is double, but the call gives float')
    call plenum_scale(a, 'two', stat, message)
    call expect_refused('type and kind')
    call plenum_add(1.0_real64, a, 1, a, a, stat, message)
    call expect_refused('alpha and beta')
    call expect_values(a, x, 'a refused call writes nothing')
  end subroutine

end program
