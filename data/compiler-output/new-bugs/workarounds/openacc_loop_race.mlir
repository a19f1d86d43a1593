func.func @openacc_loop_race(%data: memref<8x64xi32>) {
  %c64 = arith.constant 64 : index
  %threads = acc.par_width %c64 {par_dim = #acc.par_dim<thread_x>}
  acc.compute_region launch(%nt = %threads) ins(%x = %data) : (memref<8x64xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    %mine = memref.alloca() : memref<i32>
    scf.for %row = %c0 to %c8 step %c1 {
      %value = memref.load %x[%row, %t] : memref<8x64xi32>
      acc.reduction_accumulate %value to %mine <add> : i32 -> memref<i32> {par_dims = #acc<par_dims[thread_x]>}
      gpu.barrier
      %sum = memref.load %mine[] : memref<i32>
      memref.store %sum, %x[%row, %t] : memref<8x64xi32>
    }
    acc.yield
  } {origin = "acc.parallel"}
  return
}
