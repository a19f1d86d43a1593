program nested_do
  integer :: total, row, i
  total = 0
  !$omp target teams distribute parallel do collapse(2) num_teams(1) thread_limit(32) reduction(+:total)
  do row = 1, 2
    do i = 1, 5
      total = total + 1
    end do
  end do
  print *, total
end program
