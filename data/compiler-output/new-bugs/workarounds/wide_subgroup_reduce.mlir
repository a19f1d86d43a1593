gpu.module @wide_subgroup_reduce {
  gpu.func @wide_subgroup_reduce(%data: memref<32xi64>) kernel {
    %t = gpu.thread_id x
    %value = memref.load %data[%t] : memref<32xi64>
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c5 = arith.constant 5 : i32
    %c32 = arith.constant 32 : i32
    %sum = scf.for %step = %c0 to %c5 step %c1 iter_args(%mine = %value) -> i64 : i32 {
      %offset = arith.shli %c1, %step : i32
      %other, %valid = gpu.shuffle xor %mine, %offset, %c32 : i64
      %both = arith.addi %mine, %other : i64
      scf.yield %both : i64
    }
    memref.store %sum, %data[%t] : memref<32xi64>
    gpu.return
  }
}
