gpu.module @loop_race {
  gpu.func @loop_race(%data: memref<8x64xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %t = gpu.thread_id x
    scf.for %row = %c0 to %c8 step %c1 {
      %value = memref.load %data[%row, %t] : memref<8x64xi32>
      %sum = gpu.all_reduce add %value uniform {} : (i32) -> i32
      gpu.barrier
      memref.store %sum, %data[%row, %t] : memref<8x64xi32>
    }
    gpu.return
  }
}
