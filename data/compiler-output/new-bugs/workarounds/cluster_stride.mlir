gpu.module @cluster_stride {
  gpu.func @cluster_stride(%data: memref<32xi32>) kernel {
    %t = gpu.thread_id x
    %value = memref.load %data[%t] : memref<32xi32>
    %sum = gpu.subgroup_reduce add %value uniform cluster(size = 4, stride = 8) : (i32) -> i32
    memref.store %sum, %data[%t] : memref<32xi32>
    gpu.return
  }
}
