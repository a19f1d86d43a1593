// Launch 32 threads in place of 20.
gpu.module @rocdl_partial_wave {
  gpu.func @rocdl_partial_wave(%data: memref<1024xi32>) kernel {
    %t = gpu.thread_id x
    %value = memref.load %data[%t] : memref<1024xi32>
    %c20 = arith.constant 20 : index
    %zero = arith.constant 0 : i32
    %has_item = arith.cmpi ult, %t, %c20 : index
    %padded = arith.select %has_item, %value, %zero : i32
    %sum = gpu.all_reduce add %padded uniform {} : (i32) -> i32
    scf.if %has_item {
      memref.store %sum, %data[%t] : memref<1024xi32>
    }
    gpu.return
  }
}
