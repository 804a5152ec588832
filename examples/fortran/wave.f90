! Finds a plane wave in the spectrum of a 3-D field, and transforms it back, all in place.
program wave
  use, intrinsic :: iso_c_binding
  use onetrip
  implicit none

  ! With CUDA Fortran or OpenACC, the compiler manages the card's memory instead.
  interface
    integer(c_int) function cudaMalloc(address, bytes) bind(c, name='cudaMalloc')
      import
      type(c_ptr), intent(out) :: address
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function cudaMemcpy(to, from, bytes, kind) bind(c, name='cudaMemcpy')
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: kind
    end function
  end interface
  integer(c_int), parameter :: cudaMemcpyDefault = 4

  integer, parameter :: nx = 50, ny = 36, nz = 20, bins = nx / 2 + 1
  real(c_double), parameter :: turn = 2 * acos(-1.0_c_double)
  real(c_double), target, save :: field(2 * bins, ny, nz) = 0, returned(2 * bins, ny, nz)
  complex(c_double), target, save :: spectrum(0:bins - 1, 0:ny - 1, 0:nz - 1)
  type(c_ptr) :: forward, inverse, on_card, workspace
  integer(c_size_t) :: bytes
  integer :: x, y, z

  call check(onetrip_plan_dense(forward, ONETRIP_R2C, ONETRIP_F64, [nx, ny, nz], flags=ONETRIP_IN_PLACE))
  ! The same layout, spelled out: a length, the stride in bins, and the stride in reals.
  call check(onetrip_plan_strided(inverse, ONETRIP_C2R, ONETRIP_F64, &
                                  [onetrip_axis(nx, 1, 1), onetrip_axis(ny, bins, 2 * bins), &
                                   onetrip_axis(nz, bins * ny, 2 * bins * ny)], flags=ONETRIP_IN_PLACE))
  bytes = max(onetrip_workspace_bytes(forward), onetrip_workspace_bytes(inverse))
  if (cudaMalloc(workspace, bytes) /= 0) error stop 'the card has no room'
  if (cudaMalloc(on_card, c_sizeof(field)) /= 0) error stop 'the card has no room'

  do concurrent(x=1:nx, y=1:ny, z=1:nz)
    field(x, y, z) = cos(turn * (3.0_c_double * (x - 1) / nx + 5.0_c_double * (y - 1) / ny + 7.0_c_double * (z - 1) / nz))
  end do
  call copy(on_card, c_loc(field))
  call check(onetrip_execute(forward, on_card, on_card, ONETRIP_FORWARD, 1.0_c_double / (nx * ny * nz), workspace, &
                             bytes, c_null_ptr))
  call copy(c_loc(spectrum), on_card)
  call check(onetrip_execute(inverse, on_card, on_card, ONETRIP_INVERSE, 1.0_c_double, workspace, bytes, c_null_ptr))
  call copy(c_loc(returned), on_card)

  print '(a, f5.3)', 'amplitude at bin (3, 5, 7): ', 2 * abs(spectrum(3, 5, 7))
  if (maxval(abs(returned(:nx, :, :) - field(:nx, :, :))) > 1e-12) error stop 'the field did not return'
  call onetrip_destroy(forward)
  call onetrip_destroy(inverse)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == ONETRIP_SUCCESS) return
    print '(2a)', 'onetrip failed: ', onetrip_last_error()
    stop 1
  end subroutine

  subroutine copy(to, from)
    type(c_ptr), intent(in) :: to, from
    if (cudaMemcpy(to, from, c_sizeof(field), cudaMemcpyDefault) /= 0) error stop 'a copy failed'
  end subroutine

end program
