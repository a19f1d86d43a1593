program last_team
  integer :: total, i
  total = 0
  !$omp target teams distribute parallel do num_teams(64) thread_limit(64) reduction(+:total)
  do i = 1, 10000
    total = total + 1
  end do
  print *, total
end program
