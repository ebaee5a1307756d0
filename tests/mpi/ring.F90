! One exchange through each of Fortran's three bindings.
#define EXCHANGE(tag) \
  call MPI_Irecv(got, 8, MPI_INTEGER, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, request, error); \
  call MPI_Send(sent, 3, MPI_INTEGER, mod(rank + 1, 3), tag, MPI_COMM_WORLD, error); \
  call MPI_Wait(request, MPI_STATUS_IGNORE, error); \
  call MPI_Allreduce(MPI_IN_PLACE, got, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error); \
  if (got(1) /= 15) stop 1

subroutine with_header(rank)
  include 'mpif.h'
  integer :: rank, request, error, sent(3) = 5
  integer, volatile :: got(8)
  EXCHANGE(1)
end subroutine

subroutine with_module(rank)
  use mpi
  integer :: rank, request, error, sent(3) = 5
  integer, volatile :: got(8)
  EXCHANGE(2)
end subroutine

program ring
  use mpi_f08
  integer :: rank, error, sent(3) = 5
  integer, volatile :: got(8)
  type(MPI_Request) :: request
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call with_header(rank)
  call with_module(rank)
  EXCHANGE(3)
  call MPI_Finalize()
end program
