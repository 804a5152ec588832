! onetrip for Fortran 2008. Compile this file with your program, and link libonetrip.
!
! Axes are listed as Fortran lists them, the fastest first, so a real transform halves the first one. Each function
! returns a status, and onetrip_last_error() has the cause of a failure. onetrip.h documents the rest.
module onetrip
  use, intrinsic :: iso_c_binding
  implicit none
  private

  public :: onetrip_plan_dense, onetrip_plan_strided, onetrip_plan_faster, onetrip_destroy
  public :: onetrip_workspace_bytes, onetrip_execute, onetrip_route, onetrip_last_error, onetrip_version

  integer(c_int), parameter, public :: ONETRIP_SUCCESS = 0, ONETRIP_INVALID_ARGUMENT = 1, ONETRIP_UNSUPPORTED = 2, &
                                       ONETRIP_OUT_OF_MEMORY = 3, ONETRIP_CUDA_ERROR = 4, ONETRIP_INTERNAL_ERROR = 5
  integer(c_int), parameter, public :: ONETRIP_C2C = 0, ONETRIP_R2C = 1, ONETRIP_C2R = 2, ONETRIP_R2R = 3
  integer(c_int), parameter, public :: ONETRIP_FOURIER = 0, &
                                       ONETRIP_DCT1 = 1, ONETRIP_DCT2 = 2, ONETRIP_DCT3 = 3, ONETRIP_DCT4 = 4, &
                                       ONETRIP_DST1 = 5, ONETRIP_DST2 = 6, ONETRIP_DST3 = 7, ONETRIP_DST4 = 8
  integer(c_int), parameter, public :: ONETRIP_F32 = 0, ONETRIP_F64 = 1, ONETRIP_F16 = 2, ONETRIP_BF16 = 3
  integer(c_int), parameter, public :: ONETRIP_FORWARD = -1, ONETRIP_INVERSE = 1
  integer(c_int), parameter, public :: ONETRIP_IN_PLACE = 1, ONETRIP_MEASURE = 2, ONETRIP_PLAIN = 4, &
                                       ONETRIP_ORDINARY_EDGES = 8, ONETRIP_AT_ONCE = 16, ONETRIP_GENERAL = 32
  integer(c_int), parameter, public :: ONETRIP_MAX_RANK = 3, ONETRIP_MAX_BATCH_RANK = 4

  ! Strides count the elements of their own side, real or complex.
  type, bind(c), public :: onetrip_axis
    integer(c_int64_t) :: length = 0, input_stride = 0, output_stride = 0
  end type

  ! These two are onetrip_transform and onetrip_description, with C's order of axes.
  type, bind(c) :: c_transform
    integer(c_int) :: kind = 0, precision = 0, flags = 0, rank = 0
    type(onetrip_axis) :: axes(ONETRIP_MAX_RANK)
    integer(c_int) :: batch_rank = 0
    type(onetrip_axis) :: batch_axes(ONETRIP_MAX_BATCH_RANK)
  end type

  type, bind(c) :: c_description
    integer(c_size_t) :: size = 0
    type(c_transform) :: transform
    type(c_ptr) :: input_lengths = c_null_ptr, taps = c_null_ptr
    integer(c_int64_t) :: tap_count = 0, skipped = 0
    type(c_ptr) :: filtering = c_null_ptr, fusion = c_null_ptr
    integer(c_int) :: bases(ONETRIP_MAX_RANK) = ONETRIP_FOURIER, orthogonalize = 0
  end type

  interface
    ! The arrays and the workspace are addresses on the card. The stream may be c_null_ptr.
    integer(c_int) function onetrip_execute(plan, input, output, direction, scale, workspace, workspace_bytes, &
                                            stream) bind(c)
      import
      type(c_ptr), value :: plan, input, output, workspace, stream
      integer(c_int), value :: direction
      real(c_double), value :: scale
      integer(c_size_t), value :: workspace_bytes
    end function

    integer(c_size_t) function onetrip_workspace_bytes(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function onetrip_plan_faster(plan, awaited, faster) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: awaited
      type(c_ptr), intent(out) :: faster
    end function

    subroutine onetrip_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine

    integer(c_int) function c_describe_dense(kind, precision, flags, rank, lengths, batch, transform) &
      bind(c, name='onetrip_describe_dense')
      import
      integer(c_int), value :: kind, precision, flags, rank
      integer(c_int64_t), intent(in) :: lengths(*)
      integer(c_int64_t), value :: batch
      type(c_transform), intent(out) :: transform
    end function

    integer(c_int) function c_plan_described(description, plan) bind(c, name='onetrip_plan_described')
      import
      type(c_description), intent(in) :: description
      type(c_ptr), intent(out) :: plan
    end function

    type(c_ptr) function c_route(plan) bind(c, name='onetrip_route')
      import
      type(c_ptr), value :: plan
    end function

    type(c_ptr) function c_last_error() bind(c, name='onetrip_last_error')
      import
    end function

    type(c_ptr) function c_version() bind(c, name='onetrip_version')
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! For an array of the shape [lengths, batch]. The lengths are the real side's, without the padding that a real
  ! transform in place has along its first axis. `bases` has one for each axis.
  integer(c_int) function onetrip_plan_dense(plan, kind, precision, lengths, batch, flags, bases) result(status)
    type(c_ptr), intent(out) :: plan
    integer(c_int), intent(in) :: kind, precision
    integer, intent(in) :: lengths(:)
    integer, intent(in), optional :: batch
    integer(c_int), intent(in), optional :: flags, bases(size(lengths))
    type(c_transform) :: transform
    integer(c_int64_t) :: signals

    plan = c_null_ptr
    signals = 1
    if (present(batch)) signals = batch
    status = c_describe_dense(kind, precision, flags_or_none(flags), size(lengths, kind=c_int), &
                              int(lengths(size(lengths):1:-1), c_int64_t), signals, transform)
    if (status == ONETRIP_SUCCESS) status = plan_transform(plan, transform, bases)
  end function

  ! For any other layout.
  integer(c_int) function onetrip_plan_strided(plan, kind, precision, axes, batch_axes, flags, bases) result(status)
    type(c_ptr), intent(out) :: plan
    integer(c_int), intent(in) :: kind, precision
    type(onetrip_axis), intent(in) :: axes(:)
    type(onetrip_axis), intent(in), optional :: batch_axes(:)
    integer(c_int), intent(in), optional :: flags, bases(size(axes))
    type(c_transform) :: transform

    transform%kind = kind
    transform%precision = precision
    transform%flags = flags_or_none(flags)
    call reverse(axes, transform%axes, transform%rank)
    if (present(batch_axes)) call reverse(batch_axes, transform%batch_axes, transform%batch_rank)
    status = plan_transform(plan, transform, bases)
  end function

  function onetrip_route(plan) result(text)
    type(c_ptr), intent(in) :: plan
    character(:), allocatable :: text
    call copy_text(c_route(plan), text)
  end function

  function onetrip_last_error() result(text)
    character(:), allocatable :: text
    call copy_text(c_last_error(), text)
  end function

  function onetrip_version() result(text)
    character(:), allocatable :: text
    call copy_text(c_version(), text)
  end function

  integer(c_int) function plan_transform(plan, transform, bases) result(status)
    type(c_ptr), intent(out) :: plan
    type(c_transform), intent(in) :: transform
    integer(c_int), intent(in), optional :: bases(:)
    type(c_description) :: description

    description%size = c_sizeof(description)
    description%transform = transform
    if (present(bases) .and. transform%rank <= ONETRIP_MAX_RANK) description%bases(transform%rank:1:-1) = bases
    status = c_plan_described(description, plan)
  end function

  ! Too many axes are only counted, and the library refuses their rank.
  subroutine reverse(axes, reversed, rank)
    type(onetrip_axis), intent(in) :: axes(:)
    type(onetrip_axis), intent(inout) :: reversed(:)
    integer(c_int), intent(out) :: rank

    rank = size(axes, kind=c_int)
    if (rank <= size(reversed)) reversed(rank:1:-1) = axes
  end subroutine

  pure integer(c_int) function flags_or_none(flags)
    integer(c_int), intent(in), optional :: flags

    flags_or_none = 0
    if (present(flags)) flags_or_none = flags
  end function

  subroutine copy_text(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(address, letters, [strlen(address)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end subroutine

end module
