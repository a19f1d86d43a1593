program areas
  use omp_lib
  use shapes
  implicit none
  real :: total
  integer :: i
  allocate(sides(-1:8))
  sides = 3
  total = 0
  !$omp target teams distribute parallel do reduction(+:total) map(to: sides)
  do i = -1, 8
    total = total + sides(i)**2
  end do
  print '(f5.1, i2)', total, omp_get_num_devices()
end program
