module shapes
  implicit none
  real, allocatable :: sides(:)
end module
