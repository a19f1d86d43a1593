program small_buffer
  integer :: bin1, bin2, bin3, bin4, i
  bin1 = 0
  bin2 = 0
  bin3 = 0
  bin4 = 0
  !$omp target teams distribute parallel do num_teams(513) thread_limit(32) reduction(+:bin1, bin2, bin3, bin4)
  do i = 1, 1000
    if (iand(i, 3) == 0) bin1 = bin1 + 1
    if (iand(i, 3) == 1) bin2 = bin2 + 1
    if (iand(i, 3) == 2) bin3 = bin3 + 1
    if (iand(i, 3) == 3) bin4 = bin4 + 1
  end do
  print *, bin1, bin2, bin3, bin4
end program
