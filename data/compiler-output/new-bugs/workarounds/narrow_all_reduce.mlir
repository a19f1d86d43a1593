gpu.module @narrow_all_reduce {
  gpu.func @narrow_all_reduce(%data: memref<32xi16>) kernel {
    %t = gpu.thread_id x
    %value = memref.load %data[%t] : memref<32xi16>
    %wide = arith.extsi %value : i16 to i32
    %wide_sum = gpu.all_reduce add %wide uniform {} : (i32) -> i32
    %sum = arith.trunci %wide_sum : i32 to i16
    memref.store %sum, %data[%t] : memref<32xi16>
    gpu.return
  }
}
