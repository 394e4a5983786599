module heat
  implicit none
contains
  subroutine relax(u, n, steps)
    integer, intent(in) :: n, steps
    real(8), intent(inout) :: u(n, n)
    integer :: i, j, t

    do t = 1, steps ! @time
      do j = 2, n - 1 ! @columns
        do i = 2, n - 1 ! @cells
          u(i, j) = mean(u(i - 1, j), u(i + 1, j), u(i, j - 1))
        end do
      end do
    end do
  contains
    real(8) function mean(a, b, c)
      real(8), intent(in) :: a, b, c
      mean = (a + b + c) / 3
    end function
  end subroutine

  subroutine warm(u, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: u(n)
    integer :: i

    !$omp parallel do ! @parallel
    do i = 1, n
      u(i) = u(i) + sqrt(u(i))
    end do
  end subroutine
end module

program simulate
  use heat
  implicit none
  real(8), allocatable :: u(:, :)
  integer :: n

  read (*, *) n
  allocate (u(n, n))
  call random_number(u)
  call warm(u, n * n)
  call relax(u, n, n)
  print *, u(2, 2)
end program
